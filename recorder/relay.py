"""What recording by hand is on every system: the log of keys, marks, sizes and replies."""

import shlex
import sys
import time
from collections.abc import Mapping, Sequence
from typing import Protocol

from ..base.clock import now
from ..base.keys import TEXT
from ..base.system import system_name
from ..store.events import Input, Mark, Resize, RunStarted, TerminalOptions
from ..store.sqlite.writer import Writer
from .pty.keys import CHORD_WAITS, Chord, KeysKept, input_event
from .pty.programs import allowed
from .pty.query_replies import QueryReplier

if sys.platform == "win32":
    from .pty.conpty import Child
else:
    from .pty.child import Child


class UsersTerminal(Protocol):
    answers_queries: bool

    def size(self) -> Resize | None: ...


class Relay:
    _child: Child  # which each system's recorder starts in its own way

    def __init__(
        self,
        command: Sequence[str],
        writer: Writer,
        size: tuple[int, int] | None,
        options: TerminalOptions,
        kept: KeysKept,
        chord: Chord | None,
        terminal: UsersTerminal,
    ) -> None:
        self._command, self._writer, self._options = command, writer, options
        self._kept: KeysKept = kept
        self._terminal, self._chord, self._fixed_size = terminal, chord, size is not None
        self._size = Resize(*size) if size else terminal.size() or Resize(80, 24)
        self._replier = None if terminal.answers_queries else QueryReplier(self._size, options)
        self._had_keys, self._marks, self._chord_deadline = False, 0, 0.0
        self._typed_at_seq = -1  # the last event that stands only for typed text

    def _note_the_foreground(self) -> None:
        if change := self._child.new_foreground():
            self._writer.append(change)

    def _started(self, environment: Mapping[str, str]) -> RunStarted:
        size = self._size
        return RunStarted(
            *(size.columns, size.rows, size.pixel_width, size.pixel_height),
            started_at=now(),
            source="record",
            options=self._options,
            command=shlex.join(self._command),
            environment=allowed(environment),
            system=system_name(),
        ).by_way_of(Child.BETWEEN)

    def _follow_size(self) -> None:
        size = self._terminal.size()
        if size and size != self._size and not self._fixed_size:
            self._size = size
            if self._replier:
                self._replier.resize(size)
            self._writer.append(size)
            self._child.resize(size)

    def _reply(self, replies: bytes) -> None:
        if replies:
            self._writer.append(Input(replies, "terminal"))
            self._child.send(replies)

    def _take_typed(self, data: bytes) -> None:
        for keys in self._chord.filter(data) if self._chord else [data]:
            if keys is None:
                self._mark("")
            else:
                self._type(keys)
        self._chord_deadline = time.monotonic() + CHORD_WAITS

    def _release_a_stale_chord(self) -> None:
        if self._chord and self._chord.held and time.monotonic() > self._chord_deadline:
            self._type(self._chord.release())

    def _type(self, keys: bytes) -> None:
        self._note_the_foreground()
        self._child.send(keys)
        self._had_keys = True
        event = input_event(keys, "user", self._kept, at_a_secret=False)
        only_text = event.withheld and event.data == TEXT
        # Letters that got no answer are one event, or the log would tell a password's length.
        if only_text and self._typed_at_seq == self._writer.last_seq:
            return
        if not (event.data or event.withheld):
            return
        seq = self._writer.append(event).seq
        if only_text:
            self._typed_at_seq = seq

    def _take_marks(self) -> None:
        for name in self._writer.mailbox.read_marks():
            self._mark(name)

    def _mark(self, name: str) -> None:
        self._marks += 1
        self._writer.append(Mark(name or f"mark-{self._marks}"))
