"""Stores whole recordings. They are hidden until all of them are in, and then shown at once."""

import re
from collections.abc import Sequence
from contextlib import suppress

import sqlalchemy as sql
from sqlalchemy import select

from ...base.errors import StoreError
from ...base.progress import Progress, silent
from ..recording import Recording
from ..sqlite import appender, liveness
from ..sqlite.failures import failures
from ..sqlite.schema import hidden_runs, log_runs
from ..sqlite.store_file import StoreFile
from ..sqlite.stored_recording import StoredRecording
from . import deletion

_RUN_ID = re.compile(r"[0-9a-f]{32}")


def add(
    store: StoreFile, recordings: Sequence[Recording], progress: Progress = silent
) -> list[StoredRecording]:
    """All or none. Each keeps its id, unless that is taken."""
    try:
        with failures(store.path), liveness.job(store.path) as job:
            rows = [
                _add_hidden(store, recording, job)
                for recording in progress(recordings, len(recordings), "adding")
            ]
            _show(store, rows, job)
    except BaseException:
        with suppress(StoreError):  # or else the next command does it
            deletion.delete_abandoned(store)
        raise
    return store.recordings(log_runs.c.key.in_([row["key"] for row in rows]))


def extend(run: StoredRecording, longer: Recording) -> None:
    """Append what a longer copy of a run has beyond it."""
    store, expected = run.store, run.last_seq
    for batch in appender.batches(longer.events(run.last_seq + 1)):
        with store.writing():
            tip, last_seq = appender.tip_of(store.raw, run.key)
            if last_seq != expected:
                raise StoreError(f"{store.path}: another program is adding to {run.label}")
            appender.append(store.raw, tip, batch)
        expected = batch[-1].seq


def _add_hidden(store: StoreFile, recording: Recording, job: str) -> dict[str, object]:
    """Returns the row that the run will have in `log_runs`."""
    with store.writing():
        run_id = recording.id or ""
        if not _RUN_ID.fullmatch(run_id) or _is_taken(store, run_id):
            run_id = appender.new_run_id()
        tip = appender.start_run(store.raw, run_id, recording.name)
        (row,) = store.execute(select(log_runs).where(log_runs.c.key == tip.key))
        deletion.hide(store, tip.key, run_id, job)
    for batch in appender.batches(recording.events()):  # reading one gives others their turn
        with store.writing():
            tip = appender.append(store.raw, tip, batch)
    return row._asdict()


def _is_taken(store: StoreFile, run_id: str) -> bool:
    jobs = store.execute(select(hidden_runs.c.job).where(hidden_runs.c.id == run_id))
    being_added = any(liveness.is_alive(store.path, job) for (job,) in jobs)
    return being_added or bool(store.execute(select(log_runs.c.key).filter_by(id=run_id)))


def _show(store: StoreFile, rows: list[dict[str, object]], job: str) -> None:
    with store.writing():
        if len(store.execute(select(hidden_runs.c.run).filter_by(job=job))) != len(rows):
            raise StoreError(f"{store.path}: another program took this import for an abandoned one")
        for row in rows:
            store.execute(sql.insert(log_runs), row)
        store.execute(sql.delete(hidden_runs).filter_by(job=job))
