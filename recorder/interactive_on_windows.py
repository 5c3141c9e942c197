"""Stands between the user's console and a program in a ConPTY, and logs all that passes."""

import os
import select
import socket
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress

if sys.platform != "win32":
    raise ImportError("this is for Windows")

from ..store.events import ProcessEnded, ProcessStarted, RunEnded, TerminalOptions
from ..store.sqlite.writer import Writer
from .pty.conpty import Child
from .pty.keys import Chord, KeysKept
from .pty.programs import describe_end
from .pty.windows_console import Console
from .relay import Relay

_BETWEEN_LOOKS = 0.05  # at the size, the marks and the program's end, of which there is no notice


class InteractiveRecorder(Relay):
    def __init__(
        self,
        command: Sequence[str],
        writer: Writer,
        size: tuple[int, int] | None,
        options: TerminalOptions,
        kept: KeysKept,
        chord: Chord | None,
    ) -> None:
        self._console = console = Console()
        super().__init__(
            command, writer, size, options, kept, chord if console.has_keys else None, console
        )
        self._fixed_size |= bool(Child.why_it_cannot_resize())
        self._reason: str | None = None  # why the run is being ended from outside

    def run(self) -> ProcessEnded:
        environment, writer = dict(os.environ), self._writer
        self._child = Child(self._command, self._size, environment)
        try:
            self._console.make_raw()
            writer.append(self._started(environment))
            writer.append(ProcessStarted(tuple(self._command), self._child.pid))
            writer.start()
            self._pump()
            for data in self._child.read_rest():
                self._show(data)
        except BaseException as error:
            self._reason = f"the recorder failed: {error!r}"
            raise
        finally:
            ended = self._child.close()
            self._console.restore()
            self._take_marks()
            writer.append(ended)
            writer.append(RunEnded(self._reason or describe_end(ended)))
        return ended

    def _pump(self) -> None:
        child, (keys, sender) = self._child, socket.socketpair()

        def hand_on_the_keys() -> None:
            with suppress(OSError):
                for data in self._console.reads():
                    sender.sendall(data)

        threading.Thread(target=hand_on_the_keys, daemon=True).start()
        with keys, sender:
            while child.ended() is None:
                readable = select.select([child.descriptor, keys], [], [], _BETWEEN_LOOKS)[0]
                if keys in readable:
                    self._take_typed(keys.recv(1 << 16))
                if data := child.read():
                    self._show(data)
                self._follow_size()
                self._release_a_stale_chord()
                self._take_marks()

    def _show(self, data: bytes) -> None:
        self._writer.append_read(data)
        try:
            if self._reason is None:
                self._console.write(data)
        except OSError:
            self._reason = "the output was closed"
            self._child.kill()
        if self._replier:
            self._reply(self._replier.feed(data))
