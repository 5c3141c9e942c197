"""A connection to a store. One that cannot be written to is read, or worked on in a copy."""

import sqlite3
import weakref
from collections.abc import Generator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sql
from sqlalchemy.exc import DBAPIError

from ... import migrations
from ...base.errors import DiskFullError, StoreError
from . import database, disk_space
from .failures import failures


class Connection:
    def __init__(self, path: Path, create: bool = False, read_only: bool = False) -> None:
        """Open a store. One that is read-only or not there yet is never written to."""
        self.path = path
        revision = database.revision_of(path) if path.exists() else None
        self.read_only = not create and (
            read_only or revision is None or database.is_read_only(path)
        )
        self.private = False  # whether this is a throw-away copy
        if not self.read_only:
            try:
                self._open_to_write()
            except DiskFullError:
                if create:
                    raise
                self.read_only = True
        if self.read_only:
            self._bind(
                database.connect_to_read(path) if revision else disk_space.scratch_database(0)
            )
            if revision != migrations.HEAD:
                self.work_on_a_copy()

    def close(self) -> None:
        self._close()

    def work_on_a_copy(self) -> None:
        """From here on use a temporary copy, which can be migrated and indexed."""
        with failures(self.path):
            size = database.pragma(self.raw, "page_count") * database.pragma(self.raw, "page_size")
            copy = disk_space.scratch_database(size)
            self.raw.backup(copy)
            database.bring_up_to_date(copy, self.path)
        self.close()
        self.private = True
        self._bind(copy)

    @property
    def writable(self) -> bool:
        return self.private or not self.read_only

    def execute(self, statement: sql.Executable, values: Any = None) -> Sequence[Any]:
        with failures(self.path):
            try:
                result = self.connection.execute(statement, values)
                return result.all() if result.returns_rows else []
            except DBAPIError as error:
                raise error.orig or error from None

    def scalar(self, statement: sql.Executable) -> Any:
        rows = self.execute(statement)
        return rows[0][0] if rows else None

    @contextmanager
    def writing(self, timeout: float = database.LOCK_TIMEOUT) -> Generator[None]:
        if not self.writable:
            raise StoreError(f"{self.path} is read-only")
        lock = None if self.private else self.path
        with failures(self.path), database.transaction(self.raw, lock, timeout):
            yield

    def _open_to_write(self) -> None:
        database.prepare(self.path)
        with failures(self.path):
            self._bind(database.connect(self.path))

    def _bind(self, raw: sqlite3.Connection) -> None:
        self.raw = raw
        engine = sql.create_engine(
            "sqlite://", creator=lambda: raw, poolclass=sql.StaticPool, isolation_level="AUTOCOMMIT"
        )
        self.connection = engine.connect()
        # SQLAlchemy's objects refer to each other, and would keep the files open until a collection.
        self._close = weakref.finalize(self, _disconnect, self.connection, raw)


def _disconnect(connection: sql.Connection, raw: sqlite3.Connection) -> None:
    connection.close()
    raw.close()
