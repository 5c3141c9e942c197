"""Turns what SQLite and the file system raise into our errors, by their codes."""

import errno
import sqlite3
from collections.abc import Generator
from contextlib import contextmanager
from pathlib import Path

from ...base.errors import DiskFullError, StoreDamagedError, StoreError, StoreLockedError

FULL = "the disk is full"
LOCKED = "the store is locked by another program; end its transaction and try again"
DAMAGED = (
    "the store is damaged; `ptyscope store check` names the runs that are whole, "
    "and `ptyscope store backup NEW.db` copies those out"
)
NOT_A_STORE = "this is not a ptyscope store; name another file with --store"
_REFUSED_WRITE = "the disk refused a write (is it full?)"

# An extended code comes before the primary one, which is its lowest byte.
_BY_SQLITE_CODE: dict[int, tuple[type[StoreError], str]] = {
    sqlite3.SQLITE_BUSY: (StoreLockedError, LOCKED),
    sqlite3.SQLITE_LOCKED: (StoreLockedError, LOCKED),
    sqlite3.SQLITE_FULL: (DiskFullError, FULL),
    sqlite3.SQLITE_IOERR_WRITE: (DiskFullError, _REFUSED_WRITE),
    sqlite3.SQLITE_IOERR_TRUNCATE: (DiskFullError, _REFUSED_WRITE),
    sqlite3.SQLITE_IOERR_SHMOPEN: (DiskFullError, _REFUSED_WRITE),
    sqlite3.SQLITE_IOERR_SHMSIZE: (DiskFullError, _REFUSED_WRITE),
    sqlite3.SQLITE_IOERR: (StoreError, "the disk refused a write or a read"),
    sqlite3.SQLITE_CORRUPT: (StoreDamagedError, DAMAGED),
    sqlite3.SQLITE_NOTADB: (StoreError, NOT_A_STORE),
}


def as_store_error(path: Path, error: sqlite3.Error | OSError) -> StoreError:
    if isinstance(error, OSError):
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            return DiskFullError(f"{path}: {FULL}")
        return StoreError(f"{path}: {error.strerror}")
    code = sqlite_code(error)
    known = _BY_SQLITE_CODE.get(code) or _BY_SQLITE_CODE.get(code & 0xFF)
    kind, cause = known or (StoreError, str(error))
    return kind(f"{path}: {cause}")


def sqlite_code(error: BaseException) -> int:
    """SQLite's extended result code, or 0 for an error that Python's module raised itself."""
    return getattr(error, "sqlite_errorcode", 0)


@contextmanager
def failures(path: Path) -> Generator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except (sqlite3.Error, OSError) as error:
        raise as_store_error(path, error) from error
