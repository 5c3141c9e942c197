"""pexpect's own `spawn`, which also records."""

import os
import select
import shlex
import termios
import threading
from contextlib import suppress
from typing import Any

import pexpect

from ..audit.run import Run
from ..audit.verdict import Audit
from ..base.clock import now
from ..base.errors import PtyscopeError
from ..index.stores import load_run
from ..projection.screen import Screen
from ..recorder.live_run import LiveRun
from ..recorder.pty.keys import input_event
from ..recorder.pty.programs import allowed
from ..recorder.rest import let_it_rest
from ..store import events
from ..store.sqlite.database import store_path
from .sessions import require_a_clean

_Spawn: Any = pexpect.spawn
_BETWEEN_LOOKS = 0.05
_AT_REST, _LONGEST_UNREST = 0.25, 2.5


class PexpectSession(_Spawn):
    """It takes the arguments of `pexpect.spawn`, and `store` and `name` for the run.

    A thread reads the output as it comes, so that its times are true, and `expect` reads from that.
    As under pexpect, no terminal answers the program's queries.
    """

    def __init__(
        self,
        *arguments: Any,
        store: str | os.PathLike[str] | None = None,
        name: str | None = None,
        **options: Any,
    ) -> None:
        _Spawn.__init__(self, *arguments, **options)
        command, (rows, columns) = list(map(os.fsdecode, self.args)), self.getwinsize()
        started = events.RunStarted(
            columns,
            rows,
            started_at=now(),
            source="session",
            command=shlex.join(command),
            environment=allowed(self.env or os.environ),
        )
        self._run = LiveRun(started, store_path(store), name)
        self._run.append(events.ProcessStarted(tuple(command), self.pid))
        self._run.begin_committing()
        self._unread, self._has_read_all, self._is_closing = bytearray(), False, False
        self._arrived = threading.Condition()
        self._reader = threading.Thread(target=self._read_all, daemon=True)
        self._reader.start()

    def screen(self, history: bool = True) -> Screen:
        return self._run.screen(history, styles=True)

    def mark(self, name: str) -> int:
        return self._run.mark(name)

    def run(self) -> Run:
        """All that has been recorded so far."""
        self._run.flush()
        return load_run(self._run.run_id, self._run.store_path)

    def audit(self, marker: str | None = None, **options: Any) -> Audit:
        return self.run().audit(marker, **options)

    def assert_clean(self, marker: str | None = None, **options: Any) -> None:
        __tracebackhide__ = True
        let_it_rest(self._run, _AT_REST, _LONGEST_UNREST)
        if self._has_read_all and not self.isalive():
            self._log_the_end()
        require_a_clean(self.audit(marker, **options))

    def read_nonblocking(self, size: int = 1, timeout: float | None = -1) -> Any:
        if self.closed:
            raise ValueError("I/O operation on closed file.")
        with self._arrived:
            self._arrived.wait_for(
                lambda: self._unread or self._has_read_all,
                self.timeout if timeout == -1 else timeout,
            )
            data, has_ended = bytes(self._unread[:size]), self._has_read_all
            del self._unread[:size]
        if not data and has_ended:
            self.flag_eof = True
            self.isalive()  # which sets the exit status
            raise pexpect.EOF("End Of File (EOF).")
        if not data:
            raise pexpect.TIMEOUT("Timeout exceeded.")
        text = self._decoder.decode(data, final=False)
        self._log(text, "read")
        return text

    def send(self, s: str | bytes) -> int:
        self._log_input(s.encode(self.encoding or "utf-8") if isinstance(s, str) else s)
        return _Spawn.send(self, s)

    def setwinsize(self, rows: int, cols: int) -> None:
        self._run.append(events.Resize(*events.checked_size(cols, rows)))
        _Spawn.setwinsize(self, rows, cols)

    def interact(self, *_: Any, **__: Any) -> None:
        raise PtyscopeError("a recorded child cannot be handed to the user; use `ptyscope record`")

    def close(self, force: bool = True) -> None:
        self._is_closing = True
        self._reader.join()
        _Spawn.close(self, force)
        self._log_the_end()
        self._run.close()

    def _log_control(self, s: bytes) -> None:
        self._log_input(s)
        _Spawn._log_control(self, s)

    def _log_input(self, data: bytes) -> None:
        flags = termios.tcgetattr(self.child_fd)[3] & (termios.ECHO | termios.ICANON)
        self._run.append(input_event(data, "script", "all-but-secrets", flags == termios.ICANON))

    def _log_the_end(self) -> None:
        if self._run.exit_status is None:
            self._run.append(events.ProcessEnded(self.exitstatus, self.signalstatus))

    def _read_all(self) -> None:
        with suppress(OSError):  # as Linux says that the program has closed its terminal
            while not self._is_closing:
                if select.select([self.child_fd], [], [], _BETWEEN_LOOKS)[0]:
                    if not (data := os.read(self.child_fd, 1 << 16)):
                        break
                    self._run.append(events.Output(data))
                    with self._arrived:
                        self._unread += data
                        self._arrived.notify_all()
        with self._arrived:
            self._has_read_all = True
            self._arrived.notify_all()
