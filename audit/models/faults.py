"""The faults that are found in rows. Each waits a moment, since the next paint may make it good."""

from collections.abc import Callable
from dataclasses import dataclass, field

from ...projection.identity import words_of
from ...projection.ledger.records import Copy, Paint, Reflow
from ...projection.replay import Cause, Follower
from ...store.events import Event, Mark, Reset
from ..rule import Context
from ..tolerances import TOLERANCES
from ..verdict import Occurrence, Party, Place, Severity

LOST, WIPED, GARBLED = "rows-lost", "history-wiped", "rows-garbled"
DUPLICATED, LEFT_BEHIND, OUT_OF_ORDER = "rows-duplicated", "rows-left-behind", "rows-out-of-order"
LOST_ITS_PLACE, BLANK_ROW = "lost-its-place", "blank-row"
_WRONG_ERASES = {"erase", "overwrite", "out-of-reach", "short-erase", "shifted"}


@dataclass(slots=True, eq=False)
class Fault:
    rule: str
    kind: str
    severity: Severity
    cause: Cause
    copies: list[Copy]
    explanation: str  # "{lines}" stands for their number
    shown_seq: int
    resize: Reflow | None = None
    party: Party | None = None
    slip: "Fault | None" = None  # that led to this, and is reported if this is withdrawn
    # Given its copies when the wait is over, returns those that still count. None withdraws it.
    review: Callable[[list[Copy]], list[Copy] | None] = field(default=lambda copies: copies)
    stale: list[Copy] = field(default_factory=list[Copy])  # all that was left, marker line or not
    again: list[Copy] = field(default_factory=list[Copy])  # the new copies of those
    places: dict[Copy, Place] = field(default_factory=dict[Copy, Place])  # when it struck
    gone_at: tuple[int, int] | None = None  # as in `Occurrence`

    def occurrence(self) -> Occurrence:
        lines = [self.places[c] for c in self.stale or self.copies if c in self.places]
        if self.copies and not lines:  # the review has followed them to their successors
            lines = [place for copy, place in self.places.items() if copy not in self.again]
        again = [self.places[copy] for copy in self.again]
        return Occurrence(
            self.cause.seq, self.shown_seq, sorted(lines), sorted(again), self.gone_at
        )


def still_standing(copies: list[Copy]) -> list[Copy] | None:
    return [copy for copy in copies if copy.stands] or None


def have_one_cause(last: Fault, fault: Fault) -> bool:
    """A dragged window, or a spinner that wraps, is one cause however often it strikes."""
    if last.kind != fault.kind and not {last.kind, fault.kind} <= _WRONG_ERASES:
        return False
    if fault.cause.micros - last.cause.micros <= TOLERANCES.grace:
        return True
    if fault.resize or fault.rule in (LOST, WIPED):
        return False
    return fault.rule == GARBLED or _first_words(last) == _first_words(fault)


def _first_words(fault: Fault) -> str:
    return words_of(fault.copies[0].text) if fault.copies else ""


class Faults(Follower):
    def __init__(self, context: Context) -> None:
        self._replay = context.replay
        self.waiting: list[Fault] = []
        self.confirmed: list[Fault] = []
        self.on_fault: list[Callable[[Fault], None]] = []  # as it strikes; it may yet be withdrawn
        self._paint_began: Cause | None = None
        context.ledger.on_paint.append(self._note_paint)

    def add_confirmed(self, fault: Fault) -> None:
        self._note(fault)
        self.confirmed.append(fault)

    def add(self, fault: Fault) -> None:
        """What follows from a cursor that has lost its place is blamed on the move that lost it."""
        self._note(fault)
        if fault.kind == LOST_ITS_PLACE:
            for earlier in self.waiting[-3:]:
                if earlier.shown_seq >= fault.cause.seq:
                    earlier.slip = fault
                    return
        for earlier in self.waiting[-3:]:
            if earlier.kind == LOST_ITS_PLACE != fault.kind:
                fault.cause, fault.slip = earlier.cause, earlier
                self.waiting.remove(earlier)
        self._name_alike(fault)
        self.waiting.append(fault)

    def _note_paint(self, paint: Paint) -> None:
        self._paint_began = paint.cause

    def _note(self, fault: Fault) -> None:
        for copy in (*fault.copies, *fault.stale, *fault.again):
            fault.places[copy] = Place(copy.row, copy.height, copy.text)
        if self._paint_began and any(copy.cause for copy in fault.copies):
            fault.gone_at = self._paint_began[:2]
        for listener in self.on_fault:
            listener(fault)

    def _name_alike(self, fault: Fault) -> None:
        """A live region that leaves more of itself with each paint is one fault, of one rule."""
        alike = [each for each in (*self.waiting, fault) if each.kind == fault.kind]
        if {each.rule for each in alike[-2:]} == {LEFT_BEHIND, DUPLICATED}:
            for each in alike:
                each.rule = DUPLICATED

    def recent(self) -> list[Fault]:
        return self.confirmed[-20:] + self.waiting[-20:]

    def before(self, event: Event) -> None:
        if isinstance(event.payload, Mark | Reset):
            # A line that is missing at a mark may yet come back, but a stale one is there to be seen.
            due = event.micros - TOLERANCES.grace
            self._confirm(
                lambda fault: fault.cause.micros <= due or fault.rule not in (LOST, WIPED)
            )

    def frame(self) -> None:
        if self.waiting:
            due = self._replay.drawn_micros - TOLERANCES.grace
            self._confirm(lambda fault: fault.cause.micros < due)

    def finish(self) -> None:
        self._confirm(lambda fault: True)

    def _confirm(self, is_due: Callable[[Fault], bool]) -> None:
        waiting, self.waiting = self.waiting, []
        for fault in waiting:
            if not is_due(fault):
                self.waiting.append(fault)
            elif (copies := fault.review(fault.copies)) is not None:
                fault.copies = copies
                self.confirmed.append(fault)
            elif fault.slip:
                self.confirmed.append(fault.slip)
