"""Cuts one line to another width. Its first rows stay the same objects, so it keeps its identity."""

from itertools import pairwise
from typing import NamedTuple

from .cells import EMPTY, STUB, Glyphs
from .row import Row
from .styles import PLAIN


class Rewrap(NamedTuple):
    old_columns: int
    columns: int
    glyphs: Glyphs

    def widened(self, line: list[Row]) -> list[Row]:
        """Of a line with several rows."""
        wrapped = self._wrap(line, EMPTY)
        if len(wrapped[-1].cells) < self.columns:
            wrapped[-1].blank_if_wide(len(wrapped[-1].cells) - 1, PLAIN, self.glyphs)
        while len(wrapped) > 1 and not self.glyphs.written_length(wrapped[-1].cells):
            wrapped.pop()
        return _refill(line, wrapped)[: len(wrapped)]

    def narrowed(self, line: list[Row]) -> list[Row]:
        """Of a line that does not fit."""
        wrapped = self._wrap(line, STUB)
        if len(wrapped) == len(line):  # the last row keeps its background, but for one cell
            tail = wrapped[-1]
            after = len(tail.cells) + 1
            tail.write(after, line[-1].cells[after:], line[-1].styles[after:])
        return _refill(line, wrapped)

    def fits(self, last: Row) -> bool:
        """Whether the line that ends with this row needs no wrapping."""
        return not last.wrapped and self.glyphs.written_length(last.cells) <= self.columns

    def of(self, line: list[Row]) -> list[Row]:
        """All that a resize does to a line that is far from the cursor."""
        if self.columns >= self.old_columns:
            return self.widened(line) if line[1:] and self.columns > self.old_columns else line
        rows = line if self.fits(line[-1]) else self.narrowed(line)
        for row in line:
            row.cut(self.columns)
        return rows

    def joined(self, line: list[Row], missing_half: str = EMPTY) -> tuple[str, str]:
        """A line's cells and styles. All rows but the last count in full."""
        cells: list[str] = []
        styles: list[str] = []
        for row, following in pairwise(line):
            length = self.old_columns
            if following.width_at(0, self.glyphs) == 2 and row.cells[length - 1 : length] <= EMPTY:
                length -= 1  # the wide character wrapped early
            cells.append(row.cells[:length].ljust(length, EMPTY))
            styles.append(row.styles[:length].ljust(length, PLAIN))
        last = line[-1]
        length = self.glyphs.written_length(last.cells)
        cells.append(last.cells[:length].ljust(length, missing_half))
        styles.append(last.styles[:length].ljust(length, PLAIN))
        return "".join(cells), "".join(styles)

    def _wrap(self, line: list[Row], missing_half: str) -> list[Row]:
        """A wide character is never split."""
        columns, first, last = self.columns, line[0], line[-1]
        wide = first.wide or last.wide or (len(line) > 2 and any(row.wide for row in line))
        if wide or len(line) > 2:
            cells, styles = self.joined(line, missing_half)
        else:  # the same, in half the time
            cells = last.cells.rstrip(EMPTY)
            styles = last.styles[: len(cells)]
            if first is not last:
                cells = first.cells.ljust(self.old_columns, EMPTY) + cells
                styles = first.styles.ljust(self.old_columns, PLAIN) + styles
        rows: list[Row] = []
        start = 0
        while start < len(cells):
            end = start + columns
            if wide and self.glyphs.cell_width(cells[end - 1 : end]) == 2:
                end -= 1
            rows.append(Row(cells[start:end], styles[start:end], True, wide))
            start = end
        return rows


def _refill(line: list[Row], rows: list[Row]) -> list[Row]:
    for old, new in zip(line, rows, strict=False):
        old.cells, old.styles, old.wide = new.cells, new.styles, new.wide
    return line + rows[len(line) :]
