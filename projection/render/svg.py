"""One screen as an SVG picture."""

import re
from html import escape

from ...base.wording import printable
from ..terminal import Span, Style, View
from .palette import BACKGROUND, colors, font_css

_WIDTH, _HEIGHT, _MARGIN = 8.4, 17, 8


def to_svg(view: View) -> str:
    rows = [*view.history, *view.screen]
    width, height = view.columns * _WIDTH + 2 * _MARGIN, len(rows) * _HEIGHT + 2 * _MARGIN
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:g}" height="{height}" xml:space="preserve" '
        'font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" font-size="14" style="white-space:pre">',
        f'<rect width="100%" height="100%" rx="6" fill="{BACKGROUND}"/>',
    ]
    for y, row in enumerate(rows):
        x, top = 0, _MARGIN + y * _HEIGHT
        for text, cells, style in row.spans or [Span(row.text, len(row.text), Style())]:
            (front, back), left, length = colors(style), _MARGIN + x * _WIDTH, cells * _WIDTH
            if back != BACKGROUND:
                parts.append(
                    f'<rect x="{left:g}" y="{top}" width="{length:g}" height="{_HEIGHT}" fill="{back}"/>'
                )
            if text.strip():
                shown = escape(re.sub("[\ufffe\uffff]", "\ufffd", printable(text)))
                parts.append(
                    f'<text x="{left:g}" y="{top + 13}" textLength="{length:g}" fill="{front}" '
                    f'style="{font_css(style)}">{shown}</text>'
                )
            x += cells
    return "\n".join([*parts, "</svg>", ""])
