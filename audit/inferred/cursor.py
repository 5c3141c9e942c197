"""Finds a cursor that has lost its place by one row.

A renderer that moves relative to the cursor goes on one row off from there. This needs no text to be
lost or doubled, so it also sees a renderer that writes only the cells that have changed. There are three
signs, each where the cursor comes to rest after a paint:

- it has left the place by its line where it rested before, and nothing gave it a reason to;
- it went one cell right, as after a typed letter, and yet changed its row;
- it stands where a new prompt ends, but on the row next to that.
"""

import re
from typing import NamedTuple

from ...projection.ledger.records import Copy, Paint, Reflow
from ...projection.replay import Cause
from ..rule import Context

_UP = re.compile(rb"\x1b\[\d*[AF]")
UP_KEYS, DOWN_KEYS = (b"\x1b[A", b"\x1bOA"), (b"\x1b[B", b"\x1bOB")
_PARKS = re.compile(rb"\x1b\[\?2026l\x1b\[\d*[AB]")  # that move may run into the next paint
TO_A_ROW = re.compile(rb"\x1b\[[\d;]*[Hfd]")
_ENDS_ITS_LINE = re.compile(rb"\n\r?(?:\x1b\[[\d;?]*[JKhlm])*\Z")


class _Rest(NamedTuple):
    """Where the cursor stood after a paint."""

    paint: Paint
    line: Copy | None  # that it stood on, or else the nearest above
    rows_below: int
    moved: int | None  # from its last place by its last line, if that is known
    visible: bool
    prompt: Copy | None  # a new line next to its row, which ends where it stands


class Slip(NamedTuple):
    line: Copy
    cause: Cause
    how: str


