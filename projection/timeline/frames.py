"""Decides which frames a timeline keeps, and lists what changed in each."""

from collections.abc import Container

from ...store.events import FRAME_GAP_MICROS, Event, Output, Resize
from ..ledger.ledger import Ledger
from ..replay import LONG_PAUSE, Replay
from ..terminal import Row
from .encoding import Styles
from .history import History
from .lives import Lives
from .tables import Tables

# How much of the room so far may be taken before each of these is left out.
_FOR_ANY_FRAME, _FOR_A_FRAME_WITH_NEW_LINES, _FOR_A_LIFE = 0.7, 0.9, 0.97
_AT_THE_START = 0.3  # of the room; the rest comes with the output
_BETWEEN_READS = 2_000
_LONGEST_FRAME = 100_000  # of output that leaves no gap
_EVENTS_IN_A_PAINT = 32  # the ledger forgets the bytes of a longer one


class TimelineBuilder:
    def __init__(
        self,
        replay: Replay,
        ledger: Ledger,
        styles: Styles,
        exact: Container[int],
        room: int,
        output_size: int,
    ) -> None:
        """The screen after each seq in `exact` is kept whatever it takes. `room` is in bytes."""
        self._replay, self._terminal, self._ledger = replay, replay.terminal, ledger
        self._exact, self._whole_room, self._output_size = exact, room, max(output_size, 1)
        self._tables = Tables(self._terminal, styles)
        self._lives = Lives(replay, ledger, self._tables)
        self._history = History(self._terminal, ledger, self._tables, self._lives)
        self._frames: list[list[int]] = []
        self._layouts: list[list[int]] = []
        self._resizes: list[list[int]] = []
        self._screen: list[int] = []
        self._known: dict[Row, tuple[tuple[str, str, int], int]] = {}
        self._look: object = None  # all of the last frame but its rows
        self._pens: object = None
        self._seq = self._millis = self._scrolled = self._changes = 0  # of the last frame
        self._output_seen = self._unclosed = self._frames_left_out = 0
        self._ended = (0, 0)  # the seq and the time of the last frame, kept or not
        self._kept_through = -1
        self._keep()

    def after(self, event: Event, following: Event | None) -> None:
        replay, payload = self._replay, event.payload
        if isinstance(payload, Output):
            self._output_seen += len(payload.data)
            self._unclosed += 1
        elif isinstance(payload, Resize):
            self._resizes.append([event.seq, event.micros // 1000, *self._size])
        if replay.drawn_seq <= self._kept_through:
            return
        if following is None or event.seq in self._exact or isinstance(payload, Resize):
            self._end_the_frame(must_keep=following is None or event.seq in self._exact)
        elif replay.drawn_seq > self._ended[0] and self._is_complete(following):
            self._end_the_frame(must_keep=False)
        elif self._unclosed >= _EVENTS_IN_A_PAINT:
            self._close_the_paint()

    def leave_out_if_short_of_room(self, frame: Event) -> bool:
        """For a frame in which only a spinner moves. If it is left out, `after` is not called for it."""
        assert isinstance(frame.payload, Output)
        if frame.seq in self._exact or self._tables.size < _FOR_ANY_FRAME * self._room:
            return False
        self._output_seen += len(frame.payload.data)
        self._frames_left_out += 1
        return True

    def data(self) -> dict[str, object]:
        """A frame is the steps in seq and milliseconds from the last, the rows that it scrolled by,
        the cursor, the entries and the rows in history, and then each changed row with its entry.
        A layout is the first frame that has it, the columns, the rows, and its list of history.
        """
        return {
            **self._lives.data(),
            "texts": list(self._tables.texts),
            "entries": list(self._tables.entries),
            "frames": self._frames,
            "layouts": self._layouts,
            "histories": self._history.lists,
            "resizes": self._resizes,
            "left_out": {
                "frames": self._frames_left_out,
                "lives": self._lives.left_out,
                "rows": self._history.left_out,
            },
        }

    @property
    def _size(self) -> tuple[int, int]:
        return self._terminal.columns, self._terminal.rows

    @property
    def _room(self) -> float:
        share = _AT_THE_START + (1 - _AT_THE_START) * self._output_seen / self._output_size
        return share * self._whole_room - self._lives.size

    def _is_complete(self, following: Event) -> bool:
        replay = self._replay
        gap, length = following.micros - replay.drawn_micros, replay.micros - self._ended[1]
        if self._terminal.synchronized:
            return max(gap, length) >= LONG_PAUSE
        is_untimed = following.micros == 0
        has_a_gap = gap >= FRAME_GAP_MICROS or (gap >= _BETWEEN_READS and length >= _LONGEST_FRAME)
        return has_a_gap or is_untimed or length >= LONG_PAUSE or not replay.mid_frame

    def _close_the_paint(self) -> None:
        self._lives.has_room = self._tables.size < _FOR_A_LIFE * self._room
        self._ledger.close()
        self._unclosed = 0

    def _end_the_frame(self, must_keep: bool) -> None:
        self._close_the_paint()
        self._ended = self._replay.drawn_seq, self._replay.drawn_micros
        has_news = self._lives.changes != self._changes or self._size != tuple(
            self._layouts[-1][1:3]
        )
        share = _FOR_A_FRAME_WITH_NEW_LINES if has_news else _FOR_ANY_FRAME
        if must_keep or self._tables.size < share * self._room:
            self._keep(must_keep)
        else:
            self._frames_left_out += 1

    def _keep(self, in_full: bool = True) -> None:
        replay, terminal, history = self._replay, self._terminal, self._history
        buffer = terminal.machine.buffer
        self._kept_through, self._changes = replay.drawn_seq, self._lives.changes
        if not terminal.alternate:
            history.follow(replay.drawn_seq, self._room, in_full)
        layout = [*self._size, -1 if terminal.alternate else len(history.lists) - 1]
        if not self._layouts or self._layouts[-1][1:] != layout:
            self._layouts.append([len(self._frames), *layout])
            self._screen, self._scrolled = [0] * terminal.rows, buffer.scrolled
        shift = min(max(buffer.scrolled - self._scrolled, 0), terminal.rows)
        shifted, screen = self._screen[shift:] + [0] * shift, self._entries_on_screen()
        pairs = enumerate(zip(shifted, screen, strict=True))
        changes = [number for y, (old, new) in pairs if old != new for number in (y, new)]
        cursor = [buffer.x, buffer.y if terminal.cursor_visible else -1]
        look = (layout, [*cursor, len(history.entries), terminal.history_rows])
        if (
            look == self._look
            and screen == self._screen
            and self._layouts[-1][0] < len(self._frames)
        ):
            return
        millis = replay.drawn_micros // 1000
        frame = [replay.drawn_seq - self._seq, millis - self._millis, shift, *look[1], *changes]
        self._frames.append(frame)
        self._tables.count(frame)
        self._seq, self._millis, self._scrolled = replay.drawn_seq, millis, buffer.scrolled
        self._screen, self._look = screen, look

    def _entries_on_screen(self) -> list[int]:
        machine, columns = self._terminal.machine, self._terminal.columns
        known, self._known = self._known if machine.pens is self._pens else {}, {}
        self._pens = machine.pens
        for row in machine.buffer.screen:
            life = self._lives.number_of(self._ledger.copy_on(row))
            key = (row.cells[:columns], row.styles[:columns], life)
            last = known.get(row)
            self._known[row] = last if last and last[0] == key else (key, self._tables.entry(*key))
        return [entry for _, entry in self._known.values()]
