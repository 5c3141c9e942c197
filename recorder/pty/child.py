"""A program in a PTY. ptyprocess spawns and reaps it; the descriptor is ours to pump.

A blocking write would deadlock against a child that is itself writing, so input is queued here.
"""

import errno
import fcntl
import os
import select
import shutil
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

OUTPUT_FLAGS, LOCAL_FLAGS = 1, 3  # indexes in what `termios.tcgetattr` returns
_ALLOWED_ENVIRONMENT = (
    *("TERM", "COLORTERM", "TERM_PROGRAM", "TERM_PROGRAM_VERSION", "NO_COLOR", "FORCE_COLOR"),
    *("LANG", "LC_ALL", "LC_CTYPE", "SHELL", "CI"),
)
_ONE_FORK_AT_A_TIME = threading.Lock()  # filelock refuses a fork while another thread is in one
_MOST_AFTER_EXIT = 1 << 20  # more than a PTY can hold, so beyond it another process is writing


def allowed(environment: Mapping[str, str]) -> dict[str, str]:
    """The part of an environment that may be stored."""
    return {name: environment[name] for name in _ALLOWED_ENVIRONMENT if name in environment}


def find_program(command: Sequence[str], environment: Mapping[str, str], cwd: Path | None) -> str:
    if not command or not command[0]:
        raise PtyscopeError("there is no command to run; put it after --")
    if cwd and not cwd.is_dir():
        raise PtyscopeError(f"{cwd} is not a folder")
    name = str((cwd or Path()).absolute() / command[0]) if "/" in command[0] else command[0]
    found = shutil.which(name, path=environment.get("PATH", os.defpath))
    if found is None:
        problem = "is not executable" if Path(name).is_file() else "command not found"
        raise PtyscopeError(f"{command[0]}: {problem}")
    return found


class _Process(ptyprocess.PtyProcess):
    def setwinsize(self, rows: int, cols: int) -> None:
        """`spawn` would set the size again after exec: a SIGWINCH, and the pixel sizes zeroed."""


class Child:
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

    def asks_for_a_secret(self) -> bool:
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


def exit_status(ended: ProcessEnded) -> int:
    return 128 + ended.signal if ended.signal else ended.exit_code or 0


def describe_end(ended: ProcessEnded) -> str:
    if ended.signal:
        return f"the program was killed by signal {ended.signal}"
    return f"the program exited with {ended.exit_code}"


def _set_size(descriptor: int, size: Resize) -> None:
    sides = (size.rows, size.columns, size.pixel_width, size.pixel_height)
    fcntl.ioctl(descriptor, termios.TIOCSWINSZ, struct.pack("4H", *(min(n, 65535) for n in sides)))
