"""Stands between the user and a program, as `script` does, and logs all that passes."""

import os
import select
import signal
import termios
import time
from collections.abc import Generator, Sequence
from contextlib import contextmanager, suppress

from ..store.events import (
    Input,
    ProcessEnded,
    ProcessStarted,
    RunEnded,
    TerminalOptions,
)
from ..store.sqlite.writer import Writer
from .pty import inheritance
from .pty.child import Child
from .pty.console import STDIN, Console
from .pty.job_control import Monitor, suspend_our_job
from .pty.keys import Chord, KeysKept
from .pty.processes import signal_session
from .pty.programs import describe_end
from .relay import Relay

_ENDING = (signal.SIGHUP, signal.SIGTERM)
_PASSED_ON = (signal.SIGINT, signal.SIGQUIT)
_HANDLED = (*_ENDING, *_PASSED_ON, signal.SIGWINCH, signal.SIGCHLD, signal.SIGTSTP, signal.SIGCONT)
_GRACE = 1.0  # between asking the child to end, hanging up on it, and killing it
_QUIET = 0.25
_FLOOD_READ = 1024  # asking the PTY for its state after each of these would slow a flood down
_READS_AT_ONCE = 2  # with more, the program waits while the terminal takes one long write
_MOST_UNSENT = 1 << 20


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
            command, writer, size, options, kept, chord if console.attributes else None, console
        )
        self._monitor = Monitor() if console.attributes else None
        self._reason: str | None = None  # why the run is being ended from outside
        self._escalation: list[tuple[float, int]] = []
        self._showing = self._reading_keys = self._pty_open = True
        self._in_write = self._away = False
        self._offers = 0

    def run(self) -> ProcessEnded:
        environment = {"TERM": "xterm-256color", **inheritance.environment()}
        inherited, writer = inheritance.SignalState.current(), self._writer
        with self._signals(inherited) as signals:
            self._child = Child(
                self._command,
                self._size,
                environment,
                attributes=self._console.attributes,
                signals=inherited,
                descriptors=inheritance.descriptors(),
                monitor=self._monitor,
            )
            try:
                self._console.make_raw()
                writer.append(self._started(environment))
                writer.append(ProcessStarted(tuple(self._command), self._child.pid))
                writer.start()
                self._follow_size()  # it may have changed before we listened for that
                self._pump(signals)
                for data in self._child.read_rest():
                    self._show(data)
            except BaseException as error:
                self._reason = f"the recorder failed: {error!r}"
                raise
            finally:
                if self._child.read() is not None:  # a background job still holds the PTY
                    signal_session(self._child.session, signal.SIGHUP)  # as a terminal would
                ended = self._child.close()
                if self._monitor:
                    self._monitor.close()
                if ended.signal or self._reason:
                    self._console.undo_modes()
                self._console.restore()
                self._take_marks()
                writer.append(ended)
                writer.append(RunEnded(self._reason or describe_end(ended)))
        return ended

    def _pump(self, signals: int) -> None:
        """Until the child has exited. `select` it is, since `poll` fails on macOS terminals."""
        child, pty = self._child, self._child.descriptor
        stops = self._monitor.descriptor if self._monitor else None
        always = [signals, *filter(None, [self._writer.mailbox.descriptor, stops])]
        running = child.ended() is None
        while running:
            watched = [pty, *always] if self._pty_open else always[:]
            if self._away:
                self._come_back()
            if self._reading_keys and not self._away and len(child.unsent) < _MOST_UNSENT:
                watched.append(STDIN)
            writing = [pty] if child.unsent and self._pty_open else []
            readable, writable, _ = select.select(watched, writing, [], self._timeout())
            if writable:
                child.send()
            for descriptor in readable:
                if descriptor == pty:
                    self._take_output()
                elif descriptor == STDIN:
                    self._take_keys()
                elif descriptor == signals:
                    self._take_signals(os.read(signals, 512))
                    running = child.ended() is None
                elif self._monitor and descriptor == stops:
                    self._monitor.take_the_stops()
                    self._suspend()
                    break  # what was readable may have gone to the shell since
                else:
                    self._take_marks()
            if self._escalation and time.monotonic() > self._escalation[0][0]:
                child.signal(self._escalation.pop(0)[1])
            self._release_a_stale_chord()
            if not readable and not writable:
                self._when_quiet()

    def _take_output(self) -> None:
        """A PTY gives 4 KB at a time. Under a flood, some reads are logged and shown as one."""
        reads: list[bytes] = []
        while data := self._child.read():
            reads.append(data)
            if len(data) < _FLOOD_READ or len(reads) == _READS_AT_ONCE:
                break
        self._pty_open = data is not None
        if reads:
            self._show(b"".join(reads))

    def _timeout(self) -> float | None:
        if self._replier and self._replier.behind:
            return 0.02
        waiting = self._away or self._escalation or (self._chord and self._chord.held)
        return _QUIET if waiting or not (self._reading_keys and self._pty_open) else None

    def _when_quiet(self) -> None:
        self._pty_open = True  # a program may close its terminal and open it again
        if self._replier and self._replier.behind:
            began = time.monotonic()
            while self._replier.behind and time.monotonic() - began < 0.05:
                self._reply(self._replier.work_a_little())
        if self._reading_keys or self._console.attributes or self._reason:
            return
        # Piped input has ended. A fully raw program that was sent none is not waiting for it.
        if self._had_keys or self._child.local_flags() & (termios.ICANON | termios.ISIG):
            self._offers += 1
            if self._child.offer_end_of_file(min(0.002 * self._offers, 0.02)):
                self._writer.append(Input(b"\x04", "script"))
                self._had_keys = False

    def _show(self, data: bytes) -> None:
        if len(data) < _FLOOD_READ:
            self._note_the_foreground()
        self._writer.append_read(data)
        if self._showing:
            try:
                self._in_write = True
                self._console.write(data)
                self._in_write = False
            except OSError:
                self._in_write = self._showing = False
                self._end("the output was closed", signal.SIGHUP)
        if self._replier:
            self._reply(self._replier.feed(data))

    def _take_keys(self) -> None:
        try:
            data = os.read(STDIN, 1 << 16)
        except BlockingIOError:
            return
        except OSError:
            data = b""
        if not data:
            self._reading_keys = False
            if self._console.attributes:
                self._end("the terminal hung up", signal.SIGHUP)
        else:
            self._take_typed(data)

    def _take_signals(self, numbers: bytes) -> None:
        for number in numbers:
            if number in _ENDING:
                self._end(f"the recorder got {signal.Signals(number).name}", number)
            elif number in _PASSED_ON:
                self._child.signal(number)
            elif number == signal.SIGTSTP:
                self._child.signal(number)  # we stop once the program has
                if not self._monitor:
                    self._suspend()
            elif number == signal.SIGCONT:
                self._away = True
            elif number == signal.SIGWINCH:
                self._follow_size()

    def _suspend(self) -> None:
        """The program has stopped. Give the terminal back to the shell, and go on at its `fg`."""
        for data in self._child.read_rest():
            self._show(data)
        self._console.restore()
        with self._writer.at_rest():
            suspend_our_job()
        self._come_back()
        self._child.signal(signal.SIGCONT)

    def _come_back(self) -> None:
        """After `bg` this is tried again and again, since `fg` sends no signal to a job that runs."""
        self._away = self._console.in_background
        if not self._away:
            self._console.make_raw()
        self._follow_size()

    def _end(self, reason: str, number: int) -> None:
        if self._reason is None:
            self._reason, began = reason, time.monotonic()
            self._escalation = [
                (began + _GRACE, signal.SIGHUP),
                (began + 2 * _GRACE, signal.SIGKILL),
            ]
            self._child.signal(number)

    @contextmanager
    def _signals(self, inherited: inheritance.SignalState) -> Generator[int]:
        """Signals arrive as bytes on a pipe, so that the loop takes them in turn."""

        def interrupt_a_stuck_write(number: int, _: object) -> None:
            if number in _ENDING and self._in_write and not select.select([], [1], [], 0.2)[1]:
                self._end(f"the recorder got {signal.Signals(number).name}", number)
                raise BrokenPipeError

        reading, writing = os.pipe()
        os.set_blocking(writing, False)
        signal.set_wakeup_fd(writing, warn_on_full_buffer=False)
        ignored = inherited.ignored & {*_ENDING, *_PASSED_ON}  # as under nohup
        previous = {n: signal.signal(n, interrupt_a_stuck_write) for n in set(_HANDLED) - ignored}
        signal.pthread_sigmask(signal.SIG_UNBLOCK, previous)
        try:
            yield reading
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, inherited.blocked)
            signal.set_wakeup_fd(-1)
            for number, handler in previous.items():
                with suppress(TypeError):
                    signal.signal(number, handler)
            os.close(reading)
            os.close(writing)
