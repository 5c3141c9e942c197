"""Drives a program from Python, and records it."""

import os
import select
import shlex
import socket
import sys
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ..base.clock import now
from ..base.errors import PtyscopeError
from ..store import events
from ..store.events import Resize, RunStarted, TerminalOptions
from ..store.sqlite.database import store_path
from .live_run import LiveRun, Renderer
from .pty.keys import KeysKept, input_event
from .pty.programs import allowed, find_program

if sys.platform == "win32":
    from .pty.conpty import Child
else:
    from .pty.child import Child


def why_no_resizing() -> str | None:
    return Child.why_it_cannot_resize()


def _words(command: Sequence[str | os.PathLike[str]]) -> list[str]:
    wanted = 'the command is a list of words and paths, such as ["bash", "--norc"]'
    if isinstance(command, str | os.PathLike):
        raise PtyscopeError(wanted)
    try:
        return [os.fsdecode(word) for word in command]
    except TypeError as error:
        raise PtyscopeError(f"{wanted}: {error}") from None


def _environment(
    whole: Mapping[str, str] | None, extra: Mapping[str, str | os.PathLike[str] | None]
) -> dict[str, str]:
    """By default it is this process's, without the size of the terminal that this runs in."""
    own = {**os.environ, "TERM": "xterm-256color", "COLUMNS": None, "LINES": None}
    merged = {**(own if whole is None else whole), **extra}
    return {name: os.fspath(value) for name, value in merged.items() if value is not None}


def _wait_for_any(reading: list[int], writing: list[int], seconds: float) -> list[int]:
    """`poll` fails on the terminals of macOS, and `select` on descriptors above 1023."""
    if sys.platform == "darwin" or not hasattr(select, "poll"):
        return select.select(reading, writing, [], seconds)[0]
    poller = select.poll()
    for descriptor in reading:
        poller.register(
            descriptor, select.POLLIN | (select.POLLOUT if descriptor in writing else 0)
        )
    return [descriptor for descriptor, _ in poller.poll(seconds * 1000)]


class PtySession(LiveRun):
    """A program in a PTY, with the projection as its terminal. Use it in a `with` block."""

    def __init__(
        self,
        command: Sequence[str | os.PathLike[str]],
        *,
        store: str | os.PathLike[str] | None = None,
        name: str | None = None,
        size: tuple[int, int] = (80, 24),
        env: Mapping[str, str] | None = None,
        extra_env: Mapping[str, str | os.PathLike[str] | None] | None = None,
        cwd: str | os.PathLike[str] | None = None,
        options: TerminalOptions | None = None,
        keep_secrets: bool = False,
        no_input: bool = False,
        started: RunStarted | None = None,
        renderer: Renderer | None = None,
    ) -> None:
        """`env` is the whole environment. `extra_env` adds to it, and removes what is None there.

        `started` and `renderer` are the lab's: what it adds to the first event, and its window.
        """
        command = _words(command)
        self._environment = _environment(env, extra_env or {})
        self._cwd = Path(cwd) if cwd else None
        find_program(command, self._environment, self._cwd)
        columns, rows = events.checked_size(*size)
        started = started or RunStarted(
            columns, rows, source="session", command=shlex.join(command)
        )
        started = replace(started, started_at=now(), environment=allowed(self._environment))
        started = replace(started, options=options or started.options).by_way_of(Child.BETWEEN)
        self._size = Resize(columns, rows, started.pixel_width, started.pixel_height)
        self._kept: KeysKept = "none" if no_input else "all" if keep_secrets else "all-but-secrets"
        self._running, self._in_the_lab = False, bool(started.lab or renderer)
        super().__init__(started, store_path(store), name, renderer)
        try:
            if renderer:
                renderer.begin(self)
            self.start(command)
        except BaseException:
            self._writer.let_go()
            raise
        self.begin_committing()

    @property
    def is_busy(self) -> bool:
        with self._changed:
            if not self._running:
                return False
            return bool(_wait_for_any([self._child.descriptor], [], 0)) or self._child.is_busy()

    def send(self, keys: str | bytes) -> None:
        """Type. Enter is "\\r"."""
        data = keys.encode() if isinstance(keys, str) else keys
        with self._changed:
            self.require_running("send to")
            self._note_the_foreground()
            is_secret = self._child.asks_for_a_secret()
            if is_secret is None:  # any text may be one, but for that of a scenario
                is_secret = not self._in_the_lab
            self.append(input_event(data, "script", self._kept, is_secret))
            self._send(data)

    def resize(self, columns: int, rows: int, pixels: tuple[int, int] = (0, 0)) -> None:
        with self._changed:
            if not self._in_the_lab:  # resizing a dead process would succeed, and mean nothing
                self.require_running("resize")
            if reason := why_no_resizing():
                raise PtyscopeError(reason)
            self._size = Resize(*events.checked_size(columns, rows), *pixels)
            self.append(self._size)
            if self._running:
                self._child.resize(self._size)

    def start(self, command: Sequence[str], env: Mapping[str, str] | None = None) -> None:
        """Start another program in the same run and terminal, once the last one has ended."""
        with self._changed:
            if self._running:
                raise PtyscopeError("the session's program is still running")
            self._child = Child(command, self._size, env or self._environment, self._cwd)
            self._running = True
            self.append(events.ProcessStarted(tuple(command), self._child.pid))
            self._woken, self._waker = socket.socketpair()
            self._waker.setblocking(False)
            self._thread = threading.Thread(target=self._pump, args=[self._child], daemon=True)
            self._thread.start()

    def signal(self, number: int) -> None:
        with self._changed:
            self.require_running("signal")
            self._child.signal(number)

    def kill(self) -> None:
        """End the program and all it started, with no warning. The terminal stays as it is."""
        with self._changed:
            if self._ended is None:
                self._child.kill()
        self._thread.join()

    def reply(self, data: bytes) -> None:
        """Send what the terminal itself answers."""
        with self._changed:
            if self._running and data:
                self.append(input_event(data, "terminal", self._kept, at_a_secret=False))
                self._send(data)

    def close(self, reason: str | None = None) -> None:
        """End the program if it still runs, and the run."""
        if not self._closed:
            reason = reason or self._why_it_ends()
            self.kill()
            super().close(reason)

    def _note_the_foreground(self) -> None:
        if change := self._child.new_foreground():
            self.append(change)

    def _send(self, data: bytes) -> None:
        self._child.send(data)
        if self._child.unsent:
            with suppress(BlockingIOError):
                self._waker.send(b"!")

    def _pump(self, child: Child) -> None:
        mailbox = self._writer.mailbox
        reading = [child.descriptor, self._woken.fileno(), *filter(None, [mailbox.descriptor])]
        try:
            while True:
                ready = _wait_for_any(reading, [child.descriptor] if child.unsent else [], 0.05)
                if self._woken.fileno() in ready:
                    self._woken.recv(4096)
                with self._changed:
                    child.send()
                    if data := child.read():
                        self._note_the_foreground()
                        self.append(events.Output(data))
                    if mailbox.descriptor in (None, *ready):
                        for name in mailbox.read_marks():
                            self.mark(name or "mark")
                    if child.ended():
                        break
                time.sleep(0.005 if data is None else 0)  # and lets other threads have the lock
            for data in child.read_rest():
                self.append(events.Output(data))
        finally:
            with self._changed:
                child.kill()
                self._running = False
                self.append(child.close())
                self._woken.close()
                self._waker.close()
