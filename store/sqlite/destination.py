"""Where a live run's events go: to whichever store is at its path now.

A store that is deleted or replaced stays readable and writable through an open connection, and
nothing fails. So its files are compared with those that were opened, and the connection is never
closed before the run has been read back from it.
"""

import sqlite3
import time
from contextlib import suppress
from pathlib import Path

from ...base.errors import StoreError
from ..events import Event
from . import appender, database
from .failures import failures


class Destination:
    def __init__(self, path: Path, run_id: str, name: str | None) -> None:
        self._path, self._run_id, self._name = path, run_id, name
        self._connection: sqlite3.Connection | None = None
        self._opened_files: list[tuple[int, int] | None] = []
        self._tip: appender.Tip | None = None

    @property
    def is_open(self) -> bool:
        return self._connection is not None

    def open(self) -> int:
        """Create the store if it is not there. Returns the last seq that it holds of the run."""
        database.prepare(self._path)
        with failures(self._path):
            connection = database.connect(self._path)
            query = "SELECT key FROM log_runs WHERE id = ?"
            found = connection.execute(query, (self._run_id,)).fetchone()
            self._tip, last_seq = appender.tip_of(connection, found[0]) if found else (None, -1)
        self._connection, self._opened_files = connection, self._files()
        return last_seq

    def commit(self, events: list[Event], last: bool) -> None:
        """Also leaves a sign of life, or takes it away with the last commit."""
        connection = self._connected()
        with failures(self._path), database.transaction(connection, self._path, timeout=0.4):
            tip = self._tip or appender.start_run(connection, self._run_id, self._name)
            tip = appender.append(connection, tip, events)
            if last:
                connection.execute("DELETE FROM heartbeats WHERE run = ?", (tip.key,))
            else:
                beat = (tip.key, int(time.time()))
                connection.execute("INSERT OR REPLACE INTO heartbeats VALUES (?, ?)", beat)
        self._tip = tip

    def has_gone(self) -> bool:
        return self.is_open and self._files() != self._opened_files

    def take_back(self) -> list[Event]:
        """The run's events from a store that has gone, which is then closed."""
        from .stored_recording import stored_event

        query = """
            SELECT seq, micros, kind, version, payload, coalesce(data, png)
            FROM log_events LEFT JOIN log_images ON sha256 = image WHERE run = ? ORDER BY seq
        """
        with failures(self._path):
            rows = self._connected().execute(query, (self._tip.key,)) if self._tip else ()
            events = [stored_event(*row) for row in rows]
        self.close()
        return events

    def free_the_wal(self) -> None:
        """On a full disk, the room that the WAL takes may be enough for what is waiting."""
        if self._connection is None:
            return
        with suppress(StoreError, sqlite3.Error, OSError), database.commit_lock(self._path, 0.1):
            self._connection.execute("PRAGMA busy_timeout = 100")
            self._connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    def _connected(self) -> sqlite3.Connection:
        if self._connection is None:
            raise StoreError(f"{self._path} is not open")
        return self._connection

    def _files(self) -> list[tuple[int, int] | None]:
        return [_identity(file) for file in database.files_of(self._path)]


def _identity(file: Path) -> tuple[int, int] | None:
    try:
        status = file.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino
