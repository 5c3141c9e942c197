"""The rules on repaints of the whole screen that nothing asked for."""

from ...base.wording import counted
from ...projection.ledger.records import Paint, Reflow
from ...projection.replay import Cause
from ...projection.sequences import spell
from ..evidence import Evidence
from ..inferred.repaints import Painter, Repaint
from ..models.faults import Faults
from ..rule import Context, Rule
from ..tolerances import TOLERANCES
from ..verdict import Judgement


class Flicker(Rule):
    """The whole screen is cleared and painted again three times within a second (a warning).

    Outside synchronized output the terminal may show the empty screen in between. A repaint that answers
    a key or a resize is not counted, so paging is no flicker.
    """

    name = "flicker"
    advice = (
        "Write only the rows that changed, or put each repaint between CSI ?2026 h and CSI ?2026 l."
    )

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._recent: list[Cause] = []
        self._resized_at: int | None = None
        self.ledger.on_paint.append(self._note)
        self.ledger.on_reflow.append(self._note_reflow)

    def judge(self, seen: Evidence) -> Judgement:
        if not seen.has_text:
            return Judgement.not_applicable("the terminal holds no text")
        return Judgement.passed("none since the state before")

    def _note_reflow(self, reflow: Reflow) -> None:
        self._resized_at = reflow.event.micros

    def _note(self, paint: Paint) -> None:
        cause = paint.cause
        if not (cause and paint.cleared and paint.successors) or paint.synchronized or paint.keys:
            return
        if (
            self._resized_at is not None
            and cause.micros - self._resized_at <= TOLERANCES.answer_to_a_resize
        ):
            return
        recent = [c for c in self._recent if 0 < cause.micros - c.micros <= TOLERANCES.grace]
        self._recent = [*recent, cause]
        if len(self._recent) < TOLERANCES.a_series:
            return
        if self.findings:
            self.repeat(self.findings[0])
            return
        first = self._recent[0]
        explanation = (
            f"The whole screen is erased with {spell(first.piece)} and painted again, {len(self._recent)} "
            f"times in {(cause.micros - first.micros) // 1000} ms, outside synchronized output."
        )
        lines = [copy.text for copy in paint.printed[:3]]
        self.report(
            "full-repaints", first, explanation, lines, "warning", repeats=len(self._recent)
        )


class ScrollJump(Rule):
    """History is erased and printed again, with no resize and no request (a warning).

    Nothing is lost, but a reader who had scrolled back is thrown to the top or the bottom.
    """

    name = "scroll-jump"
    advice = (
        "Leave a line alone once it has scrolled off the screen. Show what still changes below it."
    )

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._answered: Reflow | None = None
        self._faults = context.shared(Faults)
        self._losing_until = -1  # wipes until then belong to one that lost lines, which is graver
        context.shared(Painter).on_repaint.append(self._note)

    def judge(self, seen: Evidence) -> Judgement:
        if not seen.state.view.history_rows:
            return Judgement.not_applicable("there is no history")
        return Judgement.passed("none since the state before")

    def _note(self, repaint: Repaint) -> None:
        paint = repaint.paint
        if not paint.wiped:
            return
        # A program may wait for a drag to end, so its first wipe after a resize is the answer to it.
        is_an_answer, self._answered = (
            repaint.last_resize is not self._answered,
            repaint.last_resize,
        )
        if is_an_answer or repaint.resize or repaint.excuse or repaint.answers_a_control_key:
            return
        lost = any(fault.cause == paint.wiped for fault in self._faults.waiting)
        if lost or paint.wiped.micros <= self._losing_until:
            self._losing_until = paint.wiped.micros + TOLERANCES.grace
            return
        again = sum(copy.ended_by == "wipe" for copy in repaint.restored)
        if not again:
            return
        if self.findings:
            self.repeat(self.findings[0])
        else:
            explanation = (
                f"{spell(paint.wiped.piece)} erased history, and the program printed "
                f"{counted(again, 'line')} of it again, with no resize and no request."
            )
            self.report("reprinted", paint.wiped, explanation, [], "warning", paint.last_seq)
