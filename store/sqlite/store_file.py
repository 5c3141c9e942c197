"""One SQLite file of many runs: opens it, finds the runs and reads them."""

import re
import sqlite3
import weakref
from collections.abc import Generator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import sqlalchemy as sql
from sqlalchemy import func, select
from sqlalchemy.exc import DBAPIError

from ... import migrations
from ...base.errors import DiskFullError, PtyscopeError, StoreError
from . import database, liveness
from .failures import failures
from .schema import heartbeats, log_events, log_runs
from .stored_recording import StoredRecording


class StoreFile:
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
            self._bind(database.connect_to_read(path) if revision else _scratch(""))
            if revision != migrations.HEAD:
                self.work_on_a_copy()
        with suppress(StoreError):  # a damaged store must still open, to be checked
            self._forget_dead_writers()

    def close(self) -> None:
        self._close()

    def work_on_a_copy(self, in_memory: bool = False) -> None:
        """From here on use a temporary copy, which can be migrated and indexed."""
        copy = _scratch(":memory:" if in_memory else "")
        try:
            with failures(self.path):
                self.raw.backup(copy)
                database.bring_up_to_date(copy, self.path)
        except DiskFullError:
            copy.close()
            if in_memory:
                raise
            self.work_on_a_copy(in_memory=True)
            return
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
    def writing(self, patience: float = database.PATIENCE_SECONDS) -> Generator[None]:
        if not self.writable:
            raise StoreError(f"{self.path} is read-only")
        lock = None if self.private else self.path
        with failures(self.path), database.transaction(self.raw, lock, patience):
            yield

    def summaries(self) -> list[dict[str, Any]]:
        """The `runs` view, oldest first."""
        rows = self.execute(sql.text("SELECT * FROM runs ORDER BY number"))
        summaries = [dict(zip(row._fields, row, strict=True)) for row in rows]
        for summary in summaries:
            if summary["status"] != "finished":
                live = liveness.is_live(self.path, summary["id"])
                summary["status"] = "recording" if live else "interrupted"
        return summaries

    def recordings(self, *where: sql.ColumnElement[bool]) -> list[StoredRecording]:
        runs = log_runs.c
        last = select(func.max(log_events.c.seq)).where(log_events.c.run == runs.key)
        query = select(runs.key, runs.id, runs.name, last.scalar_subquery()).where(*where)
        return [StoredRecording(self, *row) for row in self.execute(query.order_by(runs.key))]

    def find(self, reference: str) -> StoredRecording | None:
        """A run by `last`, its id, its name (the newest of that name) or a prefix of its id."""
        runs = log_runs.c
        reference = reference.encode(errors="replace").decode()
        if reference == "last":
            found = self.recordings(runs.key == select(func.max(runs.key)).scalar_subquery())
        else:
            found = self.recordings(runs.id == reference) or self.recordings(runs.name == reference)
        if found or not re.fullmatch("[0-9a-f]+", reference):
            return found[-1] if found else None
        found = self.recordings(runs.id.between(reference, reference + "g"))
        if len(found) > 1:
            raise PtyscopeError(f'{len(found)} run ids start with "{reference}"; give more of one')
        return found[0] if found else None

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

    def _forget_dead_writers(self) -> None:
        beating = self.recordings(log_runs.c.key.in_(select(heartbeats.c.run)))
        dead = [run for run in beating if not liveness.is_live(self.path, run.id)]
        if dead and self.writable:
            with self.writing(patience=0.2):
                keys = [run.key for run in dead]
                self.execute(sql.delete(heartbeats).where(heartbeats.c.run.in_(keys)))
                if not self.private:
                    for run in dead:
                        liveness.forget(self.path, run.id)


def _disconnect(connection: sql.Connection, raw: sqlite3.Connection) -> None:
    connection.close()
    raw.close()


def _scratch(name: str) -> sqlite3.Connection:
    """With an empty name, a database in memory that spills to an unnamed file."""
    return sqlite3.connect(name, isolation_level=None, check_same_thread=False)
