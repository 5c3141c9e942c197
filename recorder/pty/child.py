"""A program in a PTY. ptyprocess spawns and reaps it; the descriptor is ours to pump.

A blocking write would deadlock against a child that is itself writing, so input is queued here.
"""

import errno
import fcntl
import os
import select
import signal
import struct
import termios
import threading
import time
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import ptyprocess  # pyright: ignore[reportMissingTypeStubs]

from ...base.errors import PtyscopeError
from ...store.events import Foreground, ProcessEnded, Resize
from .inheritance import SignalState, signals_blocked
from .job_control import Monitor
from .processes import is_busy, kill_session
from .programs import find_program

OUTPUT_FLAGS, LOCAL_FLAGS = 1, 3  # indexes in what `termios.tcgetattr` returns
_ONE_FORK_AT_A_TIME = threading.Lock()  # filelock refuses a fork while another thread is in one
_MOST_AFTER_EXIT = 1 << 20  # more than a PTY can hold, so beyond it another process is writing


class _Process(ptyprocess.PtyProcess):
    def setwinsize(self, rows: int, cols: int) -> None:
        """`spawn` would set the size again after exec: a SIGWINCH, and the pixel sizes zeroed."""


class Child:
    """`conpty.Child` has the same face on Windows."""

    BETWEEN: str | None = None  # what stands between the program and us

    @staticmethod
    def why_it_cannot_resize() -> str | None:
        return None

    def __init__(
        self,
        command: Sequence[str],
        size: Resize,
        environment: Mapping[str, str],
        cwd: Path | None = None,
        attributes: list[Any] | None = None,
        signals: SignalState | None = None,
        descriptors: Sequence[int] = (),
        monitor: Monitor | None = None,
    ) -> None:
        """`signals` is the state that it starts with; by default that of this thread."""
        program = str(Path(find_program(command, environment, cwd)).absolute())
        inherited = signals or SignalState.current()
        descriptors = [*descriptors, monitor.writing_end] if monitor else descriptors

        def become_the_program() -> None:
            _set_size(0, size)
            if attributes:
                termios.tcsetattr(0, termios.TCSANOW, attributes)
            if monitor:
                monitor.fork_the_program()
            inherited.give_to_this_process()
            # ptyprocess would put the whole path in argv[0], which programs print in their errors.
            os.execve(program, list(command), environment)

        try:
            # Signals are blocked until the child has let go of our handlers. Python warns of a fork
            # where there are threads, but this child takes no lock before it becomes the program.
            with _ONE_FORK_AT_A_TIME, signals_blocked(), warnings.catch_warnings():
                warnings.filterwarnings("ignore", ".*multi-threaded", DeprecationWarning)
                self._spawned: Any = _Process.spawn(  # pyright: ignore[reportUnknownMemberType]
                    [program], cwd=cwd, preexec_fn=become_the_program, pass_fds=descriptors
                )
        except (OSError, ValueError, ptyprocess.PtyProcessError) as error:
            raise PtyscopeError(f"{command[0]} cannot be started: {error}") from None
        self._spawned.delayafterclose = 0
        self.session: int = self._spawned.pid
        self.pid = monitor.program_pid() if monitor else self.session
        self.descriptor: int = self._spawned.fd
        self.unsent = bytearray()
        self._group = self.pid
        os.set_blocking(self.descriptor, False)
        os.set_inheritable(self.descriptor, False)

    def read(self) -> bytes | None:
        """What is there now, which may be nothing. None once no process holds the PTY."""
        try:
            return os.read(self.descriptor, 1 << 16) or None
        except BlockingIOError:
            return b""
        except OSError as error:
            if error.errno != errno.EIO:
                raise
            return None

    def read_rest(self) -> Iterator[bytes]:
        """All that an exited child wrote, without waiting on what it left in the background."""
        began, total = time.monotonic(), 0
        while total < _MOST_AFTER_EXIT and (data := self.read()) is not None:
            total += len(data)
            if data:
                yield data
            elif time.monotonic() - began > 0.1:
                return
            else:
                time.sleep(0.005)

    def send(self, data: bytes = b"") -> None:
        """Queue input, and write as much of the queue as the PTY takes now."""
        self.unsent += data
        try:
            while self.unsent:
                del self.unsent[: os.write(self.descriptor, self.unsent[:4096])]
        except BlockingIOError:
            pass
        except OSError:
            self.unsent.clear()

    def resize(self, size: Resize) -> None:
        _set_size(self.descriptor, size)

    def local_flags(self) -> int:
        try:
            return termios.tcgetattr(self.descriptor)[LOCAL_FLAGS]
        except termios.error:
            return 0

    def new_foreground(self) -> Foreground | None:
        """Since the last call. The system gives no notice of it, so ask at each read and key."""
        with suppress(OSError):
            if (group := os.tcgetpgrp(self.descriptor)) > 0 and group != self._group:
                self._group = group
                return Foreground(group, is_a_job=group != self.pid)
        return None

    def asks_for_a_secret(self) -> bool | None:
        """A password prompt has ECHO off and ICANON on. Raw-mode programs turn both off."""
        return self.local_flags() & (termios.ECHO | termios.ICANON) == termios.ICANON

    def offer_end_of_file(self, seconds: float) -> bool:
        """Type Ctrl-D, and take it back if nothing reads it. Returns whether something did.

        Left in the queue, it would reach a program that later turns to raw mode as a stray NUL,
        in front of the reply to its first query.
        """
        import ctypes

        if self.local_flags() & (termios.ECHO | termios.ICANON) == termios.ECHO:
            return False  # it would end nothing, and show in the output as ^D
        name_of = ctypes.CDLL(None).ptsname
        name_of.restype = ctypes.c_char_p
        try:
            reader = os.open(name_of(self.descriptor), os.O_RDONLY | os.O_NOCTTY | os.O_NONBLOCK)
        except (OSError, TypeError):
            return False
        try:
            if self.unsent or select.select([reader], [], [], 0)[0]:
                return False
            self.send(b"\x04")
            time.sleep(seconds)
            if not select.select([reader], [], [], 0)[0]:
                return True
            # Only the Ctrl-D itself may be dropped, not a last line that it has just ended.
            waiting = struct.unpack("i", fcntl.ioctl(reader, termios.FIONREAD, b"\0" * 4))[0]
            if waiting <= (0 if self.local_flags() & termios.ICANON else 1):
                termios.tcflush(reader, termios.TCIFLUSH)
            return False
        finally:
            os.close(reader)

    def signal(self, number: int) -> None:
        """Signal the child's process group, and the one it has put in the foreground."""
        groups = {self.pid}
        with suppress(OSError):
            groups.add(os.tcgetpgrp(self.descriptor))
        for group in groups:
            with suppress(OSError):
                if group > 0:
                    os.killpg(group, number)

    def is_busy(self) -> bool:
        return bool(self.unsent) or is_busy(self.pid)

    def kill(self) -> None:
        """With all that it has started."""
        kill_session(self.pid)
        if self.ended() is None:
            self.signal(signal.SIGKILL)

    def ended(self) -> ProcessEnded | None:
        if self._spawned.isalive():
            return None
        return ProcessEnded(self._spawned.exitstatus, self._spawned.signalstatus)

    def close(self) -> ProcessEnded:
        """Hang up, and kill the child if it is still there."""
        if self.ended() is None:
            self.signal(signal.SIGKILL)
            self._spawned.wait()
        self._spawned.close()
        return ProcessEnded(self._spawned.exitstatus, self._spawned.signalstatus)


def _set_size(descriptor: int, size: Resize) -> None:
    sides = (size.rows, size.columns, size.pixel_width, size.pixel_height)
    fcntl.ioctl(descriptor, termios.TIOCSWINSZ, struct.pack("4H", *(min(n, 65535) for n in sides)))
