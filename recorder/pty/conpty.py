"""A program in a ConPTY, with the face of `child.Child`.

Its pipes block, and only a socket can be waited on. So one thread writes the input, and another
hands the output to a socket. The program is in a job, which ends all that it started when we end.
"""

import _winapi
import ctypes
import queue
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from ...base.errors import PtyscopeError
from ...store.events import CONPTY, Foreground, ProcessEnded, Resize
from . import win32
from .programs import find_program

assert sys.platform == "win32"

_PSEUDO_CONSOLE_ATTRIBUTE, _ROOM_FOR_ATTRIBUTES = 0x20016, 256
_SUSPENDED, _UNICODE_ENVIRONMENT, _EXTENDED_STARTUP_INFO = 0x4, 0x400, 0x80000
_EXTENDED_LIMITS, _KILL_ON_CLOSE = 9, 0x2000
_LAST_OUTPUT_WITHIN = 5.0


class _PseudoConsole:
    def __init__(self, size: Resize) -> None:
        its_input, self.input = _winapi.CreatePipe(None, 0)
        self.output, its_output = _winapi.CreatePipe(None, 0)
        self.handle, self._closing = ctypes.c_void_p(), threading.Lock()
        try:
            cells = win32.Coord(size.columns, size.rows)
            win32.create_pseudo_console(cells, its_input, its_output, 0, ctypes.byref(self.handle))
        finally:
            _winapi.CloseHandle(its_input)
            _winapi.CloseHandle(its_output)

    def resize(self, size: Resize) -> None:
        if not self._closing.locked():
            win32.resize_pseudo_console(self.handle, win32.Coord(size.columns, size.rows))

    def reads(self) -> Iterator[bytes]:
        """They end only once it is closed."""
        with suppress(OSError):
            while True:
                yield _winapi.ReadFile(self.output, 1 << 16)[0]
        _winapi.CloseHandle(self.output)

    def close(self) -> None:
        """That may wait until the output has been read, so it has a thread of its own."""
        if self._closing.acquire(blocking=False):
            threading.Thread(
                target=win32.close_pseudo_console, args=[self.handle], daemon=True
            ).start()


