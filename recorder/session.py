"""Drives a program from Python, and records it."""

import os
import re
import select
import shlex
import signal
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Protocol, Self

from ..projection.replay import new_terminal
from ..projection.screen import Screen
from ..store import events
from ..store.base.errors import PtyscopeError
from ..store.events import Event, Payload, ProcessEnded, Resize, RunStarted, TerminalOptions
from ..store.sqlite.appending import now
from ..store.sqlite.database import store_path
from ..store.sqlite.writer import Writer
from .pty.child import Child, allowed, describe_end, exit_status, find_program
from .pty.keys import Privacy
from .pty.processes import kill_session


class WaitError(PtyscopeError, TimeoutError):
    """What was waited for did not happen. The message holds the last screen."""

    def __init__(self, what: str, screen: str | None = None) -> None:
        super().__init__(what if screen is None else f"{what}. The screen:\n{screen}")
        self.what = what


class Renderer(Protocol):
    """A real terminal. It is handed every event in order, and answers the program's queries."""

    def attach(self, session: "Session") -> None: ...

    def deliver(self, event: Event) -> None: ...


class Session:
    """A program in a PTY, with the projection as its terminal. Use it in a `with` block."""

    def __init__(
        self,
        command: Sequence[str],
        *,
        store: str | os.PathLike[str] | None = None,
        name: str | None = None,
        size: tuple[int, int] = (80, 24),
        env: Mapping[str, str] | None = None,
        cwd: str | os.PathLike[str] | None = None,
        options: TerminalOptions | None = None,
        keep_secrets: bool = False,
        no_input: bool = False,
        started: RunStarted | None = None,
        host: Renderer | None = None,
    ) -> None:
        """`env` is the whole environment; by default it is this process's, with TERM set.

        `started` and `host` are the lab's: what it adds to the first event, and its window.
        """
        if isinstance(command, str):
            raise PtyscopeError('the command is a list of words, such as ["bash", "--norc"]')
        self._environment = {**os.environ, "TERM": "xterm-256color"} if env is None else dict(env)
        self._cwd = Path(cwd) if cwd else None
        find_program(command, self._environment, self._cwd)
        columns, rows = events.checked_size(*size)
        started = started or RunStarted(
            columns, rows, source="session", command=shlex.join(command)
        )
        started = replace(started, started_at=now(), environment=allowed(self._environment))
        started = replace(started, options=options or started.options)
        self._size = Resize(columns, rows, started.pixel_width, started.pixel_height)
        self._terminal = new_terminal(columns, rows, started.options)
        self._terminal.machine.answers_status = started.lab is not None
        self._privacy, self._host = Privacy(keep_secrets, no_input), host
        self._changed = threading.Condition()  # held from logging an event until it is projected
        self._last = Event(0, 0, started)
        self._rows, self._rows_since = self._terminal.fingerprint(), time.monotonic()
        self._ended: ProcessEnded | None = None
        self._closed = self._running = False
        self._writer = Writer(store_path(store), name)
        self.run_id, self.store_path = self._writer.run_id, self._writer.path
        self.last_output_at = self.last_resize_at = 0.0
        try:
            self.append(started)
            if host:
                host.attach(self)
            self.start(command)
        except BaseException:
            self._writer.mailbox.close()
            raise
        self._writer.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        self.close(f"ended by {type(error).__name__}" if error else None)

    @property
    def closed(self) -> bool:
        return self._closed

    @property
    def exit_status(self) -> int | None:
        """None while the program runs; 128 + n if signal n killed it."""
        return exit_status(self._ended) if self._ended else None

    def send(self, keys: str | bytes) -> None:
        """Type. Enter is "\\r"."""
        data = keys.encode() if isinstance(keys, str) else keys
        with self._changed:
            self.require_running("send to")
            self.append(self._privacy.event(data, "script", self._child.asks_for_a_secret()))
            self._send(data)

    def resize(self, columns: int, rows: int, pixels: tuple[int, int] = (0, 0)) -> None:
        with self._changed:
            if self._host is None:  # resizing a dead process would succeed, and mean nothing
                self.require_running("resize")
            self._size = Resize(*events.checked_size(columns, rows), *pixels)
            self.append(self._size)
            self.last_resize_at = time.monotonic()
            if self._running:
                self._child.resize(self._size)

    def mark(self, name: str) -> int:
        """Name this moment. Returns its seq."""
        return self.append(events.Mark(name)).seq

    def screen(self, history: bool = True, styles: bool = False) -> Screen:
        with self._changed:
            view = self._terminal.view(history, styles)
            return Screen.of(view, self._last.seq, self._last.micros)

    def wait_for(
        self, text: str | re.Pattern[str], timeout: float = 10, history: bool = False
    ) -> Screen:
        """Wait until a text or a pattern is on screen, or in history too if that is asked for."""
        pattern = re.compile(re.escape(text.rstrip(" "))) if isinstance(text, str) else text
        shown = f"{text if isinstance(text, str) else text.pattern!r}"
        deadline = time.monotonic() + timeout
        while True:
            with self._changed:
                screen = self.screen(history)
                if pattern.search("\n".join(screen.lines)):
                    return self.screen()
                if self._ended:
                    raise self._failure(f"{describe_end(self._ended)} before {shown} appeared")
                if time.monotonic() >= deadline:
                    raise self._failure(f"{shown} did not appear within {timeout:g} s")
                self._changed.wait(deadline - time.monotonic())
            time.sleep(0.002)  # under a flood, look now and then rather than after every read

    def wait_until_settled(self, quiet: float = 0.25, timeout: float = 10) -> Screen:
        """Wait until the rows have stayed the same for `quiet` seconds. Silence is not needed."""
        began = time.monotonic()
        with self._changed:
            while (left := max(self._rows_since, began) + quiet - time.monotonic()) > 0:
                if self._rows_since > began + timeout:
                    raise self._failure(f"the rows were still changing after {timeout:g} s")
                self._changed.wait(left)
            return self.screen()

    def wait_for_exit(self, timeout: float = 10) -> int:
        with self._changed:
            ended = self._changed.wait_for(lambda: self._ended, timeout)
            if ended is None:
                raise self._failure(f"the program was still running after {timeout:g} s")
            return exit_status(ended)

    def start(self, command: Sequence[str], env: Mapping[str, str] | None = None) -> None:
        """Start another program in the same run and terminal, once the last one has ended."""
        with self._changed:
            if self._running:
                raise PtyscopeError("the session's program is still running")
            self._child = Child(command, self._size, env or self._environment, self._cwd)
            self._ended, self._running = None, True
            self.append(events.ProcessStarted(tuple(command), self._child.pid))
            self._wake_reading, self._wake_writing = os.pipe()
            os.set_blocking(self._wake_writing, False)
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
                kill_session(self._child.pid)
                self._child.signal(signal.SIGKILL)
        self._thread.join()

    def reply(self, data: bytes) -> None:
        """Send what the terminal itself answers."""
        with self._changed:
            if self._running and data:
                self.append(self._privacy.event(data, "terminal", at_a_secret=False))
                self._send(data)

    def append(self, payload: Payload) -> Event:
        """Log an event, and project it."""
        with self._changed:
            if self._closed:
                raise PtyscopeError("the session is closed")
            self._last = event = self._writer.append(payload)
            replies = b""
            if isinstance(payload, events.Output):
                replies, self.last_output_at = self._terminal.feed(payload.data), time.monotonic()
            elif isinstance(payload, Resize):
                self._terminal.resize(payload.columns, payload.rows)
            elif isinstance(payload, events.Reset):
                self._terminal.reset()
            if (rows := self._terminal.fingerprint()) != self._rows:
                self._rows, self._rows_since = rows, time.monotonic()
            if self._host:
                self._host.deliver(event)
            else:
                self.reply(replies)
            self._changed.notify_all()
            return event

    def flush(self) -> None:
        """Wait until all events so far are in the store."""
        self._writer.flush()

    def close(self, reason: str | None = None) -> None:
        """End the program if it still runs, and the run."""
        if self._closed:
            return
        reason = reason or (describe_end(self._ended) if self._ended else "closed")
        self.kill()
        with self._changed:
            self.append(events.RunEnded(reason))
            self._closed = True
        self._writer.close()

    def _send(self, data: bytes) -> None:
        self._child.send(data)
        if self._child.unsent:
            with suppress(BlockingIOError):
                os.write(self._wake_writing, b"!")

    def _pump(self, child: Child) -> None:
        mailbox = self._writer.mailbox
        poller = select.poll()
        for descriptor in filter(None, (self._wake_reading, mailbox.descriptor)):
            poller.register(descriptor, select.POLLIN)
        try:
            while True:
                poller.register(
                    child.descriptor, select.POLLIN | (select.POLLOUT * bool(child.unsent))
                )
                ready = dict(poller.poll(50))
                if self._wake_reading in ready:
                    os.read(self._wake_reading, 4096)
                with self._changed:
                    child.send()
                    if data := child.read():
                        self.append(events.Output(data))
                    for name in mailbox.read_marks() if mailbox.descriptor in ready else ():
                        self.mark(name or "mark")
                    if child.ended():
                        break
                time.sleep(0.005 if data is None else 0)  # and lets other threads have the lock
            for data in child.read_rest():
                self.append(events.Output(data))
        finally:
            with self._changed:
                kill_session(child.pid)
                self._ended, self._running = child.close(), False
                self.append(self._ended)
                os.close(self._wake_reading)
                os.close(self._wake_writing)

    def require_running(self, action: str) -> None:
        if self._ended:
            raise PtyscopeError(f"there is nothing to {action}: {describe_end(self._ended)}")

    def _failure(self, what: str) -> WaitError:
        return WaitError(what, self.screen(history=False).text.rstrip())
