"""The program's half of stale-geometry: after a resize it keeps drawing for the old width.

Only what was drawn edge to edge counts: a rule, a border, or a bar in its own colours. Text that
happens to be as wide as the terminal was says nothing.
"""

from dataclasses import dataclass, field

from ...projection.identity import key_of
from ...projection.replay import Cause
from ...projection.terminal import Change, Row
from ...store.events import Event, Mark, Output, Reset, Resize
from ..evidence import Evidence
from ..rule import Context, Rule
from ..verdict import Judgement
from .renderer import without_an_observation

_TIME_TO_CATCH_UP = 700_000
EMPTY = "\0"
_MARGIN = 2  # columns that a full-width row may leave free
_EDGES = frozenset("|+-=_#*~]") | frozenset(map(chr, range(0x2500, 0x25A0)))


@dataclass(slots=True)
class _Watch:
    resize: Event
    widths: set[int]  # of the full-width rows before it
    old_columns: int
    first: Cause | None = None
    last_micros: int = 0
    last_seq: int = 0
    frames: int = 0
    lines: list[str] = field(default_factory=list[str])
    reported: bool = False


class StaleGeometry(Rule):
    """The program draws for a size that the terminal no longer has.

    After a resize it keeps drawing rules or borders for the old width. With the lab, the PTY must also
    have the renderer's size; a probe's log alone has no PTY, and is not judged on that.
    """

    name = "stale-geometry"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._replay, self._machine = self.replay, self.replay.terminal.machine
        self.judged: set[int] = set()  # the resizes after which the width that was drawn is known
        self._watch: _Watch | None = None
        self._rows: dict[Row, str] = {}
        self._redraw: Cause | None = None

    def judge(self, seen: Evidence) -> Judgement:
        sizes, redrawn = self._compare_sizes(seen), bool(self.judged)
        self.judged.clear()
        if redrawn and sizes.outcome != "fail":
            return Judgement.passed("the program drew for the new width")
        return sizes

    def _compare_sizes(self, seen: Evidence) -> Judgement:
        observed, view = seen.state.observation, seen.state.view
        if observed is None or not seen.agreement.observations:
            return without_an_observation(seen)
        if self.context.recording.started.source in ("probe", "outside"):
            return Judgement.not_applicable("this log has only the renderer's size, not the PTY's")
        pty, renderer = f"{view.columns}x{view.rows}", f"{observed.columns}x{observed.rows}"
        if pty != renderer:
            return Judgement.failed(f"the PTY is {pty} and the renderer {renderer}")
        return Judgement.passed(f"the PTY and the renderer are both {pty}")

    def before(self, event: Event) -> None:
        payload, watch, columns = event.payload, self._watch, self._replay.terminal.columns
        if isinstance(payload, Mark | Reset | Resize) and watch:
            self._conclude(watch, event.micros)
        if isinstance(payload, Reset):
            self._watch = None
        elif isinstance(payload, Resize) and payload.columns != columns:
            if watch:  # the program has not caught up with the resize before
                widths, old = watch.widths, watch.old_columns
            else:
                drawn = (width for width, _ in self._framed(self._machine.buffer.screen))
                widths, old = {w for w in drawn if columns - _MARGIN <= w <= columns}, columns
            same = payload.columns - _MARGIN <= max(widths, default=0) <= payload.columns
            self._watch = _Watch(event, widths, old) if widths and not same else None
            if self._watch and watch:
                self._watch.reported = watch.reported

    def after(self, event: Event) -> None:
        if self._watch and not isinstance(event.payload, Output) and event is self._watch.resize:
            self._rows = {row: row.cells for row in self._machine.buffer.screen}

    def changing(self, change: Change, first: int, end: int) -> None:
        if self._watch and self._redraw is None:
            self._redraw = self._replay.cause()

    def frame(self) -> None:
        watch, redraw, self._redraw = self._watch, self._redraw, None
        if watch is None:
            return
        screen, columns = self._machine.buffer.screen, self._replay.terminal.columns
        before, self._rows = self._rows, {row: row.cells for row in screen}
        framed = self._framed([row for row in screen if row.cells is not before.get(row)])
        if any(columns - _MARGIN <= width <= columns for width, _ in framed):
            self.judged.add(watch.resize.seq)
            self._watch = None
        elif redraw and (stale := [text for width, text in framed if width in watch.widths]):
            watch.first, watch.frames = watch.first or redraw, watch.frames + 1
            watch.last_micros, watch.last_seq = self._replay.drawn_micros, self._replay.drawn_seq
            watch.lines = watch.lines or [text for text in stale if key_of(text)] or stale[:1]

    def finish(self) -> None:
        if self._watch:
            self._conclude(self._watch, self._replay.micros)

    def _conclude(self, watch: _Watch, micros: int) -> None:
        """A stale frame right after a resize may have been under way. Then a true one must follow."""
        since = watch.resize.micros
        if watch.first is None or watch.reported or micros - since < _TIME_TO_CATCH_UP:
            return
        if (
            watch.last_micros - since < _TIME_TO_CATCH_UP
            and micros - watch.last_micros < _TIME_TO_CATCH_UP
        ):
            return
        watch.reported = True
        self.report(
            "old-width",
            watch.first,
            f"After the resize from {watch.old_columns} to {self._replay.terminal.columns} columns, "
            f"the program still draws {max(watch.widths)} columns wide.",
            watch.lines,
            resize_seq=watch.resize.seq,
            shown_seq=watch.last_seq,
        )

    def _framed(self, rows: list[Row]) -> list[tuple[int, str]]:
        """The width and text of each line that ends in an edge."""
        columns, machine = self._replay.terminal.columns, self._machine
        lines: list[tuple[str, str]] = []
        for row in rows:
            cells, styles = lines.pop() if row.wrapped and lines else ("", "")
            lines.append((cells + row.cells[:columns], styles + row.styles[:columns]))
        framed: list[tuple[int, str]] = []
        for cells, styles in lines:
            width = len(cells.rstrip(EMPTY))
            last = machine.pens.by_key[styles[width - 1]].style() if width else None
            if not (last and (last.inverse or last.background is not None)):
                width = len(cells.rstrip(EMPTY + " "))
                if not width or cells[width - 1] not in _EDGES:
                    continue
            framed.append((width, machine.glyphs.to_text(cells).rstrip(" ")))
        return framed
