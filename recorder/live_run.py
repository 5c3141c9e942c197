"""A run while it is being recorded: its log, its projection, and waits on what that shows.

It does not know where the events come from. `PtySession` adds a program in a PTY.
"""

import re
import threading
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Protocol, Self

from ..base.errors import PtyscopeError, is_the_users_error
from ..base.system import system_name
from ..projection.effects import apply
from ..projection.replay import new_terminal
from ..projection.screen import Screen
from ..store import events
from ..store.events import Event, Payload, ProcessEnded, RunStarted
from ..store.sqlite.writer import Writer
from .input.keyboard import key_bytes
from .pty.programs import describe_end, exit_status

__tracebackhide__ = is_the_users_error

_LOOKS_AT_LEAST_EVERY = 0.1


def pattern_of(text: str | re.Pattern[str]) -> re.Pattern[str]:
    """A row's text has no spaces at its end. So a line's end will do for the space of a prompt."""
    if not isinstance(text, str):
        return text
    words = text.rstrip(" ")
    return re.compile(re.escape(words) + (r"(?!\S)" if words != text else ""))


def quoted(text: str | re.Pattern[str]) -> str:
    return repr(text if isinstance(text, str) else text.pattern)


class WaitError(PtyscopeError, TimeoutError):
    """What was waited for did not happen. The message holds the last screen."""

    def __init__(self, what: str, screen: str | None = None) -> None:
        super().__init__(what if screen is None else f"{what}. The screen:\n{screen}")
        self.what = what


class Renderer(Protocol):
    """A real terminal. It is handed every event in order, and answers the program's queries."""

    def begin(self, run: "LiveRun") -> None:
        """The run has its first event, and no program yet."""

    def deliver(self, event: Event) -> None: ...


class LiveRun:
    def __init__(
        self, started: RunStarted, store: Path, name: str | None, renderer: Renderer | None = None
    ) -> None:
        """Nothing is committed before `begin_committing`."""
        started = replace(started, system=system_name())
        self.options = started.options
        self._terminal = new_terminal(started.columns, started.rows, started.options)
        if started.lab:
            self._terminal.invite_status_reports()
        self._renderer = renderer
        self._changed = threading.Condition()  # held from logging an event until it is projected
        self._last = Event(0, 0, started)
        self._rows, self.rows_since = self._terminal.fingerprint(), time.monotonic()
        self._ended: ProcessEnded | None = None
        self._closed = False
        self._writer = Writer(store, name)
        self.run_id, self.store_path = self._writer.run_id, self._writer.path
        self.last_output_at = self.last_resize_at = 0.0
        self.append(started)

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

    @property
    def is_busy(self) -> bool:
        """Whether the program is at work, or has written what has not been read yet."""
        return False

    def fingerprint(self) -> list[str]:
        with self._changed:
            return self._terminal.fingerprint()

    @property
    def private_modes(self) -> frozenset[int]:
        with self._changed:
            return self._terminal.private_modes

    def bytes_of(self, key: str) -> str:
        """What the terminal would send for a key now."""
        with self._changed:
            return key_bytes(key, self._terminal.private_modes, self._terminal.keyboard_flags)

    def begin_committing(self) -> None:
        """This starts a thread, so spawn the first child before it."""
        self._writer.start()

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
        pattern = pattern_of(text)

        def is_there() -> bool:
            return bool(pattern.search("\n".join(self._terminal.view(history).lines)))

        shown = quoted(text)
        return self.wait_until(is_there, timeout, f"{shown} appeared", f"{shown} did not appear")

    def wait_until_settled(self, quiet: float = 0.25, timeout: float = 10) -> Screen:
        """Wait until the rows have stayed the same for `quiet` seconds. Silence is not needed."""
        began = time.monotonic()
        with self._changed:
            while (left := max(self.rows_since, began) + quiet - time.monotonic()) > 0:
                if self.rows_since > began + timeout:
                    raise self._failure(f"the rows were still changing after {timeout:g} s")
                self._changed.wait(left)
            return self.screen()

    def wait_for_exit(self, timeout: float = 10) -> int:
        with self._changed:
            ended = self._changed.wait_for(lambda: self._ended, timeout)
            if ended is None:
                raise self._failure(f"the program was still running after {timeout:g} s")
            return exit_status(ended)

    def append(self, payload: Payload) -> Event:
        """Log an event, and project it."""
        with self._changed:
            if self._closed:
                raise PtyscopeError("the session is closed")
            self._last = event = self._writer.append(payload)
            replies = apply(self._terminal, payload)
            self._note(payload)
            if self._renderer:
                self._renderer.deliver(event)
            else:
                self.reply(replies)
            self._changed.notify_all()
            return event

    def reply(self, data: bytes) -> None:
        """Send what the terminal itself answers. Without a PTY there is no one to send it to."""

    def flush(self) -> None:
        """Wait until all events so far are in the store."""
        self._writer.flush()

    def close(self, reason: str | None = None) -> None:
        if self._closed:
            return
        with self._changed:
            self.append(events.RunEnded(reason or self._why_it_ends()))
            self._closed = True
        self._writer.close()

    def require_running(self, action: str) -> None:
        if self._ended:
            raise PtyscopeError(f"there is nothing to {action}: {describe_end(self._ended)}")

    def wait_until(
        self, is_met: Callable[[], object], timeout: float, met: str, not_met: str
    ) -> Screen:
        deadline = time.monotonic() + timeout
        while True:
            with self._changed:
                if is_met():
                    return self.screen()
                if self._ended:
                    raise self._failure(f"{describe_end(self._ended)} before {met}")
                if time.monotonic() >= deadline:
                    raise self._failure(f"{not_met} within {timeout:g} s")
                self._changed.wait(min(deadline - time.monotonic(), _LOOKS_AT_LEAST_EVERY))
            time.sleep(0.002)  # under a flood, look now and then rather than after every read

    def _failure(self, what: str) -> WaitError:
        return WaitError(what, self.screen(history=False).text.rstrip())

    def _why_it_ends(self) -> str:
        return describe_end(self._ended) if self._ended else "closed"

    def _note(self, payload: Payload) -> None:
        now = time.monotonic()
        if isinstance(payload, events.Output):
            self.last_output_at = now
        elif isinstance(payload, events.Resize):
            self.last_resize_at = now
        elif isinstance(payload, events.ProcessStarted):
            self._ended = None
        elif isinstance(payload, ProcessEnded):
            self._ended = payload
        if (rows := self._terminal.fingerprint()) != self._rows:
            self._rows, self.rows_since = rows, now
