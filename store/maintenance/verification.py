"""Finds which runs of a store are whole, in a file that may be damaged.

One damaged page is either of a table or of an index, so what cannot be read through the one is
read through the other.
"""

import hashlib
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import sqlalchemy as sql
from sqlalchemy import select

from ...base.errors import StoreDamagedError, StoreError
from ...base.progress import Progress, silent
from ..derived import search_index
from ..sqlite import appender
from ..sqlite.connection import Connection
from ..sqlite.schema import log_commits, log_events
from ..sqlite.store_file import StoreFile
from ..sqlite.stored_recording import StoredRecording

UNREADABLE = "a page that it needs is damaged"
UNVERIFIED = "its events can all be read, but the page with their checksums is damaged"


class Verified(NamedTuple):
    run: StoredRecording
    problem: str | None

    @property
    def can_be_copied(self) -> bool:
        return self.problem in (None, UNVERIFIED)


def check_file(store: Connection) -> Iterator[str]:
    try:
        rows = store.execute(sql.text("PRAGMA integrity_check(20)"))
    except StoreDamagedError:
        yield "SQLite: the file has a page that cannot be read"
        return
    lines = [line for row in rows for line in row[0].splitlines()]
    yield from (f"SQLite: {line}" for line in lines if line != "ok" and not line.startswith("***"))
    try:
        if not search_index.is_whole(store):
            yield "the search index does not match the lines; `store rebuild` fixes that"
    except StoreError:
        yield "the search index cannot be read"


def list_runs(store: StoreFile) -> list[StoredRecording]:
    try:
        return store.recordings()
    except StoreDamagedError:
        pass
    rows = _first_readable(
        store,
        "SELECT key, id, name FROM log_runs NOT INDEXED",
        "SELECT a.key, a.id, b.name FROM log_runs a INDEXED BY sqlite_autoindex_log_runs_1"
        " JOIN log_runs b INDEXED BY log_runs_by_name ON +a.key = +b.key ORDER BY +a.key",
    )
    return [StoredRecording(store, key, run_id, name, -1) for key, run_id, name in rows]


def verify(run: StoredRecording, progress: Progress = silent) -> Verified:
    """A killed run is verified up to its last commit. Read the run through what this returns."""
    try:
        run = run.as_it_is_now()
        return Verified(run, _problem_of(run, progress))
    except StoreDamagedError:
        pass
    try:
        run = _Salvaged(run)
        return Verified(run, _problem_of(run, progress))
    except StoreDamagedError:
        return Verified(run, UNREADABLE)


def _problem_of(run: StoredRecording, progress: Progress) -> str | None:
    commits = _commits(run)
    checksum, start, expected = hashlib.sha256(appender.first_checksum(run.id, run.name)), 0, 0
    for record in progress(run.records(), run.last_seq, f"verifying {run.label}"):
        if record.seq != expected:
            return f"seq {expected} is missing"
        if record.image:
            png = run.image(record.image)
            if not isinstance(png, bytes) or hashlib.sha256(png).hexdigest() != record.image:
                return f"the screenshot at seq {record.seq} is missing, or does not match its hash"
        checksum.update(appender.fingerprint(record))
        checksum.update(
            record.data if isinstance(record.data, bytes) else str(record.data or "").encode()
        )
        expected += 1
        if commits and record.seq in commits:
            if checksum.digest() != commits[record.seq]:
                return f"the events from seq {start} to {record.seq} do not match their checksum"
            checksum, start = hashlib.sha256(checksum.digest()), expected
    if commits is None:
        return UNVERIFIED
    if start < expected or not expected:
        return f"the events from seq {start} on have no checksum"
    if max(commits) > run.last_seq and not _has_grown(run):
        return f"the events after seq {run.last_seq} are missing"
    return None


def _has_grown(run: StoredRecording) -> bool:
    events = log_events.c
    return bool(run.store.execute(select(events.seq).filter_by(run=run.key, seq=run.last_seq + 1)))


def _commits(run: StoredRecording) -> dict[int, bytes] | None:
    query = select(log_commits.c.last_seq, log_commits.c.checksum).filter_by(run=run.key)
    try:
        return {last_seq: checksum for last_seq, checksum in run.store.execute(query)}  # noqa: C416
    except StoreDamagedError:
        return None


class _Salvaged(StoredRecording):
    """A run whose events are found without the usual index."""

    def __init__(self, run: StoredRecording) -> None:
        rows = _first_readable(
            run.store,
            "SELECT key FROM log_events INDEXED BY log_events_by_time WHERE run = :run",
            "SELECT key FROM log_events INDEXED BY sqlite_autoindex_log_events_1 WHERE run = :run",
            run=run.key,
        )
        self._keys = sorted(key for (key,) in rows)
        super().__init__(run.store, run.key, run.id, run.name, len(self._keys) - 1)

    def image(self, sha256: str) -> bytes | None:
        try:
            return super().image(sha256)
        except StoreDamagedError:
            query = sql.text("SELECT png FROM log_images WHERE rowid = :rowid")
            return self.store.scalar(query.bindparams(rowid=self._image_rows.get(sha256)))

    @cached_property
    def _image_rows(self) -> dict[str, int]:
        rows = self.store.execute(sql.text("SELECT sha256, rowid FROM log_images NOT INDEXED"))
        return {sha256: rowid for sha256, rowid in rows}  # noqa: C416

    def _rows(self, first: int, last: int) -> Sequence[Any]:
        return self._select(log_events.c.key.in_(self._keys[first : last + 1]))


def _first_readable(store: Connection, first: str, second: str, **values: int) -> Sequence[Any]:
    try:
        return store.execute(sql.text(first), values)
    except StoreDamagedError:
        return store.execute(sql.text(second), values)
