"""Every line that a run showed, those that were later erased too.

A line is reported when it leaves the screen. One that only grew in its place was half typed, and
is left out: all of its text is in the longer line. A status line that only counts or spins has a
form for each frame. Its last is always reported, and the others as far as a small allowance goes.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from ..store.events import Event, Mark, OptionsChanged, Reset, Resize
from .identity import without_layout, words_of
from .replay import Follower, Replay
from .terminal import Change, Row, join_wraps
from .terminal.buffer import Buffer

_LONGEST_LINE_ROWS = 50  # how far a frame follows a line back into history
_PIECE, _OVERLAP = 8000, 200  # a longer line is reported in pieces
_ALLOWANCE = 8000  # characters of passing forms, from one checkpoint to the next
_CURSORS = "_|"  # that a program may draw after a draft


class RenderedLine(NamedTuple):
    seq: int
    micros: int
    buffer: str
    text: str


@dataclass(slots=True)
class _Shown:
    line: RenderedLine
    places: list[int]  # the first row of each copy, counted from the top of history
    end_of: list[tuple[Row, str]] | None  # if it is only the end of a long line: its rows' cells


class LineCollector(Follower):
    """May report a line more than once. After `finish` it holds nothing that a checkpoint lacks."""

    ignores = frozenset({"overwrite", "erase", "push"})

    def __init__(self, replay: Replay, found: Callable[[RenderedLine], None]) -> None:
        self._replay, self._found = replay, found
        self._machine = replay.terminal.machine
        self._scrolled = self._machine.normal.scrolled
        self._shown: dict[str, _Shown] = {}  # the lines of the last frame, by their cells
        self._reported: set[tuple[str, str]] = set()
        self._allowance = _ALLOWANCE

    def before(self, event: Event) -> None:
        if isinstance(event.payload, Resize | Reset | OptionsChanged):
            self.finish()
        elif isinstance(event.payload, Mark):
            self.frame()

    def after(self, event: Event) -> None:
        if isinstance(event.payload, Resize | Reset | OptionsChanged):
            self._scrolled = self._machine.normal.scrolled
        self._collect_scrolled()

    def changing(self, change: Change, first: int, end: int) -> None:
        self.finish()  # what comes to stand in the same place afterwards is another line
        if change == "reset" or (change == "wipe" and not self._replay.terminal.alternate):
            self._scrolled = 0

    def frame(self) -> None:
        self._collect_scrolled()
        buffer = self._machine.buffer
        above = self._line_start(buffer, 0, _LONGEST_LINE_ROWS)
        if is_cut := len(above) == _LONGEST_LINE_ROWS and above[0].wrapped:
            above = []
        name = "alternate" if self._replay.terminal.alternate else "normal"
        before, now = self._shown, dict[str, _Shown]()
        texts: dict[int, str] = {}
        top = buffer.scrolled - len(above)
        for y, cells, rows in self._lines([*above, *buffer.screen]):
            shown = now.get(cells)
            if shown is None:
                end_of = [(row, row.cells) for row in rows] if is_cut and not y else None
                line = before[cells].line if cells in before else self._first_seen(rows, name)
                shown = now[cells] = _Shown(line, [], end_of)
            shown.places.append(top + y)
            texts[top + y] = shown.line.text
        self._shown = now
        for cells in [cells for cells in before if cells not in now]:
            if not self._has_passed(before[cells], texts):
                self._report(before[cells].line)

    def finish(self) -> None:
        """Report all that is on screen now."""
        self.frame()
        for shown in self._shown.values():
            line = shown.line
            if shown.end_of:
                rows = self._line_start(self._machine.buffer, 0) + [row for row, _ in shown.end_of]
                line = line._replace(text=self._new_line(rows, line.buffer).text)
            self._report(line)
        self._shown = {}

    def begin_afresh(self) -> None:
        """At a checkpoint. From here on it reports just what a pass that starts there would."""
        self.finish()
        self._reported.clear()
        self._allowance = _ALLOWANCE

    def _has_passed(self, shown: _Shown, texts: dict[int, str]) -> bool:
        """Whether a line that is no longer on screen was only a form of one that is."""
        text = shown.line.text
        kept = shown.end_of
        if kept and all(row.cells.startswith(cells.rstrip("\0 ")) for row, cells in kept):
            return True
        if (
            kept is None
            and self._machine.buffer.screen[0].wrapped
            and shown.places[0] < min(texts, default=0)
        ):
            # It may have grown so long that frames now follow only its end.
            whole = self._line_start(self._machine.buffer, 0, 2 * _LONGEST_LINE_ROWS)
            rows = [*whole, *self._machine.buffer.screen]
            if self._new_line(rows, "").text.startswith(text):
                return True
        successors = [texts.get(at, "") for at in shown.places]
        if all(successor.startswith(text) for successor in successors):
            return True
        draft = without_layout(text).rstrip(_CURSORS)
        if draft and all(_is_longer(without_layout(each), draft) for each in successors):
            return True  # it grew inside a box
        if words_of(text) and all(words_of(each) == words_of(text) for each in successors):
            self._allowance -= len(text)
            return self._allowance < 0
        return False

    def _collect_scrolled(self) -> None:
        buffer = self._machine.normal
        count, self._scrolled = buffer.scrolled - self._scrolled, buffer.scrolled
        if count <= 0 or not buffer.history:
            return
        rows = list(islice(reversed(buffer.history), count))[::-1]
        count = len(rows)
        if buffer.screen[0].wrapped:  # the last of these lines has not left the screen yet
            while rows and rows.pop().wrapped:
                pass
        if not rows:
            return
        above = self._line_start(buffer, count)
        top = buffer.scrolled - count - len(above)
        by_place = {shown.places[0]: cells for cells, shown in self._shown.items()}
        for y, cells, line_rows in self._lines(above + rows):
            if cells in self._shown:
                self._report(self._shown[cells].line)
                continue
            line = self._new_line(line_rows, "normal")
            self._report(line)
            earlier = self._shown.get(by_place.get(top + y, ""))
            if earlier and len(earlier.places) == 1 and line.text.startswith(earlier.line.text):
                del self._shown[by_place[top + y]]

    def _line_start(self, buffer: Buffer, below: int, most: int | None = None) -> list[Row]:
        """The rows above that a row continues. `below` says how far up in history that row is."""
        first = buffer.history[-below] if below else buffer.screen[0]
        rows: list[Row] = []
        if first.wrapped:
            for row in islice(reversed(buffer.history), below, most and below + most):
                rows.append(row)
                if not row.wrapped:
                    break
        return rows[::-1]

    def _first_seen(self, rows: list[Row], buffer: str) -> RenderedLine:
        """A space at a line's end changes only its cells, and does not make it a new line."""
        line = self._new_line(rows, buffer)
        return next((s.line for s in self._shown.values() if s.line.text == line.text), line)

    def _lines(self, rows: list[Row]) -> Iterator[tuple[int, str, list[Row]]]:
        """Of each line that is not empty: its first row's index, its cells and its rows."""
        columns = self._replay.terminal.columns
        starts = [y for y, row in enumerate(rows) if not (row.wrapped and y)]
        for start, end in zip(starts, [*starts[1:], len(rows)], strict=True):
            cells = rows[start].cells[:columns]
            if end > start + 1:
                cells = "\n".join([row.cells for row in rows[start:end]]) + str(columns)
            if cells:
                yield start, cells, rows[start:end]

    def _new_line(self, rows: list[Row], buffer: str) -> RenderedLine:
        replay = self._replay
        text = join_wraps(replay.terminal.read(rows))[0]
        return RenderedLine(replay.drawn_seq, replay.drawn_micros, buffer, text)

    def _report(self, line: RenderedLine) -> None:
        if len(self._reported) > 20_000:
            self._reported.clear()
        for start in range(
            0, len(line.text) - _OVERLAP if line.text[_PIECE:] else 1, _PIECE - _OVERLAP
        ):
            piece = line._replace(text=line.text[start : start + _PIECE])
            if piece.text and (piece.buffer, piece.text) not in self._reported:
                self._reported.add((piece.buffer, piece.text))
                self._found(piece)


def _is_longer(text: str, draft: str) -> bool:
    return text.startswith(draft) and len(text.rstrip(_CURSORS)) > len(draft)
