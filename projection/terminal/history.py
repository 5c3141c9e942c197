"""The rows above the screen. Those far above it are wrapped anew only when someone looks at them.

People drag their windows, and each step would rewrap all of history. But a resize needs no more of
the far lines than how many rows they take. Nearly every line is *even*: its rows at one width do not
depend on the widths that came before, so they can be counted now and made later. An uneven one, such
as a line that ends in a coloured or an empty stretch, is still wrapped at each resize.
"""

from collections import Counter, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, pairwise

from .cells import EMPTY, Glyphs
from .row import Row
from .styles import PLAIN
from .wrapping import Rewrap


@dataclass(slots=True, eq=False)
class _Line:
    rows: list[Row]
    wrapped_for: int  # its place among the widths so far


class _FarLines:
    def __init__(self, columns: int, glyphs: Glyphs) -> None:
        self.lines: list[_Line] = []
        self._glyphs, self._widths = glyphs, [columns]
        self._widest_since: dict[int, int] = {}
        self._lengths: Counter[int] = Counter()  # of the even lines with no wide character
        self._wide: list[str] = []  # the cells of the others
        self._wide_rows: dict[
            int, tuple[int, int]
        ] = {}  # by width: of how many lines, and their rows
        self._uneven: list[_Line] = []

    def add(self, rows: list[Row]) -> None:
        line, last, columns = _Line(rows, len(self._widths) - 1), rows[-1], self._widths[-1]
        self.lines.append(line)
        written, is_wide = len(last.cells.rstrip(EMPTY)), any(row.wide for row in rows)
        cells = Rewrap(columns, columns, self._glyphs).joined(rows)[0] if is_wide else ""
        ends_oddly = last.styles[written:].strip(PLAIN) or (last.wrapped and not written)
        if ends_oddly or rows[0].wrapped or (is_wide and self._has_odd_cells(rows, cells, written)):
            self._uneven.append(line)
        elif is_wide:
            self._wide.append(cells)
        else:
            self._lengths[(len(rows) - 1) * columns + written] += 1

    def most_rows(self, columns: int) -> int:
        """That they can take at a width."""
        most = _most_rows(self._widths[-1], columns)
        return self._even_rows(columns) + most * sum(len(line.rows) for line in self._uneven)

    def resize(self, rewrap: Rewrap) -> int:
        """Returns how many rows they take now."""
        self._widths.append(rewrap.columns)
        self._widest_since.clear()
        for line in self._uneven:
            line.wrapped_for += 1
            # A row of just that length may end in a wide character that has lost its second half.
            if line.rows[-1].wrapped or len(line.rows[0].cells) >= rewrap.columns:
                line.rows = rewrap.of(line.rows)
        return self._even_rows(rewrap.columns) + sum(len(line.rows) for line in self._uneven)

    def rows_of(self, line: _Line) -> list[Row]:
        widths, since = self._widths, line.wrapped_for
        if since < len(widths) - 1:
            # By way of the widest, so that the same rows keep their identity whether or not one looked.
            widest = self._widest_since.get(since) or max(widths[since:])
            self._widest_since[since] = widest
            for old, new in pairwise((widths[since], widest, widths[-1])):
                line.rows = Rewrap(old, new, self._glyphs).of(line.rows)
            line.wrapped_for = len(widths) - 1
        return line.rows

    def _even_rows(self, columns: int) -> int:
        counted, rows = self._wide_rows.get(columns, (0, 0))
        rows += sum(self._rows_for(cells, columns) for cells in self._wide[counted:])
        self._wide_rows[columns] = len(self._wide), rows
        return rows + sum(n * (-(-length // columns) or 1) for length, n in self._lengths.items())

    def _rows_for(self, cells: str, columns: int) -> int:
        rows, end = 1, columns
        while end < len(cells):
            rows, end = rows + 1, end + columns - (self._glyphs.cell_width(cells[end - 1]) == 2)
        return rows

    def _has_odd_cells(self, rows: list[Row], cells: str, written: int) -> bool:
        """A mark on its own may be cut off. So may a gap at a wide character, like an early wrap."""
        width, pieces = self._glyphs.cell_width, pairwise(cells.split(EMPTY))
        return (
            self._glyphs.written_length(rows[-1].cells) != written
            or any(len(row.cells) > self._widths[-1] for row in rows)
            or any(2 in (width(before[-1:]), width(after[:1])) for before, after in pieces)
        )


class History:
    """It reads as a sequence, the oldest row first."""

    def __init__(self, limit: int, rows: Iterable[Row] = ()) -> None:
        self.limit = limit
        self.near: deque[Row] = deque(rows, maxlen=limit)  # new rows are appended here
        self.far_rows = 0
        self._far: _FarLines | None = None

    def __len__(self) -> int:
        return self.far_rows + len(self.near)

    def __iter__(self) -> Iterator[Row]:
        far = self._far
        return chain(chain.from_iterable(map(far.rows_of, far.lines)) if far else (), self.near)

    def __reversed__(self) -> Iterator[Row]:
        far = self._far
        lines = map(far.rows_of, reversed(far.lines)) if far else ()
        return chain(reversed(self.near), chain.from_iterable(map(reversed, lines)))

    def __getitem__(self, index: int) -> Row:
        if not -len(self.near) <= index < 0:
            self.gather()
        return self.near[index]

    @property
    def has_far_lines_that_wrap(self) -> bool:
        return bool(self._far and self.far_rows > len(self._far.lines))

    def far_line_with(self, row: Row) -> list[Row] | None:
        """The rows that it has now. No other line is wrapped for this."""
        far = self._far
        line = far and next((line for line in far.lines if row in line.rows), None)
        return far.rows_of(line) if far and line else None

    def gather(self) -> None:
        """Make all rows near ones, so that they can be changed or dropped one by one."""
        if self._far:
            self.near, self._far, self.far_rows = deque(self, maxlen=self.limit), None, 0

    def replace_the_near_rows(self, rows: list[Row], limit: int) -> None:
        self.limit, self.near = limit, deque(rows, maxlen=limit - self.far_rows)

    def set_aside(self, rewrap: Rewrap, near: int, screen: int, room: int) -> None:
        """Before a resize, leave at least `near` lines near. All are, if it may fill the `room`."""
        most = _most_rows(rewrap.old_columns, rewrap.columns)
        if len(self) + screen >= room:
            self.gather()
            return
        rows = list(self.near)
        starts = [y for y, row in enumerate(rows) if not (row.wrapped and y)]
        if len(starts) > 2 * near:  # twice as many, so that a taller window finds enough
            far = self._far = self._far or _FarLines(rewrap.old_columns, rewrap.glyphs)
            for start, end in pairwise(starts[: 1 - 2 * near]):
                far.add(rows[start:end])
            self.near = deque(rows[starts[-2 * near] :])
            self.far_rows += len(rows) - len(self.near)
        needed = most * (len(self.near) + screen)
        if self._far and (
            len(starts) < near or self._far.most_rows(rewrap.columns) + needed >= room
        ):
            self.gather()

    def resize_the_far_lines(self, rewrap: Rewrap) -> int:
        """Returns the rows that they gain."""
        before = self.far_rows
        if self._far and rewrap.columns != rewrap.old_columns:
            self.far_rows = self._far.resize(rewrap)
        return self.far_rows - before


def _most_rows(old_columns: int, columns: int) -> int:
    """That one row can become, if each ends early for a wide character."""
    return old_columns // (columns - 1) + 1 if columns < old_columns else 1
