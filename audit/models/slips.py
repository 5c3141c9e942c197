"""Finds a paint that was one row off, by where its cursor or its lines came to be.

These need no text to be lost or doubled, so they also see a slip into a blank row, and one by a
renderer that writes only the cells that have changed.
"""

import re
from typing import NamedTuple

from ...projection.ledger import Copy, Paint, Reflow
from ...projection.replay import Cause
from ..rule import Context
from .faults import BLANK_ROW, GARBLED, LEFT_BEHIND, LOST, LOST_ITS_PLACE, Fault, Faults
from .painter import Painter, Repaint

_UP = re.compile(rb"\x1b\[\d*[AF]")


class _Rest(NamedTuple):
    """Where the cursor stood after a paint."""

    paint: Paint
    line: Copy | None  # that it stood on, or else the nearest above
    rows_below: int
    moved: int | None  # from its last place by its last line, if that tells anything


class Slips:
    def __init__(self, context: Context) -> None:
        self._ledger, self._faults = context.ledger, context.shared(Faults)
        self._keys_recorded = context.keys_recorded
        self._line: Copy | None = None
        self._rows_below = self._times = 0
        self._at_the_margin = False
        self._unsure: _Rest | None = None  # the cursor may yet be parked elsewhere
        self._climbing: Paint | None = None  # the last paint since then that moved up or removed
        self._stays_through_keys = False  # arrows move a selection, and not the cursor
        self._had_a_control_key = False
        self._telling = True  # nothing since the last rest gave the cursor a reason to move
        self._margin: int | None = None  # the blank rows at the top of the live region
        context.shared(Painter).on_repaint.append(self._judge)
        context.ledger.on_reflow.append(self._forget)

    def _forget(self, reflow: Reflow) -> None:
        self._line = self._margin = self._unsure = None

    def _judge(self, repaint: Repaint) -> None:
        paint = repaint.paint
        if self._unsure and (paint.removed or paint.printed):
            self._come_to_rest(self._unsure)
        if self._line and not self._line.stands:
            self._line = paint.successors.get(self._line)
        steady = not (repaint.excuse or repaint.resize or paint.cleared or paint.wiped)
        self._telling &= steady and b"\r" not in paint.keys and not self._grew(paint)
        self._had_a_control_key |= repaint.answers_a_control_key
        if paint.climbs or (paint.removed and not self._climbing):
            self._climbing = paint
        if not paint.interrupted:
            self._unsure = self._where_the_cursor_is(paint)
            if not paint.synchronized:
                self._come_to_rest(self._unsure)
        if repaint.erased and paint.printed:
            self._follow_the_margin(repaint, steady)

    def _grew(self, paint: Paint) -> bool:
        """Whether a new line stands between the cursor and its line.

        Where keys were not recorded, a new line anywhere may be the answer to an Enter.
        """
        line = self._line
        if line is None or line.height > 1:
            return True
        new = [copy for copy in paint.printed if copy not in paint.reprinted]
        if not self._keys_recorded and len(new) > 1:
            return True
        return any(line.row < copy.row <= paint.cursor.row for copy in new)

    def _where_the_cursor_is(self, paint: Paint) -> _Rest:
        row, line = paint.cursor.row, self._line
        if line and row - line.row == self._rows_below:
            return _Rest(paint, line, self._rows_below, 0)
        telling = self._telling and (paint.cursor.x == 0) == self._at_the_margin
        moved = row - line.row - self._rows_below if line and telling else None
        line = next(self._ledger.upwards(row + 1), None)
        return _Rest(paint, line, row - line.row if line else 0, moved)

    def _come_to_rest(self, rest: _Rest) -> None:
        has_a_reason = self._had_a_control_key and not self._stays_through_keys
        if (
            rest.moved in (1, -1)
            and self._times > 1
            and self._line
            and self._climbing
            and not has_a_reason
        ):
            self._report_the_cursor(self._climbing, self._line, rest.moved)
        self._stays_through_keys = rest.moved == 0 and (
            self._stays_through_keys or self._had_a_control_key
        )
        self._times = self._times + 1 if rest.moved == 0 else 1
        self._line, self._rows_below, self._at_the_margin = (
            rest.line,
            rest.rows_below,
            rest.paint.cursor.x == 0,
        )
        self._unsure, self._climbing, self._telling, self._had_a_control_key = (
            None,
            None,
            True,
            False,
        )

    def _report_the_cursor(self, paint: Paint, line: Copy, moved: int) -> None:
        text = (
            f"The cursor came to rest 1 row {'lower' if moved > 0 else 'higher'} than after the "
            "paints before, though its line did not move. What follows is drawn one row off."
        )
        cause = _last_move_up(paint)
        self._faults.add(
            Fault(GARBLED, LOST_ITS_PLACE, "warning", cause, [line], text, paint.last_seq)
        )

    def _follow_the_margin(self, repaint: Repaint, steady: bool) -> None:
        """The whole live region was drawn one row off, and only a blank row shows it."""
        paint = repaint.paint
        old, new, last = repaint.erased[0], paint.printed[0], repaint.erased[-1]
        if paint.successors.get(old) is not new:
            return
        margin, moved = new.row - paint.top, new.row - old.row
        if moved == 0:
            self._margin = margin
        whole = last in paint.successors and paint.successors[last].row - last.row == moved
        if steady and repaint.redraws_all and margin == self._margin and abs(moved) == 1 and whole:
            what = "took a blank row of the transcript" if moved < 0 else "left a blank row behind"
            up = repaint.went_up
            text = f"The repaint {what}. It went up {up}, and needed to go up {up + moved}."
            rule, cause = LOST if moved < 0 else LEFT_BEHIND, paint.cause or paint.find("")
            self._faults.add(Fault(rule, BLANK_ROW, "warning", cause, [], text, paint.last_seq))


def _last_move_up(paint: Paint) -> Cause:
    moves = _UP.findall(paint.data)
    return paint.find(moves[-1].decode() if moves else "", last=True)
