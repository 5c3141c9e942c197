"""Verifies, copies, merges and prunes stores."""

import hashlib
import os
import sqlite3
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import sqlalchemy as sql
from sqlalchemy import select

from . import appending, cache, database, liveness
from .appending import Record
from .errors import PtyscopeError, StoreError
from .schema import log_commits, log_events, log_images, log_runs, pruning
from .store import Store, StoredRecording

_PAGE = 256


class Merged(NamedTuple):
    added: list[StoredRecording]
    extended: list[StoredRecording]  # they were still being recorded when they were last merged
    known: int


def check_file(store: Store) -> Iterator[str]:
    rows = store.execute(sql.text("PRAGMA integrity_check(20)"))
    yield from (f"SQLite: {row[0]}" for row in rows if row[0] != "ok")
    for digest in [row[0] for row in store.execute(select(log_images.c.sha256))]:
        png = store.scalar(select(log_images.c.png).where(log_images.c.sha256 == digest))
        if not isinstance(png, bytes) or hashlib.sha256(png).hexdigest() != digest:
            yield f"the screenshot {digest[:12]} does not match its hash"
    events = log_events.c
    lacking = events.image.not_in(select(log_images.c.sha256)) & events.image.is_not(None)
    if store.execute(select(events.key).where(lacking).limit(1)):
        yield "a screenshot's image is missing"
    if not cache.index_is_whole(store):
        yield "the search index does not match the lines; `store rebuild` mends that"


def check_log(run: StoredRecording) -> str | None:
    """What is wrong with a run's chain of checksums. A killed run is verified up to its last commit."""
    query = select(log_commits.c.last_seq, log_commits.c.checksum).where(
        log_commits.c.run == run.key
    )
    commits = {row[0]: row[1] for row in run.store.execute(query)}
    checksum, start, expected = hashlib.sha256(appending.first_checksum(run.id, run.name)), 0, 0
    for record in _records(run):
        if record.seq != expected:
            return f"seq {expected} is missing"
        checksum.update(appending.fingerprint(record))
        checksum.update(
            record.data if isinstance(record.data, bytes) else str(record.data or "").encode()
        )
        expected += 1
        if record.seq in commits:
            if checksum.digest() != commits[record.seq]:
                return f"the events from seq {start} to {record.seq} do not match their checksum"
            checksum, start = hashlib.sha256(checksum.digest()), expected
    if start < expected or not expected:
        return f"the events from seq {start} on have no checksum"
    grown = run.store.recordings(log_runs.c.key == run.key)[0].last_seq
    return f"the events after seq {grown} are missing" if max(commits) > grown else None


def backup(store: Store, target: Path) -> None:
    """A copy as of one moment. Copying the file would leave out what is still in its WAL."""
    if target.exists() and (not target.is_file() or target.stat().st_size):
        raise PtyscopeError(f"{target} is there already; name a new file")
    with database.failures(target):
        database.create_private(target)
        target.chmod(0o600)
        try:
            store.raw.execute("VACUUM INTO ?", (os.fspath(target.absolute()),))
            copy = database.connect(target)
            copy.execute("PRAGMA journal_mode = WAL")
            copy.close()
        except BaseException:
            target.unlink()
            raise


def merge(store: Store, source: Store) -> Merged:
    """Add the runs that the store lacks. Each is verified first, and a bad one stops all of them."""
    added: list[StoredRecording] = []
    longer: list[tuple[StoredRecording, StoredRecording]] = []
    runs = source.recordings()
    for run in runs:
        ours = next(iter(store.recordings(log_runs.c.id == run.id)), None)
        if ours is None or ours.last_seq < run.last_seq:
            if problem := check_log(run):
                raise StoreError(
                    f"{source.path}: {run.label}: {problem}; nothing was merged from it"
                )
            added += [run] * (ours is None)
        if ours and ours.event(shared := min(ours.last_seq, run.last_seq)) != run.event(shared):
            raise StoreError(f"{source.path}: {run.label} has the id of a different run here")
        if ours and ours.last_seq < run.last_seq and not liveness.is_live(store.path, run.id):
            longer.append((ours, run))
    for ours, run in longer:
        with store.writing():
            last = select(log_commits.c.checksum).filter_by(run=ours.key, last_seq=ours.last_seq)
            tip = appending.Tip(ours.key, store.scalar(last))
            appending.append(store.raw, tip, run.events(ours.last_seq + 1))
    extended = store.recordings(log_runs.c.key.in_([ours.key for ours, _ in longer]))
    return Merged(
        store.add(*added) if added else [], extended, len(runs) - len(added) - len(longer)
    )


def prune(store: Store, runs: Sequence[StoredRecording]) -> None:
    """Delete whole runs, and leave none of their text in the file, its WAL or the search index."""
    for run in runs:
        if liveness.is_live(store.path, run.id):
            raise PtyscopeError(f"{run.label} is being recorded; prune it once it has ended")
    store.execute(sql.text("PRAGMA secure_delete = ON"))
    with store.writing():
        for run in runs:
            for part in cache.TABLES:
                cache.Cache(run).drop(part)
            store.execute(sql.insert(pruning), {"run": run.key})
            store.execute(sql.delete(log_runs).where(log_runs.c.key == run.key))
        cache.rebuild_index(store)  # deleting from it only adds tombstones, which hold the text too
    compact(store)


def compact(store: Store) -> None:
    with database.failures(store.path), database.commit_lock(store.path, database.PATIENCE_SECONDS):
        store.raw.execute("VACUUM")
        if store.raw.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
            raise sqlite3.OperationalError(
                "the runs are deleted, but a reader keeps their text in the WAL; "
                "close it, and run `store prune` with no runs"
            )


def _records(run: StoredRecording) -> Iterator[Record]:
    columns = [log_events.c[name] for name in Record._fields]
    for start in range(0, (run.last_seq or 0) + 1, _PAGE):
        page = log_events.c.seq.between(start, min(start + _PAGE - 1, run.last_seq or 0))
        query = select(*columns).where(log_events.c.run == run.key, page).order_by(log_events.c.seq)
        yield from (Record(*row) for row in run.store.execute(query))
