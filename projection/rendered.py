"""Every line that a run showed, those that were later erased too.

A line is reported when it leaves the screen. One that only grew in its place was half typed, and
is left out: all of its text is in the longer line.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from ..store.events import Event, Mark, OptionsChanged, Reset, Resize
from .replay import Follower, Replay
from .terminal import Change, Row, join_wraps

_LONGEST_LINE_ROWS = 50  # how far a line is followed back into history


class RenderedLine(NamedTuple):
    seq: int
    micros: int
    buffer: str
    text: str


@dataclass(slots=True)
class _Shown:
    line: RenderedLine
    places: list[int]  # the first row of each copy, counted from the top of history


class LineCollector(Follower):
    """May report a line more than once. After `finish` it holds nothing that a checkpoint lacks."""

    ignores = frozenset({"overwrite", "erase", "push"})

    def __init__(self, replay: Replay, found: Callable[[RenderedLine], None]) -> None:
        self._replay, self._found = replay, found
        self._machine = replay.terminal.machine
        self._scrolled = self._machine.normal.scrolled
        self._shown: dict[str, _Shown] = {}  # the lines of the last frame, by their cells
        self._reported: set[tuple[str, str]] = set()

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
        above = self._with_line_start(buffer.history, buffer.screen[0], 0)
        name = "alternate" if self._replay.terminal.alternate else "normal"
        before, now = self._shown, dict[str, _Shown]()
        by_text = {shown.line.text: shown.line for shown in before.values()}
        texts: dict[int, str] = {}
        for y, cells, rows in self._lines([*above, *buffer.screen]):
            if cells not in now:
                line = before[cells].line if cells in before else self._new_line(rows, name)
                line = by_text.get(line.text, line)  # a space at the end changes only the cells
                now[cells] = _Shown(line, [])
            place = buffer.scrolled - len(above) + y
            now[cells].places.append(place)
            texts[place] = now[cells].line.text
        self._shown = now
        for cells, shown in before.items():
            text = shown.line.text
            if cells not in now and not all(
                texts.get(at, "").startswith(text) for at in shown.places
            ):
                self._report(shown.line)

    def finish(self) -> None:
        """Report all that is on screen now."""
        self.frame()
        for shown in self._shown.values():
            self._report(shown.line)
        self._shown = {}

    def _collect_scrolled(self) -> None:
        buffer = self._machine.normal
        count, self._scrolled = buffer.scrolled - self._scrolled, buffer.scrolled
        if count <= 0 or not buffer.history:
            return
        first = buffer.history[-min(count, len(buffer.history))]
        rest = next((y for y, row in enumerate(buffer.screen) if not row.wrapped), buffer.rows)
        rows = self._with_line_start(buffer.history, first, count) + buffer.screen[:rest]
        top = buffer.scrolled + rest - len(rows)
        by_place = {shown.places[0]: cells for cells, shown in self._shown.items()}
        for y, cells, line_rows in self._lines(rows):
            if cells in self._shown:
                self._report(self._shown[cells].line)
                continue
            line = self._new_line(line_rows, "normal")
            self._report(line)
            earlier = self._shown.get(by_place.get(top + y, ""))
            if earlier and len(earlier.places) == 1 and line.text.startswith(earlier.line.text):
                del self._shown[by_place[top + y]]

    def _with_line_start(self, history: Sequence[Row], first: Row, count: int) -> list[Row]:
        """The last `count` rows of history, and those above that `first` continues."""
        upwards = reversed(history)
        rows = list(islice(upwards, count))
        for _ in range(_LONGEST_LINE_ROWS):
            if not first.wrapped or (above := next(upwards, None)) is None:
                break
            rows.append(first := above)
        return rows[::-1]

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
        if line.text and (line.buffer, line.text) not in self._reported:
            self._reported.add((line.buffer, line.text))
            self._found(line)
