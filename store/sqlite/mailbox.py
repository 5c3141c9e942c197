"""A named pipe through which other shells send marks, which keeps a run to one writer.

On Windows it is a file that they append to, and that the writer looks at now and then.
"""

import json
import os
import sys
from contextlib import suppress
from pathlib import Path

from ...base.errors import PtyscopeError
from .database import live_folder

_LONGEST_MESSAGE = 512  # no system splits a write to a pipe up to this size


class Mailbox:
    """The writer's end. On a file system with no named pipes it gets no marks."""

    def __init__(self, store: Path, run_id: str) -> None:
        self._path = live_folder(store) / run_id
        self._unread = b""
        self.descriptor: int | None = None
        self._read_so_far = 0  # of a file
        with suppress(OSError):
            if sys.platform == "win32":
                self._path.touch()
            else:
                os.mkfifo(self._path, 0o600)
                self.descriptor = os.open(self._path, os.O_RDWR | os.O_NONBLOCK)

    def renew(self) -> None:
        """Make the pipe again if it was deleted. The descriptor's number stays the same."""
        if self.descriptor is None or self._path.exists():
            return
        os.mkfifo(self._path, 0o600)
        old, new = os.dup(self.descriptor), os.open(self._path, os.O_RDWR | os.O_NONBLOCK)
        os.dup2(new, self.descriptor, inheritable=False)
        for descriptor in (new, old):  # an empty message wakes a reader that waits on the old one
            os.write(descriptor, b"\n")
            os.close(descriptor)

    def read_marks(self) -> list[str]:
        with suppress(OSError):
            if self.descriptor is not None:
                self._unread += os.read(self.descriptor, 1 << 16)
            elif self._path.stat().st_size > self._read_so_far:
                new = self._path.read_bytes()[self._read_so_far :]
                self._unread, self._read_so_far = self._unread + new, self._read_so_far + len(new)
        *messages, self._unread = self._unread.split(b"\n")
        names: list[str] = []
        for message in messages:
            with suppress(ValueError):
                names.append(str(json.loads(message)))
        return names

    def close(self) -> None:
        with suppress(OSError):
            self._path.unlink()
        if self.descriptor is not None:
            os.close(self.descriptor)
            self.descriptor = None


def send_mark(store: Path, run_id: str, name: str) -> None:
    message = json.dumps(name, ensure_ascii=False).encode(errors="replace") + b"\n"
    if len(message) > _LONGEST_MESSAGE:
        raise PtyscopeError("a mark's name is limited to 500 bytes; shorten it")
    how = os.O_APPEND if sys.platform == "win32" else os.O_NONBLOCK
    try:
        descriptor = os.open(live_folder(store) / run_id, os.O_WRONLY | how)
        try:
            os.write(descriptor, message)
        finally:
            os.close(descriptor)
    except OSError:
        raise PtyscopeError(f"run {run_id[:8]} is not being recorded") from None
