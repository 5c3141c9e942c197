"""Looking after a store."""

import re
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from ..base.errors import PtyscopeError, StoreDamagedError, StoreError
from ..base.progress import Progress
from ..store.derived import cache
from ..store.derived.cache import Cache, CachePart
from ..store.maintenance import addition, copies, deletion, verification
from ..store.sqlite import database
from ..store.sqlite.store_file import StoreFile
from ..store.sqlite.stored_recording import StoredRecording
from . import indexer
from .checkpoints import checkpoints_hold
from .staleness import filled_through
from .stores import Store

_DERIVED: tuple[CachePart, ...] = ("projection", "audit")
_UNITS = {"m": 60, "h": 3600, "d": 86_400, "w": 604_800}


class Checked(NamedTuple):
    runs: int
    problems: list[str]
    whole: list[StoredRecording]  # the runs whose events match their checksums


def require_store(path: Path) -> None:
    if not path.exists():
        raise PtyscopeError(f"there is no store at {path}")


def check(opened: Store) -> Checked:
    problems = [
        problem
        for store in opened.progress([opened.log], 1, "checking the file")
        for problem in verification.check_file(store)
    ]
    runs = verification.list_runs(opened.log)
    whole: list[StoredRecording] = []
    for listed in opened.progress(runs, len(runs), "checking"):
        run, problem = verification.verify(listed, opened.progress)
        if problem is None:
            whole.append(run)
        try:
            found = [problem] if problem else list(_cache_problems(run, opened.progress))
        except StoreDamagedError:
            found = ["its derived tables cannot be checked, since a page is damaged"]
        except PtyscopeError as error:
            found = [str(error)]
        problems += [f"run {run.id[:8]}: {problem}" for problem in found]
    return Checked(len(runs), problems, whole)


def rebuild(opened: Store) -> int:
    opened.make_writable()
    cache.drop_all(opened.log)
    runs = opened.log.recordings()
    indexer.refresh(opened.log, _DERIVED, opened.progress, warn=opened.warn)
    return len(runs)


def merge(opened: Store, path: Path) -> copies.Merged:
    require_store(path)
    with closing(StoreFile(path, read_only=True)) as source:
        opened.make_writable()
        merged = copies.merge(opened.log, source, opened.progress)
    changed = [*merged.added, *merged.extended]
    for run in opened.progress(changed, len(changed), "indexing"):
        indexer.index_if_small(run, opened.progress)
    return merged


def require_writable(opened: Store) -> None:
    """Unlike `make_writable`, this needs no room on the disk."""
    if database.is_read_only(opened.path):
        raise StoreError(f"{opened.path} is read-only; name another store with --store")


def prune(opened: Store, runs: Sequence[StoredRecording]) -> bool:
    """Returns whether the whole file was rewritten."""
    if database.revision_of(opened.path) is None:
        opened.make_writable()
    return deletion.prune(opened.log, runs)


def choose_for_pruning(
    opened: Store, references: Sequence[str], older_than: str | None, keep: int | None
) -> list[StoredRecording]:
    """The runs named, and those that are both old enough and not among the newest to keep."""
    chosen = [opened.run(reference).id for reference in references]
    if older_than is not None or keep is not None:
        runs = [run for run in opened.runs() if run["status"] != "recording"]
        runs = runs[: max(len(runs) - (keep or 0), 0)]
        limit = _moment(older_than) if older_than else None
        chosen += [
            r["id"] for r in runs if limit is None or datetime.fromisoformat(r["added_at"]) < limit
        ]
    return [run for run in opened.log.recordings() if run.id in chosen]


def _moment(age: str) -> datetime:
    match = re.fullmatch(r"([0-9]{1,4})([mhdw])", age)
    if match is None:
        raise PtyscopeError(f'"{age}" is not an age; give one such as 90m, 12h, 30d or 2w')
    return datetime.now(UTC) - timedelta(seconds=int(match[1]) * _UNITS[match[2]])


def _cache_problems(run: StoredRecording, progress: Progress) -> Iterator[str]:
    """Parts that claim to be current are held against a replay into a throw-away store."""
    stored = Cache(run)
    parts: list[CachePart] = [
        part for part in _DERIVED if filled_through(run, part) == run.last_seq
    ]
    through = filled_through(run, "checkpoints")
    if not parts and through < 0:
        return
    with tempfile.TemporaryDirectory() as folder:  # noqa: SIM117
        with closing(StoreFile(Path(folder, "fresh.db"), create=True)) as scratch:
            (copy,) = addition.add(scratch, [run.with_progress(progress, "copying")])
            indexer.index(copy, parts, progress)
            fresh = Cache(copy)
            for table in (table for part in parts for table in cache.TABLES[part]):
                if stored.rows(table) != fresh.rows(table):
                    view = table.name.removeprefix("cache_")
                    yield f"its {view} differ from a fresh replay; `store rebuild` fixes that"
            if through >= 0 and not checkpoints_hold(run, progress):
                yield "a checkpoint differs from a fresh replay; `store rebuild` fixes that"
