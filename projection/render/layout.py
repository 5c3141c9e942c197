"""What a picture of a screen is made of, whatever its format: fills, and then letters on the grid."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from ...base.wording import printable
from ..matches import Cell, cells_of
from ..screen import Screen
from ..terminal import Glyphs, Style
from .palette import BACKGROUND, colors
from .shapes import CELL_HEIGHT, CELL_WIDTH, shape_of

MARGIN, FONT_SIZE, BASELINE = 8, 15, 14


class Fill(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    color: str  # #rrggbb


class Letters(NamedTuple):
    """Either a word in ASCII, or one other character."""

    x: int
    y: int  # of the row's top
    cells: int
    text: str
    color: str
    style: Style


class Layout(NamedTuple):
    width: int
    height: int
    fills: list[Fill]
    letters: list[Letters]


def lay_out(screen: Screen) -> Layout:
    rows, glyphs = [*screen.history, *screen.screen], Glyphs(screen.unicode)
    size = screen.columns * CELL_WIDTH + 2 * MARGIN, len(rows) * CELL_HEIGHT + 2 * MARGIN
    layout = Layout(*size, [], [])
    cursor = min(screen.cursor.x, screen.columns - 1), screen.cursor.y + len(screen.history)
    for y, row in enumerate(rows):
        cells = cells_of(row, y, screen.columns, glyphs)
        if screen.cursor_visible and y == cursor[1]:
            cells = [_inverted(cell) if cell.x == cursor[0] else cell for cell in cells]
        for style, run in groupby(cells, lambda cell: cell.style):
            _add(layout, list(run), style)
    return layout


def _inverted(cell: Cell) -> Cell:
    return cell._replace(style=cell.style._replace(inverse=not cell.style.inverse))


def _add(layout: Layout, cells: list[Cell], style: Style) -> None:
    front, back = colors(style)
    front = _mixed(front[:7], back, int(front[7:] or "ff", 16) / 255)
    left, top = MARGIN + cells[0].x * CELL_WIDTH, MARGIN + cells[0].y * CELL_HEIGHT
    width = sum(cell.width for cell in cells) * CELL_WIDTH
    if back != BACKGROUND:
        layout.fills.append(Fill(left, top, width, CELL_HEIGHT, back))
    lines = {
        BASELINE + 2: style.underline,
        CELL_HEIGHT // 2: style.strikethrough,
        0: style.overline,
    }
    layout.fills.extend(Fill(left, top + y, width, 1, front) for y, is_on in lines.items() if is_on)
    for piece in () if style.invisible else _pieces(cells):
        x, text = MARGIN + piece[0].x * CELL_WIDTH, "".join(cell.text for cell in piece)
        if boxes := shape_of(text):
            layout.fills.extend(
                Fill(x + box.x, top + box.y, box.width, box.height, _mixed(front, back, box.ink))
                for box in boxes
            )
        elif text.strip():
            shown = re.sub("[\ufffe\uffff]", "\ufffd", printable(text))
            layout.letters.append(
                Letters(x, top, sum(cell.width for cell in piece), shown, front, style)
            )


def _pieces(cells: list[Cell]) -> Iterator[list[Cell]]:
    for is_a_word, run in groupby(cells, lambda cell: cell.text.isascii() and cell.text != " "):
        stretch = list(run)
        yield from [stretch] if is_a_word else ([cell] for cell in stretch)


def _mixed(front: str, back: str, share: float) -> str:
    pairs = zip(bytes.fromhex(front[1:]), bytes.fromhex(back[1:]), strict=True)
    return "#" + bytes(round(a * share + b * (1 - share)) for a, b in pairs).hex()
