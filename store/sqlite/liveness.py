"""Tells who is at work on a store, by files that the system lets go of however a process ends.

The writer of a run holds a named pipe open. Other shells send marks through it, which keeps the run
to one writer. A long job, such as an import, holds a file locked.
"""

import json
import os
import sys
from collections.abc import Generator
from contextlib import contextmanager, suppress
from pathlib import Path

from ...base.errors import PtyscopeError
from .database import live_folder

_JOB = "job-"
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


def is_live(store: Path, run_id: str) -> bool:
    try:
        os.close(_open(store, run_id))
    except OSError:
        return False
    return True


def anyone_is_recording(store: Path) -> bool:
    """Also true of a recorder that has not yet stored its first event."""
    names = (file.name for file in live_folder(store).glob("*"))
    return any(is_live(store, name) for name in names if not name.startswith(_JOB))


@contextmanager
def job(store: Path) -> Generator[str]:
    """Yields the name by which others can ask `job_is_running`."""
    path = live_folder(store) / f"{_JOB}{os.urandom(8).hex()}"
    path.parent.mkdir(mode=0o700, exist_ok=True)
    try:
        with path.open("wb") as file:
            if sys.platform != "win32":
                import fcntl

                fcntl.flock(file, fcntl.LOCK_EX)
            yield path.name
    finally:
        path.unlink(missing_ok=True)


def job_is_running(store: Path, name: str) -> bool:
    """Also removes the file of one that is not."""
    if not name.startswith(_JOB) or Path(name).name != name:
        return False
    path = live_folder(store) / name
    try:
        if sys.platform != "win32":
            import fcntl

            with path.open("rb") as file:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        path.unlink()  # Windows refuses this while the file is open
    except FileNotFoundError:
        return False
    except OSError:
        return True
    return False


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
