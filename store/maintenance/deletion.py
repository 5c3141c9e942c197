"""Deletes whole runs, and leaves none of their text in the file, its WAL or the search index.

A run is first hidden, in one transaction. The rest takes many short ones, so that recorders can
write in between, and a later command finishes it if this one is killed. Every write goes through
the WAL, so deleting needs a little room on the disk. The less there is, the shorter the steps.
"""

import math
import sqlite3
from collections.abc import Sequence

import sqlalchemy as sql
from sqlalchemy import func, select

from ...base.errors import DiskFullError, PtyscopeError, StoreError
from ..derived import cache
from ..sqlite import database, liveness
from ..sqlite.disk_space import free_bytes
from ..sqlite.failures import failures, sqlite_code
from ..sqlite.schema import heartbeats, hidden_runs, log_commits, log_events, log_images, log_runs
from ..sqlite.store_file import StoreFile
from ..sqlite.stored_recording import StoredRecording

QUICKLY_REWRITTEN = 32 << 20  # VACUUM keeps the lock throughout, and takes well under 1 s for this
_LARGEST_STEP = 2 << 20
_A_ROW, _AN_IMAGE = 200, 200_000  # what they take, roughly
_LEAST_ROOM = 256 << 10  # with less, a run could be hidden and then not deleted
_AMPLE_ROOM = 32 << 20  # for any step, with the largest event in it


def prune(store: StoreFile, runs: Sequence[StoredRecording]) -> bool:
    """Returns whether the file was also rewritten, which `_may_rewrite` decides."""
    for run in runs:
        if liveness.is_alive(store.path, run.id):
            raise PtyscopeError(f"{run.label} is being recorded; prune it once it has ended")

    # A store is read-only here if it had no room to be opened for writing.
    if store.read_only or free_bytes(store.path) < _LEAST_ROOM:
        raise _no_room(store, "so nothing was deleted")
    outcome = "so nothing was deleted"
    store.raw.execute("PRAGMA temp_store = MEMORY")  # the temporary folder may be full too
    try:
        with failures(store.path), liveness.job(store.path) as job:
            with store.writing():
                for run in runs:
                    hide(store, run.key, run.id, job)
            outcome = "so the runs are out of sight, and still take their room"
            _delete_hidden(store, job)
        rewritten = _may_rewrite(store) and _rewrite(store)
        _empty_the_wal(store)
    except DiskFullError as error:
        raise _no_room(store, outcome) from error
    return rewritten


def delete_abandoned(store: StoreFile) -> None:
    """Delete what is left of an import or a prune that did not finish."""
    if not store.read_only and _abandoned_jobs(store):
        with failures(store.path), liveness.job(store.path) as job:
            _delete_hidden(store, job)


def hide(store: StoreFile, key: int, run_id: str, job: str) -> None:
    """Take a run out of every view, inside the caller's transaction."""
    row = {"run": key, "id": run_id, "job": job}
    store.execute(sql.insert(hidden_runs).prefix_with("OR REPLACE"), row)
    store.execute(sql.delete(log_runs).filter_by(key=key))
    store.execute(sql.delete(heartbeats).filter_by(run=key))


def _no_room(store: StoreFile, outcome: str) -> DiskFullError:
    needed = store.path.stat().st_size + 4 * _LEAST_ROOM  # the WAL never holds more than the file
    if database.pragma(store.raw, "auto_vacuum"):  # or else it shrinks only by being rewritten
        needed = min(needed, _AMPLE_ROOM)
    return DiskFullError(
        f"{store.path}: the disk has no room for the journal that makes deleting safe, {outcome}. "
        f"Free {math.ceil(needed / 2**20)} MiB, and prune again. Or copy the store to another disk "
        "with `ptyscope store backup OTHER.db`, prune it there with --store, and move it back"
    )


