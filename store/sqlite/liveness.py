"""Tells who is at work on a store.

Each writer holds a file locked, and the system lets go of that however the process ends. A writer is
a recorder, named by its run's id, or a long job such as an import.
"""

import os
from collections.abc import Generator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from .database import live_folder

_JOB = "job-"


class WriterLock:
    def __init__(self, store: Path, name: str) -> None:
        self._path = live_folder(store) / f"{name}.lock"
        self._lock = FileLock(self._path, thread_local=False)
        self.renew()

    def renew(self) -> None:
        """Take it again if its file was deleted."""
        if not self._path.exists():
            self._path.parent.mkdir(mode=0o700, exist_ok=True)
            self._lock.release()
            self._lock.acquire()

    def close(self) -> None:
        self._lock.release()
        with suppress(OSError):
            self._path.unlink()


@contextmanager
def job(store: Path) -> Generator[str]:
    """Yields the name by which others can ask `is_alive`."""
    name = f"{_JOB}{os.urandom(8).hex()}"
    with closing(WriterLock(store, name)):
        yield name


def is_alive(store: Path, name: str) -> bool:
    """Also removes the files of a writer that is not."""
    path = live_folder(store) / f"{name}.lock"
    if Path(name).name != name or not os.path.exists(path):  # noqa: PTH110 (false if access is denied)
        return False
    try:
        FileLock(path, blocking=False).acquire().lock.release()
        path.unlink()
        path.with_suffix("").unlink()  # its mailbox
    except Timeout:
        return True
    except OSError:
        pass
    return False


def anyone_is_recording(store: Path) -> bool:
    """Also true of a recorder that has not yet stored its first event."""
    names = (file.stem for file in live_folder(store).glob("*.lock"))
    return any(is_alive(store, name) for name in names if not name.startswith(_JOB))
