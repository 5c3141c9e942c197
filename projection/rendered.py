"""Every line that a run showed, those that were later erased too."""

from collections.abc import Callable, Sequence
from itertools import islice

from ..store.cache import RenderedLine
from ..store.events import Event, Mark, Reset, Resize
from .replay import Follower, Replay
from .terminal import Change, Row, join_wraps

_LONGEST_LINE_ROWS = 50  # how far a line is followed back into history


class LineCollector(Follower):
    """May report a line more than once. Between events it holds nothing that a checkpoint lacks."""

    ignores = frozenset({"overwrite", "erase", "push"})

    def __init__(self, replay: Replay, found: Callable[[RenderedLine], None]) -> None:
        self._replay, self._found = replay, found
        self._machine = replay.terminal.machine
        self._scrolled = self._machine.normal.scrolled
        self._recent: set[tuple[str, bool]] = set()

    def before(self, event: Event) -> None:
        if isinstance(event.payload, Resize | Reset | Mark):
            self.frame()

    def after(self, event: Event) -> None:
        if isinstance(event.payload, Resize | Reset):
            self._scrolled = self._machine.normal.scrolled
        self._collect_scrolled()

    def changing(self, change: Change, first: int, end: int) -> None:
        self.frame()
        if change == "reset" or (change == "wipe" and not self._replay.terminal.alternate):
            self._scrolled = 0

    def frame(self) -> None:
        self._collect_scrolled()
        buffer = self._machine.buffer
        self._collect([*self._with_line_start(buffer.history, buffer.screen[0], 0), *buffer.screen])

    def _collect_scrolled(self) -> None:
        buffer = self._machine.normal
        count, self._scrolled = buffer.scrolled - self._scrolled, buffer.scrolled
        if count > 0 and buffer.history:
            first = buffer.history[-min(count, len(buffer.history))]
            rest = next((y for y, row in enumerate(buffer.screen) if not row.wrapped), buffer.rows)
            rows = self._with_line_start(buffer.history, first, count) + buffer.screen[:rest]
            self._collect(rows, alternate=False)

    def _with_line_start(self, history: Sequence[Row], first: Row, count: int) -> list[Row]:
        """The last `count` rows of history, and those above that `first` continues."""
        upwards = reversed(history)
        rows = list(islice(upwards, count))
        for _ in range(_LONGEST_LINE_ROWS):
            if not first.wrapped or (above := next(upwards, None)) is None:
                break
            rows.append(first := above)
        return rows[::-1]

    def _collect(self, rows: list[Row], alternate: bool | None = None) -> None:
        replay, recent = self._replay, self._recent
        terminal = replay.terminal
        alternate = terminal.alternate if alternate is None else alternate
        if len(recent) > 20_000:
            recent.clear()
        columns = terminal.columns
        starts = [y for y, row in enumerate(rows) if not (row.wrapped and y)]
        for start, end in zip(starts, [*starts[1:], len(rows)], strict=True):
            cells = rows[start].cells[:columns]
            if end > start + 1:
                cells = "\n".join([row.cells for row in rows[start:end]]) + str(columns)
            if cells and (cells, alternate) not in recent:
                recent.add((cells, alternate))
                if text := join_wraps(terminal.read(rows[start:end]))[0]:
                    buffer = "alternate" if alternate else "normal"
                    self._found(RenderedLine(replay.drawn_seq, replay.drawn_micros, buffer, text))
