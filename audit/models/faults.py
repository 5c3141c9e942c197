"""The faults that are found in rows. Each waits a moment, since the next paint may make it good."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field

from ...base.wording import counted
from ...projection.identity import words_of
from ...projection.ledger.alignment import SHORTEST_PART
from ...projection.ledger.records import Copy, Paint, Reflow
from ...projection.replay import Cause, Follower
from ...projection.sequences import spell
from ...store.events import Event, Mark, Reset
from ..rule import Context
from ..tolerances import TOLERANCES
from ..verdict import Occurrence, Party, Place, Severity

LOST, WIPED, GARBLED = "rows-lost", "history-wiped", "rows-garbled"
DUPLICATED, LEFT_BEHIND, OUT_OF_ORDER = "rows-duplicated", "rows-left-behind", "rows-out-of-order"
# These two kinds are about no line's text.
LOST_ITS_PLACE, BLANK_ROW = _OF_A_PLACE = "lost-its-place", "blank-row"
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
    unless: Callable[[], bool] = field(default=lambda: False)  # asked when the wait is over
    stale: list[Copy] = field(default_factory=list[Copy])  # all that was left, marker line or not
    again: list[Copy] = field(default_factory=list[Copy])  # the new copies of those
    places: dict[Copy, Place] = field(default_factory=dict[Copy, Place])  # when it struck
    gone_at: tuple[int, int] | None = None  # as in `Occurrence`

    @property
    def told(self) -> str:
        return self.explanation.replace("{lines}", counted(len(self.copies), "line"))

    def occurrence(self) -> Occurrence:
        lines = [self.places[c] for c in self.stale or self.copies if c in self.places]
        if self.copies and not lines:  # the review has followed them to their successors
            lines = [place for copy, place in self.places.items() if copy not in self.again]
        again = [self.places[copy] for copy in self.again]
        seq, offset, piece, _ = self.cause
        sequence = spell(piece) if piece else self.kind
        return Occurrence(
            seq,
            self.shown_seq,
            sorted(lines),
            sorted(again),
            self.gone_at,
            offset,
            sequence,
            self.told,
        )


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
        self._replay, self._ledger = context.replay, context.ledger
        self.waiting: list[Fault] = []
        self.confirmed: list[Fault] = []
        self.on_fault: list[Callable[[Fault], None]] = []  # as it strikes; it may yet be withdrawn
        self.came_back: set[str] = set()  # the texts of lost lines that were printed again later
        self._lost: deque[Copy] = deque(maxlen=TOLERANCES.lines_searched)
        self._paint_began: Cause | None = None
        context.ledger.on_paint.append(self._note_paint)

    def add_confirmed(self, fault: Fault) -> None:
        self._note(fault)
        self.confirmed.append(fault)

    def add(self, fault: Fault) -> None:
        """What follows from a cursor that has lost its place is blamed on the move that lost it."""
        self._note(fault)
        if self.waiting and self.waiting[-1].kind == LOST_ITS_PLACE != fault.kind:
            fault.cause = self.waiting[-1].cause
        self.waiting.append(fault)

    def strike_off(self, printed: list[Copy]) -> None:
        """What is printed again was not lost, however late that is."""
        losses = [fault for fault in self.waiting if fault.rule in (LOST, WIPED)]
        if not (printed and (losses or self._lost)):
            return
        text, keys = "".join(copy.key for copy in printed), {copy.key for copy in printed}
        for fault in losses:
            fault.copies = [copy for copy in fault.copies if copy.key not in text]
        for copy in self._lost:
            if copy.key in keys or (len(copy.key) >= SHORTEST_PART and copy.key in text):
                self.came_back.add(copy.text)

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

    def _note_paint(self, paint: Paint) -> None:
        self._paint_began = paint.cause
        for fault in self.waiting if paint.cleared else ():  # a full repaint may keep both copies
            old, new = (
                {paint.successors.get(c) for c in each} for each in (fault.copies, fault.again)
            )
            if new and None not in new and old.isdisjoint(new):
                fault.copies = [paint.successors.get(copy, copy) for copy in fault.copies]

    def _note(self, fault: Fault) -> None:
        for copy in (*fault.copies, *fault.stale, *fault.again):
            fault.places[copy] = Place(copy.row, copy.height, copy.text)
        if self._paint_began and any(copy.cause for copy in fault.copies):
            fault.gone_at = self._paint_began[:2]
        for listener in self.on_fault:
            listener(fault)

    def _confirm(self, is_due: Callable[[Fault], bool]) -> None:
        due = list(filter(is_due, self.waiting))
        self.waiting = [fault for fault in self.waiting if not is_due(fault)]
        for fault in due:
            still_wrong = self._still_wrong(fault)
            # What follows a line that was drawn beside its place is one row off, though the line has gone.
            if fault.kind == "beside" and not still_wrong:
                fault.severity = "warning"
            else:
                fault.copies = still_wrong
        due = [fault for fault in due if fault.copies and not fault.unless()]
        for fault in due:
            if not self._is_told_by_another(fault, [*self.confirmed[-1:], *due, *self.waiting]):
                self.confirmed.append(fault)
                self._lost += fault.copies if fault.rule in (LOST, WIPED) else ()

    def _still_wrong(self, fault: Fault) -> list[Copy]:
        if fault.rule in (LOST, WIPED) or fault.kind in _OF_A_PLACE:
            return fault.copies
        if fault.kind == "tail":  # the row may have been redrawn, and still end in the same rest
            (then,) = fault.copies
            now = then if then.stands else self._ledger.copy_at(then.row)
            return [now] if now and now.text.endswith(then.text[-SHORTEST_PART:]) else []
        return [copy for copy in fault.copies if copy.stands]

    def _is_told_by_another(self, fault: Fault, others: list[Fault]) -> bool:
        """That the cursor is one row off goes without saying beside the line that this has cost."""
        return fault.kind in _OF_A_PLACE and any(
            other.kind not in _OF_A_PLACE
            and abs(fault.cause.micros - other.cause.micros) <= TOLERANCES.grace
            for other in others
        )
