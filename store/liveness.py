"""A named pipe for each run being recorded.

Its writer holds it open, and the system closes it however that process ends, so it tells whether
the run is live. Other shells send marks through it, which keeps the run to one writer.
"""

import json
import os
from contextlib import suppress
from pathlib import Path

from .database import live_folder
from .errors import PtyscopeError

_LONGEST_MESSAGE = 512  # no system splits a write to a pipe up to this size


class Mailbox:
    """The writer's end. A file system with no named pipes gets a plain file, and no marks."""

    def __init__(self, store: Path, run_id: str) -> None:
        self._path = live_folder(store) / run_id
        self._path.parent.mkdir(mode=0o700, exist_ok=True)
        self._unread = b""
        self.descriptor: int | None = None
        try:
            os.mkfifo(self._path, 0o600)
            self.descriptor = os.open(self._path, os.O_RDWR | os.O_NONBLOCK)
        except OSError:
            with suppress(OSError):
                self._path.touch(0o600)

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
        self._path.unlink(missing_ok=True)
        if self.descriptor is not None:
            os.close(self.descriptor)
            self.descriptor = None


def is_live(store: Path, run_id: str) -> bool:
    try:
        os.close(_open(store, run_id))
    except OSError:
        return False
    return True


def forget(store: Path, run_id: str) -> None:
    (live_folder(store) / run_id).unlink(missing_ok=True)


def send_mark(store: Path, run_id: str, name: str) -> None:
    message = json.dumps(name, ensure_ascii=False).encode(errors="replace") + b"\n"
    if len(message) > _LONGEST_MESSAGE:
        raise PtyscopeError("a mark's name is limited to 500 bytes; shorten it")
    try:
        descriptor = _open(store, run_id)
        try:
            os.write(descriptor, message)
        finally:
            os.close(descriptor)
    except OSError:
        raise PtyscopeError(f"run {run_id[:8]} is not being recorded") from None


def _open(store: Path, run_id: str) -> int:
    return os.open(live_folder(store) / run_id, os.O_WRONLY | getattr(os, "O_NONBLOCK", 0))
