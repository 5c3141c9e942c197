"""Applies events to a terminal, and tells followers what happens and when a frame is complete."""

import re
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import fields
from typing import ClassVar, NamedTuple, get_args

from ..store.events import (
    FRAME_GAP_MICROS,
    Event,
    OptionsChanged,
    Output,
    Reset,
    Resize,
    TerminalOptions,
)
from ..store.recording import Recording
from .effects import apply, check_unicode, refusal
from .terminal import Change, Options, Terminal, TooLargeError

VERSION = 6  # of all that the projection computes; raising it makes every cache stale
LONG_PAUSE = 1_000_000  # after this, xterm.js draws even a synchronized update that has not ended


class Cause(NamedTuple):
    """One place in a run's bytes."""

    seq: int
    offset: int
    piece: str  # the sequence or text that starts there; empty if the event itself is the cause
    micros: int


class Follower:
    """Follows a replay. Each method does nothing unless it is overridden."""

    ignores: ClassVar[frozenset[str]] = frozenset()  # changes that `changing` need not hear of
    has_work = True  # if not, it hears of nothing

    def before(self, event: Event) -> None:
        """An event other than output is about to be applied."""

    def after(self, event: Event) -> None:
        """An event of any kind has been applied."""

    def changing(self, change: Change, first: int, end: int) -> None:
        """See `terminal.Watcher`."""

    def climbed(self, y: int, short_by: int) -> None:
        """See `terminal.Watcher`."""

    def frame(self) -> None:
        """A repaint is complete."""

    def passed_over(self) -> None:
        """The last frame was drawn once more, with other colours or numbers. See `skimming`."""

    def paused(self) -> None:
        """Nothing has been drawn for a second. This may be said more than once."""

    def finish(self) -> None:
        """There are no more events."""


def new_terminal(columns: int, rows: int, options: TerminalOptions) -> Terminal:
    check_unicode(options.unicode)
    values = {each.name: getattr(options, each.name) for each in fields(Options)}
    return Terminal(columns, rows, Options(**values))


class Replay:
    def __init__(self, terminal: Terminal) -> None:
        self.terminal = terminal
        self.seq = self.micros = 0  # of the event being applied, or applied last
        self.drawn_seq = self.drawn_micros = 0  # of the last event that could change the screen
        self.mid_frame = False
        self.in_a_series = False  # the event at hand only draws the one before it again
        self.output: Event | None = None  # that is being applied, or was applied last
        self._listeners: dict[str, list[Callable[..., None]]] = {
            name: []
            for name in ("before", "after", "climbed", "frame", "passed_over", "paused", "finish")
        }
        self._watching: dict[Change, list[Callable[[Change, int, int], None]]] = {
            change: [] for change in get_args(Change)
        }
        self._recent: deque[tuple[int, Event]] = deque(maxlen=5)  # output, by its stream offset
        self._open = (-1, Cause(0, 0, "", 0))  # where a sequence began that has not ended
        self._carried = (b"", self._open[1])  # such a sequence, as the last output found it

    @classmethod
    def of(cls, recording: Recording, options: TerminalOptions | None = None) -> "Replay":
        started = recording.started
        return cls(new_terminal(started.columns, started.rows, options or started.options))

    def follow(self, *followers: Follower) -> None:
        """Each is called only for the methods that it overrides."""
        for follower in (each for each in followers if each.has_work):
            for name, listeners in self._listeners.items():
                if getattr(type(follower), name) is not getattr(Follower, name):
                    listeners.append(getattr(follower, name))
            for change, listeners in self._watching.items():
                if (
                    type(follower).changing is not Follower.changing
                    and change not in follower.ignores
                ):
                    listeners.append(follower.changing)
        self.terminal.machine.watcher = self

    def play(self, events: Iterable[Event]) -> None:
        for event in events:
            self.apply(event)

    def apply(self, event: Event) -> None:
        seq, micros, payload = event
        terminal = self.terminal
        gap = micros - self.drawn_micros
        if gap >= FRAME_GAP_MICROS:
            if self.mid_frame and (gap >= LONG_PAUSE or not terminal.synchronized):
                self._end_frame()
            if gap >= LONG_PAUSE:
                for paused in self._listeners["paused"]:
                    paused()
        self.seq, self.micros = seq, micros
        if isinstance(payload, Output):
            if payload.data:
                self._feed(event, payload.data)
        else:
            for before in self._listeners["before"]:
                before(event)
            if isinstance(payload, Resize | Reset | OptionsChanged):
                self._change_from_outside(payload)
        for after in self._listeners["after"]:
            after(event)

    def pass_over(self, event: Event) -> None:
        """In place of applying output that the next event draws over."""
        assert isinstance(event.payload, Output)
        if self.mid_frame:
            self._end_frame()
        self.drawn_micros = event.micros
        self.terminal.stream.fed += len(event.payload.data)
        for passed_over in self._listeners["passed_over"]:
            passed_over()

    def finish(self) -> None:
        if self.mid_frame:
            self._end_frame()
        for finish in self._listeners["finish"]:
            finish()

    def cause(self) -> Cause:
        """Inside `changing`: the byte that is doing it."""
        offset, piece = self.terminal.position()
        if offset == self._open[0]:
            return self._open[1]._replace(piece=piece)
        return self._locate(offset, piece)

    def find(self, sequences: re.Pattern[bytes]) -> list[Cause]:
        """The matches in the last output. A sequence that a read has cut is found where it ends."""
        assert self.output
        seq, micros, payload = self.output
        assert isinstance(payload, Output)
        carried, began = self._carried
        causes: list[Cause] = []
        for match in sequences.finditer(carried + payload.data):
            offset, piece = match.start() - len(carried), match[0].decode("latin-1")
            if offset >= 0:
                causes.append(Cause(seq, offset, piece, micros))
            elif match.end() > len(carried):
                causes.append(began._replace(piece=piece))
        return causes

    def changing(self, change: Change, first: int, end: int) -> None:
        self.mid_frame = True
        for changing in self._watching[change]:
            changing(change, first, end)

    def climbed(self, y: int, short_by: int) -> None:
        for climbed in self._listeners["climbed"]:
            climbed(y, short_by)

    def synchronizing(self, on: bool) -> None:
        if not on:
            self._end_frame()

    def _feed(self, event: Event, data: bytes) -> None:
        stream = self.terminal.stream
        self.drawn_seq, self.drawn_micros, self.mid_frame = event.seq, event.micros, True
        self._recent.append((stream.fed, event))
        self.output = event
        self._carried = (stream.open_token.encode() if stream.open_token else b"", self._open[1])
        try:
            self.terminal.feed(data)
        except TooLargeError as error:
            raise refusal(error) from None
        self.mid_frame = self.mid_frame or not data.endswith(b"2026l")
        if stream.open_token and stream.open_offset != self._open[0]:
            self._open = (stream.open_offset, self._locate(stream.open_offset))

    def _change_from_outside(self, payload: Resize | Reset | OptionsChanged) -> None:
        machine = self.terminal.machine
        watcher, machine.watcher = machine.watcher, None  # no byte is to blame
        apply(self.terminal, payload)
        machine.watcher = watcher
        self.drawn_seq, self.drawn_micros, self.mid_frame = self.seq, self.micros, True

    def _locate(self, offset: int, piece: str = "") -> Cause:
        for start, event in reversed(self._recent):
            if start <= offset:
                return Cause(event.seq, offset - start, piece, event.micros)
        return Cause(self.seq, 0, piece, self.micros)

    def _end_frame(self) -> None:
        self.mid_frame = False
        for frame in self._listeners["frame"]:
            frame()
