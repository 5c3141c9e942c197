"""When a part of a run's derived tables is stale: its stamp names other code, or the run has grown."""

import hashlib
from dataclasses import astuple
from pathlib import Path

import sqlalchemy as sql
from sqlalchemy import func, select

from .. import audit as audit_package
from ..audit.tolerances import TOLERANCES
from ..projection import checkpoints, replay
from ..store.derived.cache import CachePart
from ..store.sqlite.schema import cache_stamps, log_events, log_runs
from ..store.sqlite.store_file import StoreFile
from ..store.sqlite.stored_recording import StoredRecording


def _digest_of_the_rules() -> str:
    """`audit` answers from the cache, and must not do so to someone who has just edited a rule."""
    digest = hashlib.sha256()
    for folder in ("rules", "models", "exact"):
        for path in sorted((Path(audit_package.__file__).parent / folder).glob("*.*")):
            digest.update(path.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:12]


# A run's options never change, so the versions of the code are all that a stamp needs to name.
_PROJECTION = f"builtin {replay.VERSION}"
_RULES = f"rules {audit_package.VERSION} {_digest_of_the_rules()}"
STAMPS: dict[CachePart, str] = {
    "checkpoints": f"{_PROJECTION}, format {checkpoints.FORMAT}",
    "projection": _PROJECTION,
    "audit": f"{_PROJECTION}, {_RULES}, tolerances {astuple(TOLERANCES)}",
}


def stamp(run: StoredRecording, part: CachePart, last_seq: int) -> None:
    """Inside the transaction that has filled a part so far."""
    row = {"run": run.key, "part": part, "stamp": STAMPS[part], "last_seq": last_seq}
    run.store.execute(sql.insert(cache_stamps).prefix_with("OR REPLACE"), row)


def filled_through(run: StoredRecording, part: CachePart) -> int:
    """-1 if it is not filled, or was filled by other code."""
    query = select(cache_stamps.c.last_seq).filter_by(run=run.key).where(_by_this_code(part))
    last_seq = run.store.scalar(query)
    return -1 if last_seq is None else last_seq


def is_fresh(run: StoredRecording, part: CachePart) -> bool:
    return filled_through(run, part) >= run.last_seq


def stale_runs(store: StoreFile, part: CachePart) -> list[StoredRecording]:
    """Those of which `is_fresh` is false, in one query."""
    stamps, events = cache_stamps.c, log_events.c
    last_seq = select(func.max(events.seq)).where(events.run == stamps.run).scalar_subquery()
    fresh = select(stamps.run).where(_by_this_code(part), stamps.last_seq >= last_seq)
    return store.recordings(log_runs.c.key.not_in(fresh))


def _by_this_code(part: CachePart) -> sql.ColumnElement[bool]:
    return sql.and_(cache_stamps.c.part == part, cache_stamps.c.stamp == STAMPS[part])
