"""One SQLite file of many runs: finds them, reads them and adds whole ones."""

import json
import re
import sqlite3
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import sqlalchemy as sql
from sqlalchemy import func, select
from sqlalchemy.exc import DBAPIError

from .. import migrations
from . import appending, database, liveness
from .errors import PtyscopeError, StoreError
from .events import Event, Output
from .recording import Recording
from .schema import heartbeats, log_events, log_images, log_runs
from .validation import build_payload

_PAGE = 256  # events read at a time, so that no read transaction stays open for long
_RUN_ID = re.compile(r"[0-9a-f]{32}")


class Store:
    def __init__(self, path: Path, create: bool = False, read_only: bool = False) -> None:
        """Open a store. One that is read-only or not there yet is never written to."""
        self.path = path
        revision = database.revision_of(path) if path.exists() else None
        self.read_only = not create and (
            read_only or revision is None or database.is_read_only(path)
        )
        self.private = False  # whether this is a throw-away copy
        if not self.read_only:
            database.prepare(path)
        with database.failures(path):
            self._bind(database.connect(path, self.read_only) if revision or create else _scratch())
        if self.read_only and revision != migrations.HEAD:
            self.work_on_a_copy()
        self._forget_dead_writers()

    def close(self) -> None:
        self.connection.close()
        self.raw.close()

    def work_on_a_copy(self) -> None:
        """From here on use a temporary copy, which can be migrated and indexed."""
        with database.failures(self.path):
            copy = _scratch()
            self.raw.backup(copy)
            self.close()
            database.bring_up_to_date(copy, self.path)
        self.private = True
        self._bind(copy)

    @property
    def writable(self) -> bool:
        return self.private or not self.read_only

    def execute(self, statement: sql.Executable, values: Any = None) -> Sequence[Any]:
        with database.failures(self.path):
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
        with database.failures(self.path), database.transaction(self.raw, lock, patience):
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

    def recordings(self, *where: sql.ColumnElement[bool]) -> list["StoredRecording"]:
        runs = log_runs.c
        last = select(func.max(log_events.c.seq)).where(log_events.c.run == runs.key)
        query = select(runs.key, runs.id, runs.name, last.scalar_subquery()).where(*where)
        return [StoredRecording(self, *row) for row in self.execute(query.order_by(runs.key))]

    def find(self, reference: str) -> "StoredRecording | None":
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

    def add(self, *recordings: Recording) -> list["StoredRecording"]:
        """Store whole recordings, all or none. Each keeps its id, unless that is taken."""
        keys: list[int] = []
        with self.writing():
            for recording in recordings:
                run_id = recording.id or ""
                if not _RUN_ID.fullmatch(run_id) or self.recordings(log_runs.c.id == run_id):
                    run_id = appending.new_run_id()
                tip = appending.start_run(self.raw, run_id, recording.name)
                keys.append(appending.append(self.raw, tip, recording.events()).key)
        return self.recordings(log_runs.c.key.in_(keys))

    def _bind(self, raw: sqlite3.Connection) -> None:
        self.raw = raw
        engine = sql.create_engine(
            "sqlite://", creator=lambda: raw, poolclass=sql.StaticPool, isolation_level="AUTOCOMMIT"
        )
        self.connection = engine.connect()

    def _forget_dead_writers(self) -> None:
        beating = self.recordings(log_runs.c.key.in_(select(heartbeats.c.run)))
        dead = [run for run in beating if not liveness.is_live(self.path, run.id)]
        if dead and self.writable:
            with suppress(StoreError), self.writing(patience=0.2):
                keys = [run.key for run in dead]
                self.execute(sql.delete(heartbeats).where(heartbeats.c.run.in_(keys)))
                for run in [] if self.private else dead:
                    liveness.forget(self.path, run.id)


def _scratch() -> sqlite3.Connection:
    """A database in memory that spills to an unnamed file."""
    return sqlite3.connect("", isolation_level=None, check_same_thread=False)


class StoredRecording(Recording):
    """A run as far as it had got when it was looked up."""

    def __init__(self, store: Store, key: int, run_id: str, name: str | None, last: int) -> None:
        self.store, self.key, self.name, self.last_seq = store, key, name, last
        self.id: str = run_id  # pyright: ignore[reportIncompatibleVariableOverride]

    def events(self, first: int = 0, last: int | None = None) -> Iterator[Event]:
        last = self.last_seq if last is None else min(last, self.last_seq)
        for start in range(first, last + 1, _PAGE):
            yield from self._read(log_events.c.seq.between(start, min(start + _PAGE - 1, last)))

    def of_kind(self, *kinds: str) -> Iterator[Event]:
        kind = log_events.c.kind
        indexed = kind != sql.literal_column("'output'")  # names the partial index
        matching = select(log_events.c.key).where(
            log_events.c.run == self.key, indexed, kind.in_(kinds)
        )
        events = self._read(log_events.c.key.in_(matching), by_run=False)
        return (event for event in events if event.seq <= self.last_seq)

    def seq_at(self, micros: int) -> int:
        events = log_events.c
        query = select(events.seq).where(events.run == self.key, events.micros <= micros)
        seq = self.store.scalar(query.order_by(events.micros.desc(), events.seq.desc()).limit(1))
        return min(seq or 0, self.last_seq)

    def output_size(self, first: int = 0, last: int | None = None) -> int:
        events = log_events.c
        span = events.seq.between(first, self.last_seq if last is None else last)
        total = select(func.sum(func.length(events.data))).where(span)
        return self.store.scalar(total.where(events.run == self.key, events.kind == "output")) or 0

    def _read(self, where: sql.ColumnElement[bool], by_run: bool = True) -> Iterator[Event]:
        events = log_events.c
        data = func.coalesce(events.data, log_images.c.png)
        query = (
            select(events.seq, events.micros, events.kind, events.version, events.payload, data)
            .select_from(log_events.outerjoin(log_images, log_images.c.sha256 == events.image))
            .where(where, events.run == self.key if by_run else sql.true())
            .order_by(events.seq)
        )
        for seq, micros, kind, version, text, data in self.store.execute(query):
            if kind == Output.kind and type(data) is bytes:
                yield Event(seq, micros, Output(data))
                continue
            try:
                fields = json.loads(text or "{}") | ({} if data is None else {"data": data})
                yield Event(seq, micros, build_payload(kind, version, fields))
            except (PtyscopeError, ValueError, TypeError) as error:
                raise StoreError(f"{self.store.path}: {self.label}, seq {seq}: {error}") from None
