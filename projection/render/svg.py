"""One screen as an SVG picture."""

from html import escape

from ..screen import Screen
from .layout import BASELINE, FONT_SIZE, lay_out
from .palette import BACKGROUND
from .shapes import CELL_WIDTH


def to_svg(screen: Screen) -> str:
    layout = lay_out(screen)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{layout.width}" height="{layout.height}" '
        f'font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" font-size="{FONT_SIZE}" '
        'shape-rendering="crispEdges">',
        f'<rect width="100%" height="100%" fill="{BACKGROUND}"/>',
    ]
    parts += [
        f'<rect x="{x:g}" y="{y:g}" width="{width:g}" height="{height:g}" fill="{color}"/>'
        for x, y, width, height, color in layout.fills
    ]
    for x, y, cells, text, color, style in layout.letters:
        place = f'x="{x}" textLength="{cells * CELL_WIDTH}"'
        if not text.isascii():
            place = f'x="{x + cells * CELL_WIDTH / 2:g}" text-anchor="middle"'
        font = ' font-weight="bold"' * style.bold + ' font-style="italic"' * style.italic
        parts.append(f'<text {place} y="{y + BASELINE}" fill="{color}"{font}>{escape(text)}</text>')
    return "\n".join([*parts, "</svg>", ""])
