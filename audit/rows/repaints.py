"""Cuts a run into repaints, and says what each removed from the normal buffer and printed into it.

A repaint opens with a frame's first removal, or with a resize. It takes in all that is printed
until the next one opens, so an erase and a reprint that comes frames later are judged together.
Rows are followed by identity, so scrolling changes nothing.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from ...projection.identity import key_of
from ...projection.replay import Cause, Follower, Replay
from ...projection.terminal import Change, Row, join_wraps
from ...store.events import Event, Input, Mark, Output, ProcessEnded, ProcessStarted, Reset, Resize
from .intent import Intent
from .lines import Line, Passage, to_lines
from .markers import Markers

_LONGEST_PAUSE = 1_000_000  # what is printed after a longer one is no part of the repaint
_RESIZE_PROVOKES_FOR = 3_000_000
_SECOND_REPAINT_WITHIN = 500_000  # some programs redraw the composer first, and then the rest
APPLICATION_CURSOR, APPLICATION_KEYPAD = 1, 66
_LOOK_BACK_ROWS = 5000
CLEARED, PAGING = "the user asked to clear the screen", "a pager or an editor turned its page"


@dataclass(frozen=True, slots=True)
class Repaint:
    cause: Cause | None  # its first removal; after a resize with none, the first output
    resize: Event | None  # the resize that provoked it
    widened: bool
    began: int
    last_seq: int
    removed: Passage  # top to bottom, wiped history first
    printed: Passage
    above: Callable[[], Iterator[Line]]  # what stayed above the printed lines, nearest first
    from_top: bool  # it began at the top of the screen
    scrolled_back: bool  # it moved the whole screen down, as a pager going backwards does
    had_history: bool
    split_a_wrap: bool  # it removed a soft-wrapped row
    asked: bool  # the user cleared the screen
    after_key: bool
    after_enter: bool
    full_screen: (
        bool  # an editor or a pager answers a key or a resize, without the alternate screen
    )


class Tracer(Follower):
    def __init__(self, replay: Replay, markers: Markers) -> None:
        self._replay, self._markers = replay, markers
        self._machine = replay.terminal.machine
        self.intent = Intent()
        self.lines_are_awaited = False
        self.on_repaint: list[Callable[[Repaint], None]] = []
        self.on_discard: list[Callable[[list[Line], Event | None], None]] = []
        self._resize: Event | None = None
        self._widened = self._resize_answered = False
        self.skipped: Counter[str] = Counter()  # the repaints that were not judged, by the reason
        self._last_excused: Repaint | None = None
        self._keypad_since: int | None = None  # the row at which the keypad mode was set
        self._printed_with_keypad = False
        self._row_before = 0
        self._size = (0, 0)
        self._texts: dict[str, str] = {}
        self._open()

    def buffer_lines(self, rows: int = _LOOK_BACK_ROWS) -> list[str]:
        """The end of the normal buffer as it is now."""
        tail, glyphs = self._tail(rows), self._machine.glyphs
        if any(row.wrapped for row in tail):
            return join_wraps(self._replay.terminal.read(tail))
        return glyphs.to_lines([row.cells for row in tail])  # the same, in a fifth of the time

    def excuse(self, repaint: Repaint) -> bool:
        """Whether a repaint is not to be judged. Each is counted once."""
        if not (repaint.asked or repaint.full_screen):
            return False
        if repaint is not self._last_excused and repaint.removed.lines:
            self._last_excused = repaint
            self.skipped[CLEARED if repaint.asked else PAGING] += 1
        return True

    def before(self, event: Event) -> None:
        payload = event.payload
        pressed = isinstance(payload, Input) and payload.source != "terminal"
        if isinstance(payload, Resize | Reset) or (
            (pressed or isinstance(payload, Mark | ProcessStarted)) and not self._replay.mid_frame
        ):
            self.close()
        entered = isinstance(payload, Input) and b"\r" in payload.data
        moved_on = pressed and (self._resize_answered or entered)
        if moved_on and self._resize and self._resize.micros + _LONGEST_PAUSE < event.micros:
            self._resize = self._provoked_by = None
        if isinstance(payload, ProcessEnded):
            self.intent.paging = False
        self.intent.note(event)
        self._size = self._machine.normal.columns, self._machine.normal.rows

    def after(self, event: Event) -> None:
        payload = event.payload
        if isinstance(payload, Output):
            self._follow_the_keypad()
            if self.intent.keys_recorded and not self._resize:  # what draws by itself is no pager
                self.intent.paging &= self.intent.just_pressed_a_key(event.micros)
            if self._provoked_by and self._cause is None:
                self._first_output = self._first_output or Cause(event.seq, 0, "", event.micros)
        elif isinstance(payload, Reset):
            self._open()
        elif isinstance(payload, Resize):
            self._after_resize(event)

    def frame(self) -> None:
        if self._replay.micros - (self._cause or self._first_output or _NEVER).micros > (
            2 * _LONGEST_PAUSE
        ):
            self.close()

    def finish(self) -> None:
        self.close()

    def changing(self, change: Change, first: int, end: int) -> None:
        machine = self._machine
        if machine.buffer is not machine.normal and change != "reset":
            return
        if change == "switch":
            return
        rows = machine.normal.screen[first:end]
        touched, before = self._touched, self._before
        if self._is_another_repaint(change, rows):
            self.close()
            touched, before = self._touched, self._before
        cause = None
        if self._frame != self._replay.frames:
            self._begin(cause := self._replay.cause())
        if change in ("clear", "reset") or (first == 0 and change in ("erase", "overwrite")):
            self._from_top = True
        if change in ("clear", "reset") and self._asked:
            self.intent.note_cleared(self._replay.micros)
        if change == "clear" and self._keypad_is_on() and not self._printed_with_keypad:
            self.intent.paging = self._full_screen = True
        self._scrolled_back |= (
            change == "push" and machine.normal.y == 0 and end >= machine.normal.rows - 1
        )
        for row in rows:
            if row not in touched and before.get(row):
                touched[row] = (change, cause := cause or self._replay.cause())
        if change == "scroll" or (change == "delete" and first == 0):
            self._discard(rows, first, change, cause or self._replay.cause())
        elif change in ("wipe", "reset"):
            cause = cause or self._replay.cause()
            history = join_wraps(self._replay.terminal.read(list(machine.normal.history)))
            self._wiped += [line._replace(change="wipe", cause=cause) for line in to_lines(history)]
            self._scrolled = 0

    def close(self) -> None:
        """Judge the open repaint, and start to note what is printed next."""
        if not (self._cause or self._first_output or self.lines_are_awaited):
            self._open()  # plain output: nothing went, and nothing is missed
            return
        buffer = self._machine.normal
        count = min(buffer.scrolled - self._scrolled, len(buffer.history))
        rows = self._tail(count) if count > 0 else buffer.screen
        before, touched = self._before, self._touched
        fresh = [
            y
            for y, row in enumerate(rows)
            if row.cells is not before.get(row, "") or row in touched
        ]
        if fresh or touched or self._wiped:
            repaint = self._describe(rows, fresh, max(count, 0))
            for listener in self.on_repaint:
                listener(repaint)
            resize, repainted = self._resize, self._cause and repaint.printed.lines
            self._resize_answered |= bool(repainted) or self._is_long_after_the_resize()
            if (
                resize
                and repainted
                and self._replay.micros - resize.micros > _SECOND_REPAINT_WITHIN
            ):
                self._resize = None
        self._open()

    def _open(self) -> None:
        buffer = self._machine.normal
        self._before = {row: row.cells for row in buffer.screen}
        self._wrapped = [row for row in buffer.screen if row.wrapped]
        self._scrolled, self._had_history = buffer.scrolled, bool(buffer.history)
        self._touched: dict[Row, tuple[Change, Cause]] = {}
        self._wiped: list[Line] = []
        self._cause: Cause | None = None
        self._first_output: Cause | None = None
        self._frame, self._began = -1, self._replay.micros
        self._from_top = self._asked = self._after_key = self._full_screen = False
        self._scrolled_back = self._after_enter = False
        if self._resize_answered and self._is_long_after_the_resize():
            self._resize = None
        self._provoked_by = self._resize

    def _is_long_after_the_resize(self) -> bool:
        since = self._replay.drawn_micros - self._resize.micros if self._resize else 0
        return since > _RESIZE_PROVOKES_FOR

    def _keypad_is_on(self) -> bool:
        modes = self._machine.modes
        return APPLICATION_CURSOR in modes or APPLICATION_KEYPAD in modes

    def _follow_the_keypad(self) -> None:
        """A pager sets the keypad mode and then fills the screen exactly. Shells only set it."""
        buffer = self._machine.normal
        row = buffer.scrolled + buffer.y
        if not self._keypad_is_on():
            if self._keypad_since is not None:
                self.intent.paging = self._printed_with_keypad = False
            self._keypad_since = None
        elif self._keypad_since is None:
            self._keypad_since = self._row_before
        if self._keypad_since is not None and self._machine.buffer is buffer:
            self._printed_with_keypad |= row != self._keypad_since
            fills = buffer.scrolled == self._keypad_since and buffer.y == buffer.rows - 1
            self.intent.paging |= fills
        self._row_before = row

    def _begin(self, cause: Cause) -> None:
        self._frame, self._cause = self._replay.frames, self._cause or cause
        self._after_key = self.intent.just_pressed_a_key(cause.micros)
        self._asked = self.intent.asked_to_clear(cause.micros)
        self._after_enter = self.intent.just_pressed_enter(cause.micros)
        answers = self._after_key or bool(self._provoked_by) or not self.intent.keys_recorded
        self._full_screen = self.intent.paging and answers

    def _is_another_repaint(self, change: Change, rows: list[Row]) -> bool:
        if self._cause is None:
            return True
        before = self._before
        if self._frame != self._replay.frames:
            # An erase that takes several frames is one repaint, until something is printed.
            return self._replay.micros - self._cause.micros > _LONGEST_PAUSE or any(
                row.cells and row.cells is not before.get(row)
                for row in self._machine.normal.screen
            )
        if change in ("wipe", "reset"):
            return self._machine.normal.scrolled != self._scrolled
        if change == "overwrite" or self._replay.terminal.synchronized:
            return False
        # With no gap to end a frame, erasing what was only just printed shows that one has ended.
        if change == "erase" and (self._machine.normal.x or self._cause.seq == self._replay.seq):
            return self._cause.seq != self._replay.seq and rows[0] not in before
        return any(row.cells and row.cells is not before.get(row) for row in rows)

    def _after_resize(self, event: Event) -> None:
        buffer = self._machine.normal
        if self._size == (buffer.columns, buffer.rows):
            return
        self._widened = buffer.columns > self._size[0]
        old = self._lines(list(self._before), self._before, self._wrapped)
        if any(self._markers.could_learn_from(line.text) for line in old):
            self._markers.learn(line.text for line in old)
        if marked := [line for line in old if self._markers.find(line.text)]:
            reach = sum(map(len, self._before.values())) // buffer.columns + 2 * len(self._before)
            now = set(self._markers.find_all(self.buffer_lines(reach)))
            cause = Cause(event.seq, 0, "", event.micros)
            gone = [line for line in marked if not now.issuperset(self._markers.find(line.text))]
            for listener in self.on_discard:
                listener([line._replace(cause=cause) for line in gone], event)
        self._resize, self._resize_answered = event, False
        self._open()

    def _discard(self, rows: list[Row], first: int, change: Change, cause: Cause) -> None:
        lines = to_lines(join_wraps(self._replay.terminal.read(rows)))
        if any(self._markers.could_learn_from(line.text) for line in lines):
            self._markers.learn(self.buffer_lines(200))
        for row in rows:
            self._touched.pop(row, None)
            self._before[row] = row.cells
        if lines and (self._full_screen or self._asked):
            self.skipped[CLEARED if self._asked else PAGING] += 1
        elif lines:
            for listener in self.on_discard:
                gone = [line._replace(y=first, change=change, cause=cause) for line in lines]
                listener(gone, self._provoked_by)

    def _describe(self, rows: Sequence[Row], fresh: list[int], scrolled: int) -> Repaint:
        before, touched = self._before, self._touched
        changed = [row for row, cells in before.items() if row in touched or row.cells is not cells]
        removed = self._lines(changed, before, self._wrapped)
        printed_rows = [rows[y] for y in fresh]
        now = {row: row.cells for row in rows}
        printed = self._lines(printed_rows, now, [row for row in printed_rows if row.wrapped])
        if touched and not self._markers.given:  # noqa: SIM102
            if any(self._markers.could_learn_from(line.text) for line in removed):
                self._markers.learn(
                    [*self.buffer_lines(200), "", *map(self._text, before.values())]
                )
        if self._cause and (self._from_top or self._wiped):
            shown = [text for cells in before.values() if (text := self._text(cells))]
            self.intent.note_echo(shown[-1:], self._cause.micros)
        if self._cause:
            slashed = (line.text for line in removed if "/" in line.text)
            self.intent.note_echo(slashed, self._cause.micros)
        first_printed = next((y for y in fresh if rows[y].cells), len(rows))
        top = next((row for row, cells in before.items() if key_of(self._text(cells))), None)
        return Repaint(
            cause=self._cause or self._first_output,
            resize=self._provoked_by
            if self._cause or not self._is_long_after_the_resize()
            else None,
            widened=self._widened,
            began=self._began,
            last_seq=self._replay.drawn_seq,
            removed=Passage(self._wiped + removed),
            printed=Passage(printed),
            above=lambda: self._above(len(rows) - first_printed),
            from_top=self._from_top and (top is None or top in touched or not touched),
            scrolled_back=self._scrolled_back,
            had_history=self._had_history,
            split_a_wrap=any(row in touched for row in self._wrapped),
            asked=self._asked
            or bool(self._cause and self.intent.asked_to_clear(self._cause.micros)),
            after_key=self._after_key,
            after_enter=self._after_enter,
            full_screen=self._full_screen and not self._wiped,
        )

    def _lines(self, chosen: list[Row], cells: dict[Row, str], wrapped: list[Row]) -> list[Line]:
        """Chosen rows as lines. `cells` holds all the rows around them, in order."""
        ys = dict(zip(cells, range(len(cells)), strict=True))
        continuing = set(wrapped)
        groups: list[tuple[Row, list[str]]] = []
        last_y = -2
        for row in chosen:
            if not (row in continuing and ys[row] == last_y + 1):
                groups.append((row, []))
            groups[-1][1].append(cells[row])
            last_y = ys[row]
        lines: list[Line] = []
        for row, parts in groups:
            text = self._text("".join(parts))
            if key := key_of(text):
                lines.append(Line(text, key, ys[row], *self._touched.get(row, (None, None))))
        return lines

    def _above(self, skipped: int) -> Iterator[Line]:
        buffer = self._machine.normal
        parts: list[str] = []
        upwards = (row for rows in (buffer.screen, buffer.history) for row in reversed(rows))
        for row in islice(upwards, skipped, None):
            parts.append(row.cells)
            if not row.wrapped:
                yield from to_lines([self._text("".join(reversed(parts)))])
                parts = []

    def _tail(self, history_rows: int) -> list[Row]:
        buffer = self._machine.normal
        return [*islice(reversed(buffer.history), history_rows)][::-1] + buffer.screen

    def _text(self, cells: str) -> str:
        text = self._texts.get(cells)
        if text is None:
            if len(self._texts) > 4096:
                self._texts.clear()
            text = self._texts[cells] = self._machine.glyphs.to_text(cells).rstrip(" ")
        return text


_NEVER = Cause(0, 0, "", 10**18)
