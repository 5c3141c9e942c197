"""Faults of a program on the alternate screen, where no line is finished and nothing goes to history."""

from itertools import zip_longest

from ...projection.ledger.records import Copy, Paint, Reflow, keys_of
from ...projection.replay import Cause, Follower
from ...store.events import Event, Mark, Output, ProcessEnded, Redraw, Resize
from ..exact.redraw import compare_with_the_redraw
from ..models.faults import GARBLED, LEFT_BEHIND, Fault, Faults
from ..rule import Context
from ..tolerances import TOLERANCES


class StrayFrames:
    """The program left the alternate screen for a moment, and drew its frame over the shell's rows."""

    def __init__(self, context: Context) -> None:
        self._faults = context.shared(Faults)
        self._frame: set[str] = set()  # what stood on the alternate screen when it was left
        self._left_at = 0
        self._stray: tuple[Paint, list[Copy]] | None = None
        context.ledger.on_reflow.append(self._note_its_end)
        context.ledger.on_paint.append(self._note)

    def _note_its_end(self, reflow: Reflow) -> None:
        if isinstance(reflow.event.payload, Output):
            self._frame = {copy.key for copy in reflow.destroyed if copy.key}
            self._left_at, self._stray = reflow.event.micros, None
        else:  # an inline program may go there for as long as the window is dragged
            self._frame = set()

    def _note(self, paint: Paint) -> None:
        if not self._frame or paint.began - self._left_at > TOLERANCES.grace:
            return
        if not paint.alternate:
            lines = [copy for copy in paint.printed if copy.key.startswith(tuple(self._frame))]
            if len(lines) >= TOLERANCES.a_series and not paint.keys:
                self._stray = paint, lines
        elif self._stray:
            (stray, lines), self._stray = self._stray, None
            text = "The alternate screen was off for a moment, so the normal one got {lines} of its frame."
            cause = stray.find(lines[0].text.split()[0])
            fault = Fault(LEFT_BEHIND, "stray-frame", "error", cause, lines, text, stray.last_seq)
            self._faults.add_confirmed(fault)


class HealedTails:
    """A full redraw with no key before it blanks just the cells that a shorter text had left of a longer."""

    def __init__(self, context: Context) -> None:
        self._faults, self._keys_recorded = context.shared(Faults), context.keys_recorded
        # By the row: the old line, and what was written over it.
        self._written_over: dict[int, tuple[Copy, Copy]] = {}
        context.ledger.on_paint.append(self._note)
        context.ledger.on_reflow.append(lambda _: self._written_over.clear())

    def _note(self, paint: Paint) -> None:
        if not (paint.alternate and paint.removed and self._keys_recorded):
            return
        printed = {copy.row: copy for copy in paint.printed}
        for old in paint.removed:
            earlier, new = self._written_over.pop(old.row, None), printed.get(old.row)
            if new and old.ended_by == "overwrite":
                self._written_over[old.row] = old, new
            elif new and earlier and earlier[1] is old and paint.cleared and not paint.keys:
                self._judge(earlier[0], old, new, paint)

    def _judge(self, first: Copy, mixed: Copy, redrawn: Copy, paint: Paint) -> None:
        cells = list(zip_longest(first.text, mixed.text, redrawn.text, fillvalue=" "))
        healed = [x for x, (_, stood, due) in enumerate(cells) if stood != due]
        were_left = all(cells[x][0] == cells[x][1] and cells[x][2] == " " for x in healed)
        if not (healed and healed[0] and were_left and first.cause):
            return
        was_written_up_to_them = cells[healed[0] - 1][0] != cells[healed[0] - 1][1]
        if was_written_up_to_them and paint.began - first.cause.micros >= TOLERANCES.at_rest:
            text = "Old cells stayed after new text in {lines}, until the whole screen was drawn again."
            fault = Fault(
                GARBLED, "stale-cells", "error", first.cause, [mixed], text, paint.events[0].seq - 1
            )
            self._faults.add_confirmed(fault)


class OwnRedraws(Follower):
    """A window that is resized and put back, with no key between, gives the reference of a redraw.

    Time passes meanwhile, and data may change. So it takes two such trips that agree, or a border.
    """

    def __init__(self, context: Context) -> None:
        self._replay, self._ledger = context.replay, context.ledger
        self._terminal, self._faults = context.replay.terminal, context.shared(Faults)
        is_the_labs = any(context.recording.of_kind(Redraw.kind))
        self._can_judge = context.keys_recorded and not is_the_labs
        self._size, self._left_at, self._resized_at = (0, 0), 0, 0
        self._copies: list[Copy | None] = []
        self._seq = 0  # of the last output before the first resize
        # At that size: before the first resize, and after each trip.
        self._screens: list[list[str]] = []

    def before(self, event: Event) -> None:
        if not self._can_judge or not (self._screens or self._terminal.alternate):
            return
        if isinstance(event.payload, Resize):
            self._look(event.micros)
            self._resized_at = event.micros
        elif self._screens and (
            keys_of(event.payload) or isinstance(event.payload, Mark | ProcessEnded)
        ):
            self._look(event.micros)
            self._judge()

    def finish(self) -> None:
        if self._screens:
            self._look(self._replay.micros + TOLERANCES.grace)
            self._judge()

    def _look(self, now: int) -> None:
        terminal, drawn = self._terminal, self._replay.drawn_micros
        size = terminal.columns, terminal.rows
        if self._screens and (
            now - self._left_at > TOLERANCES.round_trip or not terminal.alternate
        ):
            self._judge()
        is_at_rest = (
            terminal.alternate and now - drawn >= TOLERANCES.at_rest and drawn > self._resized_at
        )
        if is_at_rest and not self._screens:
            self._ledger.close()
            self._size, self._left_at, self._seq = size, now, self._replay.drawn_seq
            self._copies = [
                self._ledger.copy_at(self._ledger.screen_top + y) for y in range(size[1])
            ]
        elif size[0] < self._size[0] or size[1] != self._size[1]:
            self._judge()  # less room may have made it scroll, or fold something
        if is_at_rest and size == self._size:
            self._screens.append([row.text for row in terminal.screen])

    def _judge(self) -> None:
        (before, *redrawn), self._screens = self._screens or [[]], []
        if not redrawn:
            return
        twice = redrawn if len(redrawn) > 1 else redrawn * 2
        for found in compare_with_the_redraw(before, twice, self._terminal.text_width).mismatches:
            copies = list(dict.fromkeys(filter(None, (self._copies[y] for y in found.rows))))
            if len(redrawn) > 1 or "border" in found.explanation:
                cause = Cause(self._seq, 0, "", self._left_at)
                text = found.explanation.replace(
                    "made one column wider and back", "resized and put back"
                )
                self._faults.add_confirmed(
                    Fault(GARBLED, found.kind, "error", cause, copies, text, self._seq)
                )
