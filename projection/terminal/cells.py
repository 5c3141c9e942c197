"""Turns text into cells and back.

A row's cells are one string with exactly one character per cell, so that writing, erasing and
reflow are slices, and history needs no packing:

- EMPTY is a cell that was never written or was erased. It differs from a printed space.
- STUB is the right half of a wide character.
- A character with combining marks is interned, and stands as an unassigned code point.
"""

import re
from bisect import bisect_right
from functools import cache

from .width_tables import TABLES

EMPTY = "\x00"
STUB = "\x01"
UNICODE_VERSIONS = tuple(TABLES)

LONGEST_CLUSTER = 64
_MOST_CLUSTERS = 0x20000
_FIRST_CLUSTER = 0x40000
_CLUSTER = f"[{chr(_FIRST_CLUSTER)}-{chr(_FIRST_CLUSTER + _MOST_CLUSTERS - 1)}]"
_is_cluster = re.compile(_CLUSTER).search


@cache
def width_runs(version: str) -> tuple[list[int], list[int]]:
    """The first code point of each run of equal width, and that width."""
    runs = [run.split(":") for run in TABLES[version].split()]
    return [int(start, 16) for start, _ in runs], [int(width) for _, width in runs]


@cache
def _irregular(version: str) -> re.Pattern[str]:
    """Matches all that may not be one cell wide.

    The astral planes that are in use go in whole: `re` tests the rest against a bitmap, but those
    range by range.
    """
    starts, widths = width_runs(version)
    ranges = [
        f"{chr(start)}-{chr(min(end, 0x10000) - 1)}"
        for start, end, width in zip(starts, starts[1:], widths, strict=False)
        if width != 1 and 0xA0 <= start < 0x10000
    ]
    return re.compile(f"[{''.join(ranges)}\U00010000-\U0005ffff\U000e0000-\U0010ffff]")


class Glyphs:
    """The widths of one Unicode version, and the clusters that one terminal has seen."""

    def __init__(self, version: str) -> None:
        self.clusters: list[tuple[str, int]] = []
        self._cluster_cells: dict[tuple[str, int], str] = {}
        self.use_widths_of(version)

    def use_widths_of(self, version: str) -> None:
        self._starts, self._widths = width_runs(version)
        self.irregular = _irregular(version).search
        self._expansions = _Expansions(self)

    def width(self, character: str) -> int:
        """The cells that one printed character takes: 0, 1 or 2."""
        return self._widths[bisect_right(self._starts, ord(character)) - 1]

    def text_width(self, text: str) -> int:
        """The cells that a printed text takes."""
        return sum(map(self.width, text)) if self.irregular(text) else len(text)

    def cell_width(self, cell: str) -> int:
        """The width of what a cell holds. Past the end of a row (no cell) it is 1."""
        if cell < "\xa0":
            return 0 if cell == STUB else 1
        return self._cluster_of(cell)[1] if _is_cluster(cell) else self.width(cell)

    def cell_text(self, cell: str) -> str:
        if cell <= STUB:
            return ""
        return self._cluster_of(cell)[0] if _is_cluster(cell) else cell

    def cell(self, text: str, width: int) -> str:
        """The one character that stands for `text` in a row."""
        if len(text) == 1 and width == self.width(text) and not _is_cluster(text):
            return text
        key = (text[:LONGEST_CLUSTER], width)
        if key not in self._cluster_cells:
            if len(self.clusters) == _MOST_CLUSTERS:
                return "\ufffd" if _is_cluster(text[0]) else text[0]
            self._cluster_cells[key] = chr(_FIRST_CLUSTER + len(self.clusters))
            self.clusters.append(key)
        return self._cluster_cells[key]

    def to_cells(self, text: str) -> str:
        """The cells of a text that does not start with a zero-width character."""
        cells = text.translate(self._expansions)
        if EMPTY not in cells:
            return cells
        pieces = cells.split(EMPTY)
        done: list[str] = []
        last, marks = pieces[0], ""
        for piece in pieces[1:]:
            marks += piece[0] if len(marks) < LONGEST_CLUSTER else ""
            if len(piece) > 1:
                done.append(self._with_marks(last, marks))
                last, marks = piece[1:], ""
        done.append(self._with_marks(last, marks) if marks else last)
        return "".join(done)

    def to_text(self, cells: str) -> str:
        """What a run of cells reads as. Empty cells read as spaces."""
        if cells.isascii() or not self.irregular(cells):
            return cells.replace(EMPTY, " ").replace(STUB, " ")
        text: list[str] = []
        covered = False
        for cell in cells:
            if covered:  # a wide character hides the next cell, even one that is no stub
                covered = False
            elif cell < "\xa0":
                text.append(" " if cell <= STUB else cell)
            else:
                text.append(self.cell_text(cell))
                covered = self.cell_width(cell) == 2
        return "".join(text)

    def written_length(self, cells: str) -> int:
        """The cells up to the end of the last printed character."""
        length = len(cells.rstrip("\x00\x01"))
        if length and cells[length - 1] >= "\xa0":
            return length - 1 + self.cell_width(cells[length - 1])
        return length

    def _cluster_of(self, cell: str) -> tuple[str, int]:
        return self.clusters[ord(cell) - _FIRST_CLUSTER]

    def _with_marks(self, cells: str, marks: str) -> str:
        at = len(cells) - (2 if cells[-1] == STUB else 1)
        joined = self.cell(self.cell_text(cells[at]) + marks, len(cells) - at)
        return cells[:at] + joined + cells[at + 1 :]


class _Expansions(dict[int, str]):
    """A table for `str.translate`: wide characters gain a stub, and EMPTY flags a mark."""

    def __init__(self, glyphs: Glyphs) -> None:
        self._glyphs = glyphs

    def __missing__(self, code: int) -> str:
        if len(self) > 50_000:
            self.clear()
        character = chr(code)
        width = self._glyphs.width(character)
        cell = self._glyphs.cell(character, width)
        self[code] = expansion = (EMPTY + cell, cell, cell + STUB)[width]
        return expansion
