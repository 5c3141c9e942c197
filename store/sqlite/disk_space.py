"""The answer to a full disk: a write that does not fit is refused, and the store is as it was.

It then counts as read-only. So questions about it are answered from a copy, a recorder keeps its
events in memory, and `prune` says how much to free.
"""

import os
import shutil
import sqlite3
import sys
import tempfile
from pathlib import Path

from ...base.errors import DiskFullError
from ...base.paths import real_path
from .failures import FULL

_SPARE_BYTES = 1 << 20  # left on the disk, for opening the store and deleting from it
_ROOM_FOR_A_COPY = 8  # times its size, since its derived tables may be larger than its log
_LEAST_FOR_A_COPY = 64 << 20


def require_room(path: Path, size_before: int, size_after: int) -> None:
    """Refuse to grow unless the file can take all that is in the WAL.

    Once it cannot, the WAL can never be emptied, and not even a deletion can be written.
    """
    into_the_wal, into_the_file = size_after - size_before, size_after - path.stat().st_size
    if free_bytes(path) < into_the_wal + into_the_file + _SPARE_BYTES:
        raise DiskFullError(f"{path}: {FULL}")


def scratch_database(size: int) -> sqlite3.Connection:
    """In a file with no name, or in memory if the temporary folder lacks room for a copy of this size."""
    folder = Path(os.environ.get("TMPDIR") or tempfile.gettempdir())  # as SQLite chooses
    has_room = (
        folder.is_dir()
        and free_bytes(folder / "copy") > _ROOM_FOR_A_COPY * size + _LEAST_FOR_A_COPY
    )
    return sqlite3.connect(
        "" if has_room else ":memory:", isolation_level=None, check_same_thread=False
    )


def free_bytes(path: Path) -> int:
    disk = shutil.disk_usage(real_path(path).parent)
    if not disk.total:  # some file systems do not say
        return sys.maxsize
    return disk.total - disk.used if _may_use_the_reserve() else disk.free


def _may_use_the_reserve() -> bool:
    """File systems keep some blocks for root."""
    return sys.platform != "win32" and os.geteuid() == 0
