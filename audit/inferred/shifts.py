"""The mechanisms by which a live region comes again as it was, but one row off. No text is at stake."""

from ...base.wording import counted
from .repaints import Repaint, Shown
from .standing import Standing


def took_a_blank_row(repaint: Repaint) -> Shown | None:
    return _shifted(repaint, -1, "high, and took a blank row or a border of the transcript")


def left_a_blank_row(repaint: Repaint) -> Shown | None:
    return _shifted(repaint, 1, "low, and left a blank row behind")


def _shifted(repaint: Repaint, by: int, what: str) -> Shown | None:
    paint, restored, up = repaint.paint, repaint.restored, repaint.went_up
    if not (restored and paint.cause) or paint.cleared or repaint.head:
        return None
    first, last = paint.successors[restored[0]], paint.successors[restored[-1]]
    if first is not paint.printed[0] or {
        first.row - restored[0].row,
        last.row - restored[-1].row,
    } != {by}:
        return None
    if repaint.erased[0] is restored[0]:
        is_off = repaint.habits.redraws_all and first.row - paint.top == repaint.habits.margin
    else:
        is_off = (
            repaint.standing(repaint.erased[0]) is Standing.FINISHED and b"\r" not in paint.keys
        )
    text = (
        f"The repaint was drawn 1 row too {what}. "
        f"It went up {counted(up, 'row')}, and needed to go up {up + by}."
    )
    return Shown([first], paint.cause, text, is_doubtful=True) if is_off else None
