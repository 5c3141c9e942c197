"""A row as a text with one character for each cell, and runs of styles.

A tab is the right half of a wide character, and a backspace joins the next character to the cell
before. No cell can hold either. So a viewer needs no table of widths.
"""

import re

from ..terminal import Row, Style, Terminal
from ..terminal.cells import EMPTY, STUB
from ..terminal.styles import PLAIN

_runs = re.compile(r"(.)\1*", re.DOTALL).finditer


class Styles:
    """Each style has a number. The plain one is 0."""

    def __init__(self) -> None:
        self.numbers: dict[Style, int] = {Style(): 0}
        self._pens: object = None
        self._by_key: dict[str, int] = {}

    def runs(self, terminal: Terminal, keys: str) -> list[int]:
        """A style, its cells, the next style, its cells, and so on."""
        pens = terminal.machine.pens
        if pens is not self._pens:
            self._pens, self._by_key = pens, {}
        runs: list[int] = []
        for run in _runs(keys.rstrip(PLAIN)):
            if run[1] not in self._by_key:
                style = pens.by_key[run[1]].style()
                self._by_key[run[1]] = self.numbers.setdefault(style, len(self.numbers))
            runs += self._by_key[run[1]], len(run[0])
        return runs


def row_at(terminal: Terminal, y: int) -> Row:
    """History's rows are those below 0. A row that is not there is blank."""
    buffer = terminal.machine.buffer
    if not -terminal.history_rows <= y < terminal.rows:
        return Row()
    return buffer.history[y] if y < 0 else buffer.screen[y]


def encode_row(terminal: Terminal, row: Row, styles: Styles) -> list[str | int]:
    columns = terminal.columns
    return [
        encode_cells(terminal, row.cells[:columns]),
        *styles.runs(terminal, row.styles[:columns]),
    ]


def encode_cells(terminal: Terminal, cells: str) -> str:
    glyphs = terminal.machine.glyphs
    if cells.isascii() or not glyphs.irregular(cells):
        return cells.replace(EMPTY, " ").replace(STUB, " ").rstrip(" ")
    encoded: list[str] = []
    covered = False
    for cell in cells:
        encoded.append("\t" if covered else "\b".join(glyphs.cell_text(cell)) or " ")
        covered = not covered and glyphs.cell_width(cell) == 2
    return "".join(encoded).rstrip(" ")


def encode_text(terminal: Terminal, text: str) -> str:
    glyphs = terminal.machine.glyphs
    if text.isascii() or not glyphs.irregular(text):
        return text
    return "".join((f"\b{c}", c, f"{c}\t")[glyphs.width(c)] for c in text)
