"""Cuts a replay into paints, and tells its listeners of each."""

from collections.abc import Callable, Iterator

from ...store.events import Event, Mark, OptionsChanged, Output, ProcessEnded, Reset, Resize
from ..identity import numbers_in
from ..replay import LONG_PAUSE, Cause, Follower, Replay
from ..terminal import Change, Row, Span
from .alignment import align
from .records import Copy, Paint, Position, Reflow, keys_of
from .sheet import Sheet

_READ_SIZE = 1024  # a PTY cuts a long write at a multiple of this, or one byte short of it
_BETWEEN_READS = 10_000  # the reads of one paint follow each other more closely
_EVENTS_KEPT = 64
_DISCARDS = ("scroll", "delete", "push")


class Ledger(Follower):
    def __init__(self, replay: Replay, thorough: bool = False, links: bool = True) -> None:
        """Unless it is `thorough`, it saves time in two ways.

        A resize leaves the copies above the screen with their old rows; a thorough one leaves only
        those far up, for `catch_up`. And if the same paint comes again, with only its numbers or its
        spinner changed, listeners do not hear of it.

        Without `links` no copy gets a successor, which saves a quarter of the time.
        """
        self.thorough, self._links = thorough, links
        self._last_shape: object = None
        self._last_drawn: list[Copy] = []
        self._before_the_routine: dict[Copy, str] = {}  # the texts of the copies that it edits
        self._replay, self._terminal = replay, replay.terminal
        self._normal, self._alternate = Sheet(self._terminal, False), Sheet(self._terminal, True)
        self._sheet = self._normal
        self.on_paint: list[Callable[[Paint], None]] = []
        self.on_edit: list[Callable[[Copy], None]] = []  # by a paint that they do not hear of
        self.on_reflow: list[Callable[[Reflow], None]] = []
        self.repaints = 0  # the paints so far that removed something
        self.numbering = 0  # goes up whenever history is changed other than at its end
        self._paints = 0
        self._keys = b""
        self._repainted_for_the_keys = False
        self._switching = False
        self._open()

    @property
    def screen_top(self) -> int:
        return self._sheet.screen_top

    @property
    def oldest_row(self) -> int:
        return self.screen_top - self._terminal.history_rows

    @property
    def cursor(self) -> Position:
        return self._sheet.cursor

    def adopt(self, history: bool = True) -> None:
        """Forget all, and begin with the lines that stand in the terminal, as after a checkpoint."""
        self._normal, self._alternate = Sheet(self._terminal, False), Sheet(self._terminal, True)
        self._normal.adopt(history)
        self._alternate.adopt(history)
        self._last_shape, self._keys, self._switching = None, b"", False
        self._sheet = self._alternate if self._terminal.alternate else self._normal
        self._open()

    def catch_up(self, copy: Copy) -> None:
        """Give a copy far up in history its present rows. Its number is rough until `upwards` meets it."""
        self._normal.catch_up(copy)

    def copy_at(self, row: int) -> Copy | None:
        """The copy on a row of the screen."""
        return self._sheet.copy_at(row)

    def copy_on(self, row: Row) -> Copy | None:
        return self._sheet.copy_on(row)

    def upwards(self, below: int | None = None) -> Iterator[Copy]:
        """The standing copies that begin above a row, nearest first. By default, all of them."""
        return self._sheet.upwards(
            self.screen_top + self._terminal.rows if below is None else below
        )

    def line_ending_with(self, copy: Copy, highest: int) -> tuple[int, str]:
        """The first row and the text of the line that a copy continues, from no higher than a row."""
        return self._sheet.line_ending_with(copy, highest)

    def outlived(self, copy: Copy) -> int:
        """How many repaints have left a copy alone."""
        return self.repaints - copy.repaints_before

    def spans(self, copy: Copy) -> list[Span]:
        """A standing copy's text with its styles, and with the coloured blanks at its end."""
        return [span for row in self._terminal.read(copy.rows, styles=True) for span in row.spans]

    def row_texts(self, copy: Copy) -> list[str]:
        return [row.text for row in self._terminal.read(copy.rows)]

    def before(self, event: Event) -> None:
        payload = event.payload
        pressed = keys_of(payload)
        if isinstance(payload, Resize | Reset | ProcessEnded | OptionsChanged):
            self.close()
        elif (pressed or isinstance(payload, Mark)) and self._is_between_paints(event.micros):
            self._close_unless_cut_short()
        if pressed:
            self._keys = (self._keys + pressed)[-200:]
            self._repainted_for_the_keys = False

    def after(self, event: Event) -> None:
        if self._switching:
            self._follow_the_switch()
        if isinstance(event.payload, Output):
            self._note_output()
            cursor = self._sheet.cursor
            self._at_its_last_event, self._highest = (cursor, self._paint.top), cursor.row
        elif isinstance(event.payload, Resize | Reset):
            self._rearrange(event)
        elif isinstance(event.payload, OptionsChanged) and event.payload.scrollback is not None:
            self._rearrange(event)  # history is cut to the new limit, and numbered anew

    def frame(self) -> None:
        if self._switching:
            self._follow_the_switch()
        if self._replay.output and self._replay.output.seq == self._replay.seq:
            self._note_output()  # synchronized output may end in the middle of an event
        paint = self._paint
        if (
            paint.synchronized and not self._terminal.synchronized and self._sheet.has_printed()
        ) or (paint.events and self._replay.drawn_micros - paint.began > LONG_PAUSE):
            self.close()
        else:
            self._close_unless_cut_short()

    def passed_over(self) -> None:
        for copy in self._last_drawn:
            copy.redrawn += 1

    def paused(self) -> None:
        self.close()

    def finish(self) -> None:
        self.close()

    def climbed(self, y: int, short_by: int) -> None:
        paint, row = self._paint, self._sheet.screen_top + y
        if row < self._highest:
            self._highest = row
        if self._highest < paint.top:
            paint.top = self._highest
        paint.climbs += 1
        paint.stopped_by += short_by

    def changing(self, change: Change, first: int, end: int) -> None:
        if self._switching:
            self._follow_the_switch()
        sheet = self._sheet
        buffer = sheet.buffer
        rows = buffer.screen[first:end]
        if change == "switch" or (change == "reset" and sheet is self._alternate):
            self._note_output()
            self.close()
            self._switching = True
            if change == "switch":
                return
            sheet = self._sheet = self._normal
            rows = sheet.buffer.screen
            self._open()
        if self._begins_another(change, rows):
            self._begin_another(first)
        paint = self._paint
        paint.synchronized |= self._terminal.synchronized
        held = [row for row in rows if sheet.holds_a_copy(row) and row not in sheet.touched]
        if held or paint.cause is None or change in ("wipe", "reset"):
            cause = self._replay.cause()
            paint.cause = paint.cause or cause
            sheet.touched.update(dict.fromkeys(held, (change, cause)))
            if change in ("wipe", "reset"):
                self._wipe(cause)
        if change == "push":
            paint.scrolled_back |= buffer.y == 0 and end >= buffer.rows - 1
        elif change != "wipe" and change != "scroll":
            paint.top = min(paint.top, sheet.screen_top + first if change != "reset" else paint.top)
        paint.cleared |= change in ("clear", "reset")

    def close(self) -> None:
        """End the open paint now."""
        if self._paint.events:
            self._close_at(self._sheet.cursor)

    def _is_routine(self, cursor: Position) -> bool:
        """Whether the open paint is one more frame of a spinner. If so, it has been entered."""
        paint, sheet = self._paint, self._sheet
        eventful = (
            self._keys or paint.cleared or paint.wiped or paint.stopped_by or paint.scrolled_back
        )
        shape = (list(sheet.touched), cursor, paint.cursor_before, paint.top, paint.climbs)
        is_alike = shape == self._last_shape and not (eventful or self.thorough)
        edits = sheet.edits_in_place() if is_alike else None
        self._last_shape = shape
        if edits is None:
            return False
        self.repaints += 1
        self._last_drawn = [copy for copy, _ in edits]
        for copy, text in edits:
            self._before_the_routine.setdefault(copy, copy.text)
            copy.text, copy.paint, copy.repaints_before = text, paint.number, self.repaints
            copy.redrawn += 1
            for listener in self.on_edit:
                listener(copy)
        sheet.accept_the_edits()
        return True

    def _close_at(self, cursor: Position) -> None:
        if self._is_routine(cursor):
            self._open_again(cursor)
            return
        while self._before_the_routine:
            copy, text = self._before_the_routine.popitem()
            copy.varying |= _changed_numbers(text, copy.text)
        paint, sheet = self._paint, self._sheet
        sheet.take(paint, self.repaints)
        paint.cursor, self._last_drawn = cursor, paint.printed
        if paint.cleared:
            paint.top = min(paint.top, paint.screen_top)
        if paint.printed:
            paint.top = min(paint.top, paint.printed[0].row)
        if paint.removed and self._links:
            self._link(paint)
        paint.keys = self._keys
        # A paint that is interrupted leaves the keys to the next, but they exempt no endless series.
        whole = bool(paint.cleared and paint.printed)
        ended = not paint.interrupted or (whole and self._repainted_for_the_keys)
        self._repainted_for_the_keys |= whole
        if (paint.removed or paint.printed) and ended:
            self._keys = b""
        for listener in self.on_paint:
            listener(paint)
        if any(copy.ended_by for copy in paint.removed):
            self.repaints += 1
            for copy in paint.printed:
                copy.repaints_before = self.repaints
        self._open()

    def _is_between_paints(self, now: int) -> bool:
        """A fast typist leaves less than a frame's gap between two paints."""
        quiet = (
            now - self._replay.drawn_micros >= _BETWEEN_READS and not self._terminal.synchronized
        )
        return quiet or not self._replay.mid_frame

    def _open(self) -> None:
        sheet = self._sheet
        self._paints += 1
        cursor = sheet.cursor
        alternate = sheet is self._alternate
        self._paint = Paint(self._paints, alternate, sheet.screen_top, cursor, cursor.row, b"")
        self._at_its_last_event = (cursor, cursor.row)  # the cursor and the top then
        self._highest = cursor.row  # in the event that is being applied

    def _open_again(self, cursor: Position) -> None:
        """As `_open`, at a third of the cost, after a paint that no listener has seen."""
        paint = self._paint
        self._paints = paint.number = self._paints + 1
        paint.events.clear()
        paint.cursor_before, paint.top, paint.climbs = cursor, cursor.row, 0
        paint.cause, paint.synchronized, paint.interrupted = None, False, False
        self._at_its_last_event, self._highest = (cursor, cursor.row), cursor.row

    def _note_output(self) -> None:
        paint, event = self._paint, self._replay.output
        if event and not (paint.events and paint.events[-1] is event):
            if not paint.events:
                paint.began = event.micros
            paint.events.append(event)
            del paint.events[1:-_EVENTS_KEPT]
        paint.synchronized |= self._terminal.synchronized

    def _close_unless_cut_short(self) -> None:
        """A paint that has only erased so far, or whose last read was full, has more to come."""
        events, sheet = self._paint.events, self._sheet
        if events and sheet.touched and isinstance(last := events[-1].payload, Output):
            full = len(last.data) >= _READ_SIZE - 1 and (len(last.data) + 1) % _READ_SIZE < 2
            if full or not sheet.has_printed():
                return
        self.close()

    def _begins_another(self, change: Change, rows: list[Row]) -> bool:
        """With no gap to end a paint, taking away what was only just printed shows that it has."""
        sheet, paint = self._sheet, self._paint
        if change in ("wipe", "reset", "clear"):
            return sheet.screen_top != paint.screen_top or (
                change != "wipe" and sheet.has_printed()
            )
        if not any(map(sheet.is_fresh, rows)):
            return False
        if change in _DISCARDS:
            return True
        if self._terminal.synchronized:
            return False
        # What is left of a row is erased or overwritten further right, by the paint that began it.
        whole_row = sheet.buffer.x == 0 or self._replay.cause().piece == "\x1b[2K"
        was_there = rows[0] in sheet.touched and sheet.touched[rows[0]][1].seq == self._replay.seq
        return whole_row and not (change == "overwrite" and was_there)

    def _begin_another(self, y: int) -> None:
        """The moves up that led here belong to the new paint."""
        old, sheet, highest = self._paint, self._sheet, self._highest
        stopped_by, old.stopped_by = old.stopped_by, 0
        if old.events and self._replay.micros - old.events[-1].micros >= _BETWEEN_READS:
            resting, old.top = self._at_its_last_event
        else:
            self._note_output()
            fresh = (n for n, row in enumerate(sheet.buffer.screen) if sheet.is_fresh(row))
            resting = Position(sheet.screen_top + max(sheet.buffer.y, *fresh, y), 0)
            highest, old.interrupted = sheet.screen_top + y, True
        self._close_at(resting)
        new = self._paint
        new.cursor_before, new.stopped_by, new.climbs = (
            resting,
            stopped_by,
            int(highest < resting.row),
        )
        new.top = min(new.top, highest)

    def _wipe(self, cause: Cause) -> None:
        self._sheet.wipe(cause)
        self._paint.wiped = self._paint.wiped or cause
        self.numbering += 1

    def _link(self, paint: Paint) -> None:
        paint.successors, paint.reprinted = align(paint.removed, paint.printed)
        counts = 0 if paint.cleared or paint.wiped else 1
        for old, new in paint.successors.items():
            new.born = old.born
            if old.ended_by is None:  # text was only added to it
                new.redrawn, new.varying, new.appended = old.redrawn, old.varying, old.appended
                continue
            new.redrawn, new.varying = old.redrawn + counts, old.varying
            if old.text != new.text:
                new.varying |= _changed_numbers(old.text, new.text)
        if len(paint.removed) == len(paint.printed):  # a status may change all of its words
            for old, new in zip(paint.removed, paint.printed, strict=True):
                recent = old.key and (old.redrawn or not self.outlived(old))
                if (
                    recent
                    and old.row == new.row
                    and new not in paint.reprinted
                    and old not in paint.successors
                ):
                    new.redrawn = old.redrawn + counts

    def _follow_the_switch(self) -> None:
        self._switching = False
        gone = self._alternate.clear()
        self._sheet = self._alternate if self._terminal.alternate else self._normal
        if not self._paint.cause:
            self._open()
        if gone and self._replay.output:
            for listener in self.on_reflow:
                listener(Reflow(self._replay.output, gone))

    def _rearrange(self, event: Event) -> None:
        cursor_row = self._paint.cursor_before.row
        if isinstance(event.payload, Reset):
            destroyed = self._normal.clear() + self._alternate.clear()
            self._sheet = self._normal
        else:
            destroyed = self._normal.reflow(self.thorough) + self._alternate.reflow()
        self.numbering += 1
        self._last_shape = None  # listeners must hear the paint that answers it
        self._open()
        for listener in self.on_reflow:
            listener(Reflow(event, destroyed, cursor_row))


def _changed_numbers(old: str, new: str) -> set[int]:
    pairs = enumerate(zip(numbers_in(old), numbers_in(new), strict=False))
    return {place for place, (one, other) in pairs if one != other}
