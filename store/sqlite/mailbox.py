"""A named pipe through which other shells send marks, which keeps a run to one writer."""

import json
import os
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
        with suppress(OSError):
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
        with suppress(BlockingIOError):
            self._unread += b"" if self.descriptor is None else os.read(self.descriptor, 1 << 16)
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
    try:
        descriptor = os.open(live_folder(store) / run_id, os.O_WRONLY | os.O_NONBLOCK)
        try:
            os.write(descriptor, message)
        finally:
            os.close(descriptor)
    except OSError:
        raise PtyscopeError(f"run {run_id[:8]} is not being recorded") from None
