"""The copies in one buffer, and how a paint or a resize changes them."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, compress, islice, takewhile
from operator import attrgetter, ne

from ..identity import words_of
from ..replay import Cause
from ..terminal import Change, Row, Terminal, join_wraps
from ..terminal.buffer import Buffer
from .records import Copy, Paint, Position

_cells, _is_wrapped = attrgetter("cells"), attrgetter("wrapped")


class Sheet:
    """A row is known by its identity, so scrolling changes nothing but its number."""

    def __init__(self, terminal: Terminal, alternate: bool) -> None:
        self._terminal, self._alternate = terminal, alternate
        self._copies: dict[Row, Copy] = {}  # by each of their rows
        self._base = 0  # the rows that went with a wiped history, so that numbers never go back
        self.touched: dict[Row, tuple[Change, Cause]] = {}  # by the open paint
        self.wiped: list[Copy] = []
        self._cursor = Position(0, 0)
        self._settle()

    @property
    def buffer(self) -> Buffer:
        machine = self._terminal.machine
        return machine.alternate if self._alternate else machine.normal

    @property
    def screen_top(self) -> int:
        return self._base + self.buffer.scrolled

    @property
    def cursor(self) -> Position:
        buffer = self.buffer
        row = self._base + buffer.scrolled + buffer.y
        if self._cursor != (row, buffer.x):  # it is asked for often, and seldom has moved
            self._cursor = Position(row, buffer.x)
        return self._cursor

    def is_fresh(self, row: Row) -> bool:
        """Whether the open paint has printed text on a row."""
        return bool(row.cells.strip("\0 ")) and (
            row.cells != self._was.get(row) or row in self.touched
        )

    def has_printed(self) -> bool:
        buffer = self.buffer
        for row in self.touched:  # the likeliest place
            if row.cells.strip("\0 ") and row in buffer.screen:
                return True
        return buffer.scrolled != self._scrolled or any(map(self.is_fresh, buffer.screen))

    def edits_in_place(self) -> list[tuple[Copy, str]] | None:
        """The new texts, if the open paint has only drawn lines again with the same words."""
        buffer, was = self.buffer, self._was
        if not self.touched or buffer.scrolled != self._scrolled or buffer.screen != self._rows:
            return None
        edits: list[tuple[Copy, str]] = []
        for row in self.touched:
            copy = self._copies[row]
            if len(copy.rows) > 1 or row.wrapped:
                return None
            text = copy.text if row.cells == was[row] else self._text(copy.rows)
            if text != copy.text and not (words_of(text) == words_of(copy.text) != ""):
                return None
            edits.append((copy, text))
        changed = compress(buffer.screen, map(ne, map(_cells, buffer.screen), was.values()))
        return edits if all(map(self.touched.__contains__, changed)) else None

    def accept_the_edits(self) -> None:
        for row in self.touched:
            self._was[row] = row.cells
        self.touched = {}

    def holds_a_copy(self, row: Row) -> bool:
        return row in self._copies

    def copy_on(self, row: Row) -> Copy | None:
        return self._copies.get(row)

    def copy_at(self, number: int) -> Copy | None:
        """On the screen."""
        y, screen = number - self.screen_top, self.buffer.screen
        return self._copies.get(screen[y]) if 0 <= y < len(screen) else None

    def upwards(self, below: int) -> Iterator[Copy]:
        """The copies that begin above a row, nearest first."""
        buffer = self.buffer
        end = self.screen_top + len(buffer.screen)
        number = min(below, end)
        for row in islice(
            chain(reversed(buffer.screen), reversed(buffer.history)), end - number, None
        ):
            number -= 1
            copy = self._copies.get(row)
            if copy and copy.rows[0] is row:
                copy.row = number
                yield copy

    def line_ending_with(self, copy: Copy, highest: int) -> tuple[int, str]:
        if not copy.rows[0].wrapped:
            return copy.row, copy.text
        buffer, rows = self.buffer, copy.rows[::-1]
        below = max(self.screen_top + len(buffer.screen) - copy.row, 0)
        above = chain(reversed(buffer.screen), reversed(buffer.history))
        for row in islice(above, below, below + max(copy.row - highest, 0)):
            rows.append(row)
            if not row.wrapped:
                break
        return copy.row + copy.height - len(rows), self._text(rows[::-1])

    def wipe(self, cause: Cause) -> None:
        """History is about to go."""
        gone = list(self.upwards(self.screen_top))[::-1]
        for copy in gone:
            self._end(copy, "wipe", cause)
        self.wiped += gone
        self._base, self._scrolled = self.screen_top, 0

    def take(self, paint: Paint, repaints: int) -> None:
        """Fill in what a paint removed and printed, and start afresh for the next."""
        buffer, was, touched = self.buffer, self._was, self.touched
        moved = buffer.screen != self._rows or buffer.scrolled != self._scrolled
        rows = self._tail(buffer.scrolled - self._scrolled) if moved else buffer.screen
        paint.overflowed = buffer.scrolled - self._scrolled > len(buffer.history)
        fresh = [y for y, row in enumerate(rows) if row.cells != was.get(row, "") or row in touched]
        first = self.screen_top + len(buffer.screen) - len(rows)
        runs = self._runs(rows, fresh)
        changed = {row for start, end in runs for row in rows[start:end]}.union(touched)
        if changed:
            paint.removed = self.wiped + self._remove(changed, paint)
        else:
            paint.removed = self.wiped
        appended = not any(copy.ended_by for copy in paint.removed)
        for start, end in runs:
            if text := self._text(rows[start:end]):
                copy = Copy(
                    text,
                    rows[start:end],
                    first + start,
                    paint.number,
                    paint.number,
                    repaints,
                    appended,
                )
                self._copies.update(dict.fromkeys(copy.rows, copy))
                paint.printed.append(copy)
        self.touched, self.wiped = {}, []
        if moved:
            self._number(rows, first)
            self._settle()
        else:
            for y in fresh:
                was[rows[y]] = rows[y].cells

    def adopt(self, history: bool) -> None:
        """Take each line that stands already for a copy, printed before the first paint."""
        upwards = chain(self.buffer.screen[:1], reversed(self.buffer.history))
        of_the_top_line = sum(1 for _ in islice(takewhile(_is_wrapped, upwards), self.buffer.rows))
        rows = self._tail(len(self.buffer.history) if history else of_the_top_line)
        first = self.screen_top + len(self.buffer.screen) - len(rows)
        starts = [y for y, row in enumerate(rows) if not (row.wrapped and y)]
        for start, end in zip(starts, [*starts[1:], len(rows)], strict=False):
            if text := self._text(rows[start:end]):
                copy = Copy(text, rows[start:end], first + start, 0, 0, 0, appended=True)
                self._copies.update(dict.fromkeys(copy.rows, copy))

    def reflow(self, all_that_is_near: bool = False) -> list[Copy]:
        """After a resize. Returns the copies on screen that it destroyed."""
        buffer = self.buffer
        before = list(dict.fromkeys(filter(None, map(self._copies.get, self._rows))))
        pushed_up = sum(map(len, self._was.values())) // buffer.columns + 2 * len(self._was)
        rows = self._tail(len(buffer.history.near) if all_that_is_near else pushed_up)
        first = self.screen_top + len(buffer.screen) - len(rows)
        starts = [y for y, row in enumerate(rows) if not row.wrapped]
        kept = set(rows)
        for start, end in zip(starts, [*starts[1:], len(rows)], strict=False):
            line = rows[start:end]
            if copy := next(filter(None, map(self._copies.get, line)), None):
                copy.grown += len(line) - copy.height
                copy.rows, copy.row, copy.text = line, first + start, self._text(line) or copy.text
                self._copies.update(dict.fromkeys(line, copy))
        destroyed = [c for c in before if c.rows[0] not in kept and not c.rows[0].wrapped]
        for copy in destroyed:
            self._end(copy, None, None)
        self._settle()
        return destroyed

    def catch_up(self, copy: Copy) -> None:
        if line := self.buffer.history.far_line_with(copy.rows[0]):
            copy.rows, copy.row = line, self.screen_top - len(self.buffer.history)
            self._copies.update(dict.fromkeys(line, copy))

    def clear(self) -> list[Copy]:
        """All rows are gone at once. Returns what they held."""
        gone = list(dict.fromkeys(self._copies.values()))
        for copy in gone:
            copy.stands = False
        self._copies, self._base = {}, 0
        self._settle()
        self._was = dict.fromkeys(self._was, "")  # what the rows hold by now has been printed since
        return gone

    def _runs(self, rows: list[Row], fresh: list[int]) -> list[tuple[int, int]]:
        """The rows of each printed line. One that was only edited keeps its other rows."""
        copies, runs = self._copies, list[tuple[int, int]]()
        for y in fresh:
            row = rows[y]
            if runs and y < runs[-1][1]:
                continue
            start, end = y, y + 1
            if row.wrapped and runs and runs[-1][1] == y:
                start = runs.pop()[0]
            elif row.wrapped and y and row not in copies and (above := copies.get(rows[y - 1])):
                start = max(y - above.height, 0)  # it has run on into a new row
            own = copies.get(row)
            while own and end < len(rows) and rows[end].wrapped and copies.get(rows[end]) is own:
                end += 1
            runs.append((start, end))
        return runs

    def _remove(self, changed: set[Row], paint: Paint) -> list[Copy]:
        copies = self._copies
        removed: list[Copy] = []
        for copy in sorted({copies[row] for row in changed if row in copies}, key=_top):
            kept = next((y for y, row in enumerate(copy.rows) if row in changed), 0)
            if kept and self._text(copy.rows[:kept]):  # no copy is without text
                paint.remnants.append(copy)
                copy = self._cut(copy, kept)
            how = next(
                (self.touched[row] for row in copy.rows if row in self.touched), (None, None)
            )
            self._end(copy, *how)
            removed.append(copy)
        return removed

    def _cut(self, copy: Copy, kept: int) -> Copy:
        """The copy keeps its first rows. Returns the rest, as a copy of its own."""
        head = self._text(copy.rows[:kept])
        rest = replace(
            copy, text=copy.text[len(head) :], rows=copy.rows[kept:], row=copy.row + kept
        )
        copy.text, copy.rows, copy.cut = head, copy.rows[:kept], True
        return rest

    def _end(self, copy: Copy, change: Change | None, cause: Cause | None) -> None:
        copy.stands, copy.ended_by, copy.cause = False, change, cause
        for row in copy.rows:
            self._copies.pop(row, None)

    def _number(self, rows: list[Row], first: int) -> None:
        for y, row in enumerate(rows):
            if (copy := self._copies.get(row)) and copy.rows[0] is row:
                copy.row = first + y

    def _settle(self) -> None:
        buffer = self.buffer
        self._rows, self._scrolled = buffer.screen[:], buffer.scrolled
        self._was = {row: row.cells for row in buffer.screen}
        if len(self._copies) > 2 * (len(buffer.history) + buffer.rows) + 1000:
            held = (row for row in chain(buffer.history, buffer.screen) if row in self._copies)
            self._copies = {row: self._copies[row] for row in held}  # the rest passed the limit

    def _tail(self, of_history: int) -> list[Row]:
        buffer = self.buffer
        return [*islice(reversed(buffer.history), max(of_history, 0))][::-1] + buffer.screen

    def _text(self, rows: list[Row]) -> str:
        if len(rows) > 1:
            return "".join(join_wraps(self._terminal.read(rows)))
        return self._terminal.machine.glyphs.to_text(rows[0].cells[: self.buffer.columns]).rstrip(
            " "
        )


def _top(copy: Copy) -> int:
    return copy.row