class Cursor:
    def __init__(self, context: Context) -> None:
        self._ledger = context.ledger
        self._slip: Slip | None = None
        self._terminal, self._keys_recorded = context.replay.terminal, context.keys_recorded
        self._line: Copy | None = None
        self._rows_below = self._row = self._x = self._times = 0
        self._unsure: _Rest | None = None  # the cursor may yet be parked elsewhere
        self._stays_through_keys = False  # arrows move a selection, and not the cursor
        self._since_the_rest()
        context.ledger.on_reflow.append(self._forget)

    def _since_the_rest(self) -> None:
        self._climbing: Paint | None = None  # the last paint that moved up or removed
        self._keys = b""
        self._steady = True  # no Enter
        self._grew = False

    def _forget(self, reflow: Reflow) -> None:
        self._line = self._unsure = None

    def follow(self, paint: Paint) -> Slip | None:
        self._slip = None
        if self._unsure and paint.printed and not _PARKS.search(paint.data):
            self._come_to_rest(self._unsure)
        if self._line and not self._line.stands:
            self._line = paint.successors.get(self._line) or self._in_its_place(self._line, paint)
        if not self._keys.endswith(paint.keys):  # a paint that changes nothing leaves them pending
            self._keys += paint.keys
        self._steady &= b"\r" not in paint.keys
        self._grew |= self._has_grown(paint)
        if paint.climbs or any(paint.keys or copy.ended_by for copy in paint.removed):
            self._climbing = paint
        if not paint.interrupted:
            self._unsure = self._where_the_cursor_is(paint)
            if not paint.synchronized:
                self._come_to_rest(self._unsure)
        return self._slip

    def _in_its_place(self, line: Copy, paint: Paint) -> Copy | None:
        """What was written over a line, if nothing else has moved, come or gone."""
        return paint.printed[0] if paint.removed == [line] and len(paint.printed) == 1 else None

    def _has_grown(self, paint: Paint) -> bool:
        """Whether a new line stands between the cursor and its line.

        Where keys were not recorded, new lines anywhere may be the answer to an Enter.
        """
        line = self._line
        rewrapped = len(paint.reprinted) > len(paint.successors)
        if line is None or line.height > 1 or rewrapped:
            return True
        new = [copy for copy in paint.printed if copy not in paint.reprinted]
        if not self._keys_recorded and len(new) > 1:
            return True
        return any(line.row < copy.row <= paint.cursor.row for copy in new)

    def _where_the_cursor_is(self, paint: Paint) -> _Rest:
        row, line, visible = paint.cursor.row, self._line, self._terminal.cursor_visible
        moved = row - line.row - self._rows_below if line else None
        if moved != 0:
            line = next(self._ledger.upwards(row + 1), None)
        prompt = self._prompt_beside_the_cursor(paint) if visible and self._climbing else None
        return _Rest(paint, line, row - line.row if line else 0, moved, visible, prompt)

    def _prompt_beside_the_cursor(self, paint: Paint) -> Copy | None:
        row, x = paint.cursor

        def ends_there(copy: Copy) -> bool:
            return x - self._terminal.text_width(copy.text) in (0, 1)

        own = self._ledger.copy_at(row)
        if own and (ends_there(own) or (own in paint.printed and len(own.text) > x)):
            return None
        prompts = [copy for copy in paint.printed if copy.redrawn <= 1]
        if self._line and self._keys in (b"\t", b"\x7f"):
            prompts.append(self._line)
        return next(
            (copy for copy in prompts if abs(copy.row - row) == 1 and ends_there(copy)), None
        )

    def _judge_the_rest(self, rest: _Rest, paint: Paint) -> None:
        if self._line and rest.moved in (1, -1) and self._has_slipped(rest, rest.moved):
            side = "lower" if rest.moved > 0 else "higher"
            how = f"1 row {side} than after the paints before, though its line did not move"
            self._report(paint, self._line, how)
        elif rest.prompt:
            side = "below" if rest.paint.cursor.row > rest.prompt.row else "above"
            self._report(paint, rest.prompt, f"where a line ends, but 1 row {side} it")

    def _come_to_rest(self, rest: _Rest) -> None:
        if self._climbing:
            self._judge_the_rest(rest, self._climbing)
        stayed = rest.moved == 0
        self._stays_through_keys = stayed and (self._stays_through_keys or self._had_a_control_key)
        self._times = self._times + 1 if stayed else 1
        self._line, self._rows_below = rest.line, rest.rows_below
        self._row, self._x = rest.paint.cursor
        self._unsure = None
        self._since_the_rest()

    @property
    def _had_a_control_key(self) -> bool:
        return any(key < 32 or key == 127 for key in self._keys)

    def _has_slipped(self, rest: _Rest, moved: int) -> bool:
        if not self._steady or rest.paint.cursor.row == self._row:
            return False
        if not (self._keys_recorded or rest.paint.printed):
            return False  # it may have followed an arrow
        is_on_an_item = rest.rows_below == 0 and rest.line in rest.paint.reprinted
        if is_on_an_item and not (self._keys_recorded or rest.visible):
            return False  # it may have followed the selection of a menu
        x, keys = rest.paint.cursor.x, self._keys
        if self._had_a_control_key:
            against_the_key = keys in (DOWN_KEYS if moved < 0 else UP_KEYS)
            if not (self._stays_through_keys or against_the_key):
                return False
        elif rest.visible and 0 < x - self._x <= max(len(keys), 1) < self._terminal.columns:
            return True
        stayed_on_its_row = self._rows_below == 0 or not rest.paint.climbs
        has_finished = stayed_on_its_row and _ENDS_ITS_LINE.search(rest.paint.data)
        if self._grew or has_finished:
            return False
        as_before = (x == 0) == (self._x == 0) and (self._times > 1 or x == self._x)
        return as_before or (bool(keys) and self._rows_below > 0)

    def _report(self, paint: Paint, line: Copy, how: str) -> None:
        if TO_A_ROW.search(paint.data):
            return  # a program that names its rows cannot lose its place
        moves = _UP.findall(paint.data)
        self._slip = Slip(line, paint.find(moves[-1].decode() if moves else "", last=True), how)
