"""An app that the lab has started."""

import os
import select
import socket
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from ....base.errors import PtyscopeError
from ....recorder.pty.processes import kill_session
from ....recorder.pty.programs import find_program

_WATCHDOG = [sys.executable, "-I", str(Path(__file__).with_name("watchdog.py"))]


def free_ports(count: int) -> list[int]:
    with ExitStack() as stack:
        servers = [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)
        ]
        return [server.getsockname()[1] for server in servers]


class AppProcess:
    def __init__(
        self, command: Sequence[str], environment: Mapping[str, str], folder: Path
    ) -> None:
        environment = {**os.environ, **environment}
        find_program(command, environment, folder)
        self._said = tempfile.TemporaryFile()  # noqa: SIM115
        self._status: int | None = None
        self._watchdog = subprocess.Popen(
            [*_WATCHDOG, *command],
            cwd=folder,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._said,
            start_new_session=True,
        )

    def check(self) -> None:
        """A launcher may exit with 0 and leave the app running."""
        assert self._watchdog.stdout
        if self._status is None and select.select([self._watchdog.stdout], [], [], 0)[0]:
            self._status = int(self._watchdog.stdout.readline() or 1)
        if self._status:
            raise PtyscopeError(f"the app exited with {self._status}{self.last_words()}")

    def last_words(self) -> str:
        size = os.fstat(self._said.fileno()).st_size
        said = os.pread(self._said.fileno(), 2000, max(size - 2000, 0)).decode(errors="replace")
        lines = [line.strip() for line in said.splitlines() if line.strip()][-3:]
        return f'; it said: "{" / ".join(lines)[-400:]}"' if lines else ""

    def close(self) -> None:
        with suppress(subprocess.TimeoutExpired):
            self._watchdog.communicate(timeout=10)
        if self._watchdog.returncode is None:
            kill_session(self._watchdog.pid)
            self._watchdog.wait()
        self._said.close()