def _step_bytes(store: StoreFile) -> int:
    return min(_LARGEST_STEP, free_bytes(store.path) // 8)


def _give_way(store: StoreFile) -> None:
    """Between two steps. If room is short, the WAL gives back what it has taken."""
    if free_bytes(store.path) < _AMPLE_ROOM:
        with database.commit_lock(store.path, database.LOCK_TIMEOUT):
            _try_to_empty_the_wal(store)
    database.give_way()


def _abandoned_jobs(store: StoreFile) -> list[str]:
    jobs = store.execute(select(hidden_runs.c.job).distinct())
    return [job for (job,) in jobs if not liveness.is_alive(store.path, job)]


def _delete_hidden(store: StoreFile, job: str) -> None:
    """The runs that this job has hidden, and those of jobs that have died."""
    with store.writing():
        abandoned = hidden_runs.c.job.in_(_abandoned_jobs(store))
        store.execute(sql.update(hidden_runs).where(abandoned).values(job=job))
    keys = [key for (key,) in store.execute(select(hidden_runs.c.run).filter_by(job=job))]
    for key in keys:
        _delete_events(store, key)
        _shrink(store)
    if cached := [key for key in keys if cache.holds(store, key)]:
        cache.drop_runs(store, cached)
    with store.writing():
        store.execute(sql.delete(hidden_runs).filter_by(job=job))
    _shrink(store)


def _delete_events(store: StoreFile, key: int) -> None:
    events, commits = log_events.c, log_commits.c
    size = func.length(events.data)
    oldest = select(events.seq, size, events.image).filter_by(run=key).order_by(events.seq)
    while rows := store.execute(oldest.limit(2000)):
        images: set[str] = set()
        total, last, most = 0, 0, _step_bytes(store)
        for last, length, image in rows:  # noqa: B007
            total += (length or 0) + (_AN_IMAGE if image else _A_ROW)
            if image:
                images.add(image)
            if total > most:
                break
        unused = ~sql.exists().where(events.image == log_images.c.sha256)
        with store.writing():
            store.execute(
                sql.delete(log_commits).where(commits.run == key, commits.last_seq <= last)
            )
            store.execute(sql.delete(log_events).where(events.run == key, events.seq <= last))
            store.execute(sql.delete(log_images).where(log_images.c.sha256.in_(images), unused))
        _give_way(store)


def _shrink(store: StoreFile) -> None:
    """Hand free pages back to the disk. A store of the first format can only be rewritten."""
    raw = store.raw
    with failures(store.path):
        while database.pragma(raw, "auto_vacuum") and database.pragma(raw, "freelist_count"):
            pages = _step_bytes(store) // database.pragma(raw, "page_size") + 1
            with database.commit_lock(store.path, database.LOCK_TIMEOUT):
                # `execute` would stop after the first page.
                raw.executescript(f"PRAGMA incremental_vacuum({pages})")
            _give_way(store)


def _may_rewrite(store: StoreFile) -> bool:
    """Deleted rows are zeroed, but only a rewrite is sure to leave no stray copy of one in a page."""
    return _is_small(store) or not liveness.anyone_is_recording(store.path)


def _is_small(store: StoreFile) -> bool:
    pages = database.pragma(store.raw, "page_count") - database.pragma(store.raw, "freelist_count")
    return pages * database.pragma(store.raw, "page_size") <= QUICKLY_REWRITTEN


def _rewrite(store: StoreFile) -> bool:
    """A long rewrite is given up when a recorder starts. Returns whether it was finished."""
    raw = store.raw
    if not _is_small(store):
        raw.execute("PRAGMA temp_store = DEFAULT")  # VACUUM builds the whole new file there
        raw.set_progress_handler(lambda: liveness.anyone_is_recording(store.path), 20_000)
    with failures(store.path), database.commit_lock(store.path, database.LOCK_TIMEOUT):
        try:
            raw.execute("PRAGMA auto_vacuum = INCREMENTAL")
            raw.execute("VACUUM")
        except sqlite3.OperationalError as error:
            # A file that has shrunk already can do without, if there is no room for it.
            no_room = sqlite_code(error) == sqlite3.SQLITE_FULL
            if sqlite_code(error) == sqlite3.SQLITE_INTERRUPT:
                return False
            if no_room and not database.pragma(raw, "freelist_count"):
                return False
            raise
        finally:
            raw.set_progress_handler(None, 0)
    return True


def _empty_the_wal(store: StoreFile) -> None:
    """It waits for readers in short turns, since no recorder can commit while it does."""
    with failures(store.path):
        for _ in range(int(database.LOCK_TIMEOUT * 4)):
            with database.commit_lock(store.path, database.LOCK_TIMEOUT):
                if _try_to_empty_the_wal(store):
                    return
            database.give_way()
    raise StoreError(
        f"{store.path}: the runs are deleted, but a reader keeps their text in the WAL; "
        "close it, and run `store prune` with no runs"
    )


def _try_to_empty_the_wal(store: StoreFile) -> bool:
    store.raw.execute("PRAGMA busy_timeout = 200")
    try:
        return not database.pragma(store.raw, "wal_checkpoint(TRUNCATE)")
    finally:
        store.raw.execute(f"PRAGMA busy_timeout = {int(database.LOCK_TIMEOUT * 1000)}")
