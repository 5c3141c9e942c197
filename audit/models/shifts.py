"""Finds a live region that was drawn again as it was, but one row off.

Drawn too high, it takes the row above. Drawn too low, it leaves its own first row. The shape alone
shows that, whatever is known of the lines, so these are warnings. The graver faults are found first.
"""

from ...base.wording import counted
from ...projection.identity import words_of
from ...projection.ledger.alignment import SHORTEST_PART
from ...projection.ledger.records import Copy, Paint, Reflow
from ..rule import Context
from ..tolerances import TOLERANCES
from .appearance import looks_transient
from .faults import BLANK_ROW, LEFT_BEHIND, LOST, Fault, Faults, still_standing
from .painter import ARROWS, Painter, Repaint


class Shifts:
    def __init__(self, context: Context) -> None:
        self._ledger, self._faults = context.ledger, context.shared(Faults)
        self._margin: int | None = None  # the blank rows at the top of the live region
        context.shared(Painter).on_repaint.append(self._judge)
        context.ledger.on_reflow.append(self._forget)

    def _forget(self, reflow: Reflow) -> None:
        self._margin = None

    def _judge(self, repaint: Repaint) -> None:
        paint = repaint.paint
        if not (repaint.erased and paint.printed) or repaint.excuse or paint.cleared:
            return
        if any(fault.shown_seq == paint.last_seq for fault in self._faults.waiting[-3:]):
            return
        if left := self._its_own_top(repaint):
            self._report(repaint, 1, [left])
        elif repaint.restored:
            self._follow_the_region(repaint)

    def _its_own_top(self, repaint: Repaint) -> Copy | None:
        """The line above a paint, if the paint begins by printing that again.

        A log line may well come twice. But it is never redrawn, and it comes later than the region.
        """
        paint, new = repaint.paint, repaint.paint.printed[0]
        if new in paint.reprinted:
            return None
        above = next(self._ledger.upwards(new.row), None)
        if above is None or above.row + above.height != new.row:
            return None
        if not (above.redrawn or above.born == repaint.erased[0].born):
            return None
        if _was_pushed_down(repaint):  # so its top may be short, or have lost a mark or a hint
            shorter, longer = sorted((above.key, new.key), key=len)
            is_alike = longer.startswith(shorter) or longer[1:] == shorter
            return above if is_alike and len(shorter) >= TOLERANCES.fewest_letters else None
        if len(new.key) < SHORTEST_PART:
            return None
        if repaint.may_follow_an_enter_at(above):  # a question is drawn again with its answer
            starts_alike = above.key[:SHORTEST_PART] == new.key[:SHORTEST_PART]
            is_the_next = above.key != new.key and words_of(above.text) == words_of(new.text)
            is_the_same = starts_alike and not is_the_next and repaint.went_up > 0
        else:
            is_the_same = above.key == new.key and len(paint.printed) == len(paint.reprinted) + 1
        return above if is_the_same else None

    def _follow_the_region(self, repaint: Repaint) -> None:
        paint, restored = repaint.paint, repaint.restored
        first, last = paint.successors[restored[0]], paint.successors[restored[-1]]
        moved, margin = first.row - restored[0].row, first.row - paint.top
        taken = repaint.erased[: repaint.erased.index(restored[0])]
        if first is not paint.printed[0] or last.row - restored[-1].row != moved:
            return
        if moved == 0:
            self._margin = margin
        elif abs(moved) == 1 and not taken:
            if repaint.redraws_all and margin == self._margin:
                self._report(repaint, moved, [])
        elif moved == -1 and self._was_to_stay(taken[0], paint):
            self._report(repaint, moved, taken)

    def _was_to_stay(self, copy: Copy, paint: Paint) -> bool:
        """An arrow moves a selection and takes nothing away, unless the list scrolls on."""
        if b"\r" in paint.keys or looks_transient(copy.text):
            return False
        scrolled_on = any(new not in paint.reprinted for new in paint.printed)
        return bool(self._ledger.outlived(copy)) or (paint.keys in ARROWS and not scrolled_on)

    def _report(self, repaint: Repaint, moved: int, copies: list[Copy]) -> None:
        paint, up = repaint.paint, repaint.went_up
        if copies:
            what = "took {lines} of the transcript" if moved < 0 else "left {lines} behind"
        else:
            what = "took a blank row of the transcript" if moved < 0 else "left a blank row behind"
        text = (
            f"The repaint was drawn 1 row too {'high' if moved < 0 else 'low'}, and {what}. "
            f"It went up {counted(up, 'row')}, and needed to go up {up + moved}."
        )
        rule, cause = LOST if moved < 0 else LEFT_BEHIND, paint.cause
        assert cause, "it has erased something"
        kind = "shifted" if copies else BLANK_ROW
        fault = Fault(rule, kind, "warning", cause, copies, text, paint.last_seq, repaint.resize)
        if copies:
            fault.review = (lambda lost: lost or None) if moved < 0 else still_standing
            fault.again = paint.printed[:1] if moved > 0 else []
        self._faults.add(fault)


def _was_pushed_down(repaint: Repaint) -> bool:
    """Several lines were erased, and all came again one row lower, under one new line."""
    paint, erased = repaint.paint, repaint.erased
    moved = [(old.row + 1, paint.successors.get(old)) for old in erased]
    return len(erased) > 1 and moved == [(new.row, new) for new in paint.printed[1:]]
