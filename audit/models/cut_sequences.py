"""Finds a stream that begins in the middle of a control sequence, as a host's replay buffer may.

Text can read like the tail of one. So the stream must begin where the log did not see it start, and
the line must go on to turn off a style that nothing has turned on.
"""

import re

from ...projection.replay import Follower
from ...store.events import Event, ProcessStarted, Reset
from ..rule import Context
from .faults import GARBLED, Fault, Faults, still_standing
from .painter import Painter, Repaint

_CUT = re.compile(rb"(\[?\d*(?:;\d+)+m|\[\d+m)[^\x1b\r\n]+\x1b\[(?:0*|2[2-9]|[34]9)m")


class CutSequences(Follower):
    def __init__(self, context: Context) -> None:
        self._faults = context.shared(Faults)
        self._may_be_cut = True  # no output has come since the terminal was new
        context.shared(Painter).on_repaint.append(self._judge)

    def after(self, event: Event) -> None:
        if isinstance(event.payload, ProcessStarted | Reset):
            self._may_be_cut = isinstance(event.payload, Reset)

    def _judge(self, repaint: Repaint) -> None:
        paint, may_be_cut, self._may_be_cut = repaint.paint, self._may_be_cut, False
        if may_be_cut and paint.printed and (cut := _CUT.match(paint.data)):
            tail = cut[1].decode()
            text = f'"{tail}" is the tail of a control sequence, whose start was cut off.'
            cause, line = paint.find(tail), paint.printed[:1]
            fault = Fault(GARBLED, "cut-sequence", "error", cause, line, text, paint.last_seq)
            fault.party, fault.review = "unknown", still_standing
            self._faults.add(fault)
