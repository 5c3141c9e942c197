"""Fills the derived tables from a replay."""

import json
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from ..base.errors import DiskFullError, PtyscopeError, StoreError, StoreLockedError
from ..base.progress import Progress, silent
from ..projection.playback import Playback, Track
from ..projection.replay import Replay
from ..projection.states import has_reports, skim_unless_timed
from ..store.derived import search_index
from ..store.derived.cache import Cache, CachePart, RunDeletedError
from ..store.sqlite import schema
from ..store.sqlite.database import LOCK_TIMEOUT
from ..store.sqlite.store_file import StoreFile
from ..store.sqlite.stored_recording import StoredRecording
from . import checkpoints
from .filler import ProjectionFiller
from .staleness import filled_through, is_fresh, stale_runs, stamp

if TYPE_CHECKING:
    from ..audit.verdict import Audit


INDEXED_AT_ONCE = 4 << 20  # a run with more output is indexed when it is first asked for


def refresh(
    store: StoreFile,
    parts: Sequence[CachePart],
    progress: Progress = silent,
    searching: bool = False,
    warn: Callable[[str], None] = warnings.warn,
) -> None:
    """Fill what is stale. A store that cannot be written to is swapped for a copy.

    A run that cannot be replayed is named and left out, so that the others can still be asked about.
    """

    def fill() -> None:
        stale = {run.key: run for part in parts for run in stale_runs(store, part)}
        if not (stale or (searching and search_index.lags(store))):
            return
        with store.writing(timeout=2):
            pass
        for run in progress(stale.values(), len(stale), "indexing"):
            try:
                index(run, parts, progress)
            except RunDeletedError:
                pass
            except (DiskFullError, StoreLockedError):
                raise
            except (PtyscopeError, MemoryError) as error:
                warn(f"{run.label} is left out: {str(error) or 'it takes too much memory'}")
        if searching:
            search_index.refill(store)

    try:
        fill()
    except StoreError:
        store.work_on_a_copy()
        fill()


def index_if_small(run: StoredRecording, progress: Progress = silent) -> None:
    """The run is safe in the log by now, so whatever goes wrong here just leaves it stale."""
    with suppress(PtyscopeError):
        if run.output_size() <= INDEXED_AT_ONCE:
            with run.store.writing(timeout=1):
                pass
            index(run, ("projection", "audit"), progress)


def index(run: StoredRecording, parts: Sequence[CachePart], progress: Progress = silent) -> None:
    if "audit" in parts and not is_fresh(run, "audit"):
        keep_audit(run, audit_and_index(run, progress))
    if "projection" in parts and not is_fresh(run, "projection"):
        _fill_projection(run, progress)


def audit_and_index(run: StoredRecording, progress: Progress) -> "Audit":
    """In one replay, if the projection would have to begin at the start too.

    The audit goes on if the store cannot be written to.
    """
    from ..audit.auditor import audit

    fillers: list[ProjectionFiller] = []

    def share(replay: Replay) -> Track:
        fillers.append(ProjectionFiller(run, replay, may_give_up=True))
        return fillers[0].along

    is_wanted = run.store.writable and filled_through(run, "projection") < 0
    track = Playback(run, progress=progress).tracker("auditing")
    result = audit(run, track=track, share=share if is_wanted else None)
    for filler in fillers:
        filler.finish()
    return result


def _fill_projection(run: StoredRecording, progress: Progress) -> None:
    """From the last checkpoint that is covered. A renderer's reports are in no checkpoint."""
    through = -1 if has_reports(run) else filled_through(run, "projection")
    resumed = checkpoints.resume(run, through - 1)
    filler, start = ProjectionFiller(run, resumed), resumed.seq
    events = progress(run.events(start + 1), run.last_seq - start, f"indexing {run.label}")
    resumed.play(filler.along(skim_unless_timed(resumed, run, events)))
    resumed.finish()
    filler.finish()


def keep_audit(run: StoredRecording, result: "Audit", timeout: float = LOCK_TIMEOUT) -> None:
    derived = Cache(run)
    checks = [
        check.model_dump(include=set(schema.cache_checks.c.keys())) for check in result.checks
    ]
    findings = [
        found.model_dump(include=set(schema.cache_findings.c.keys()))
        | {"lines": json.dumps(found.lines, ensure_ascii=False)}
        for found in result.findings
    ]
    with derived.writing(timeout):
        derived.replace(schema.cache_audits, [{"audit": result.pack()}])
        derived.replace(schema.cache_checks, checks)
        derived.replace(schema.cache_findings, findings)
        stamp(run, "audit", run.last_seq)