class Child:
    BETWEEN: str | None = CONPTY
    unsent = b""  # a thread sends it all

    @staticmethod
    @cache
    def why_it_cannot_resize() -> str | None:
        try:
            console = _PseudoConsole(Resize(80, 24))
            try:
                console.resize(Resize(81, 24))
            finally:
                _winapi.CloseHandle(console.input)
                _winapi.CloseHandle(console.output)
                console.close()
        except OSError as error:
            return f"this system's ConPTY cannot be resized ({error.strerror or error})"
        return None

    def __init__(
        self,
        command: Sequence[str],
        size: Resize,
        environment: Mapping[str, str],
        cwd: Path | None = None,
    ) -> None:
        program = str(Path(find_program(command, environment, cwd)).absolute())
        self._keys = queue.SimpleQueue[bytes | None]()
        try:
            self._console = _PseudoConsole(size)
        except OSError as error:
            raise PtyscopeError(f"a ConPTY cannot be made: {error}") from None
        self._socket, sender = socket.socketpair()
        self._socket.setblocking(False)
        self.descriptor = self._socket.fileno()
        threading.Thread(target=self._hand_on_the_output, args=[sender], daemon=True).start()
        threading.Thread(target=self._write_the_input, daemon=True).start()
        try:
            self._job, self._process, self.pid = _start(
                [program, *command[1:]], environment, cwd, self._console
            )
        except OSError as error:
            self._hang_up()
            raise PtyscopeError(f"{command[0]} cannot be started: {error}") from None

    def read(self) -> bytes | None:
        """What is there now, which may be nothing. None once there will be no more."""
        try:
            return self._socket.recv(1 << 16) or None
        except BlockingIOError:
            return b""

    def read_rest(self) -> Iterator[bytes]:
        """ConPTY draws the program's last output only as it closes."""
        self._console.close()
        self._socket.settimeout(_LAST_OUTPUT_WITHIN)
        with suppress(TimeoutError):
            yield from iter(lambda: self._socket.recv(1 << 16), b"")
        self._socket.setblocking(False)

    def send(self, data: bytes = b"") -> None:
        if data:
            self._keys.put(data)

    def resize(self, size: Resize) -> None:
        try:
            self._console.resize(size)
        except OSError as error:
            raise PtyscopeError(f"the ConPTY could not be resized: {error}") from None

    def new_foreground(self) -> Foreground | None:
        return None

    def asks_for_a_secret(self) -> bool | None:
        """ConPTY does not tell."""
        return None

    def signal(self, number: int) -> None:
        if number == signal.SIGINT:
            self.send(b"\x03")
        elif number == signal.SIGTERM:
            self.kill()
        else:
            raise PtyscopeError(
                f"Windows has no signal {number}; only SIGINT and SIGTERM have a like"
            )

    def is_busy(self) -> bool:
        return not self._keys.empty()

    def kill(self) -> None:
        win32.terminate_job(self._job, 1)

    def ended(self) -> ProcessEnded | None:
        if _winapi.WaitForSingleObject(self._process, 0) == _winapi.WAIT_TIMEOUT:
            return None
        return ProcessEnded(_winapi.GetExitCodeProcess(self._process))

    def close(self) -> ProcessEnded:
        self.kill()
        _winapi.WaitForSingleObject(self._process, _winapi.INFINITE)
        ended = ProcessEnded(_winapi.GetExitCodeProcess(self._process))
        self._hang_up()
        for handle in (self._process, self._job):
            _winapi.CloseHandle(handle)
        return ended

    def _hang_up(self) -> None:
        self._console.close()
        self._keys.put(None)
        self._socket.close()

    def _hand_on_the_output(self, sender: socket.socket) -> None:
        with sender:
            for data in self._console.reads():
                with suppress(OSError):  # no one listens, but ConPTY closes only once it is drained
                    sender.sendall(data)

    def _write_the_input(self) -> None:
        for data in iter(self._keys.get, None):
            with suppress(OSError):
                _winapi.WriteFile(self._console.input, data)
        _winapi.CloseHandle(self._console.input)


def _start(
    command: Sequence[str],
    environment: Mapping[str, str],
    cwd: Path | None,
    console: _PseudoConsole,
) -> tuple[int, int, int]:
    """Returns the job, the process and its id."""
    attributes = ctypes.create_string_buffer(_ROOM_FOR_ATTRIBUTES)
    win32.initialize_attributes(attributes, 1, 0, ctypes.byref(ctypes.c_size_t(len(attributes))))
    handle = console.handle
    win32.update_attribute(
        attributes, 0, _PSEUDO_CONSOLE_ATTRIBUTE, handle, ctypes.sizeof(handle), None, None
    )
    # With no handles named, it would write to ours wherever those are files or pipes.
    startup = win32.StartupInfo(
        size=ctypes.sizeof(win32.StartupInfo), flags=_winapi.STARTF_USESTDHANDLES
    )
    startup.attributes = ctypes.addressof(attributes)
    job, limits = win32.create_job(None, None), win32.JobLimits()
    limits.basic.flags = _KILL_ON_CLOSE
    win32.set_job_limits(job, _EXTENDED_LIMITS, ctypes.byref(limits), ctypes.sizeof(limits))
    variables = "".join(
        f"{name}={environment[name]}\0" for name in sorted(environment, key=str.upper)
    )
    started = win32.ProcessInformation()
    win32.create_process(
        *(None, ctypes.create_unicode_buffer(subprocess.list2cmdline(command)), None, None, False),
        _SUSPENDED | _UNICODE_ENVIRONMENT | _EXTENDED_STARTUP_INFO,
        f"{variables}\0\0".encode("utf-16-le", "surrogatepass"),
        *(cwd and str(cwd), ctypes.byref(startup), ctypes.byref(started)),
    )
    try:
        win32.assign_to_job(job, started.process)
        win32.resume_thread(started.thread)
    except OSError:
        _winapi.TerminateProcess(started.process, 1)
        raise
    finally:
        _winapi.CloseHandle(started.thread)
    return job, started.process, started.pid
