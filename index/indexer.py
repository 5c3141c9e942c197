"""Fills the derived tables from a replay."""

import json
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from ..audit.run import Run
from ..base.errors import DiskFullError, PtyscopeError, StoreError, StoreLockedError
from ..base.progress import Progress, silent
from ..projection.checkpoints import Checkpoint, Checkpointer
from ..projection.replay import Replay
from ..projection.shown_lines import LineCollector, RenderedLine
from ..projection.states import State, StateCollector, has_reports
from ..store.derived import search_index, steps
from ..store.derived.cache import Cache, CachePart, RunDeletedError
from ..store.events import ProcessEnded, ProcessStarted
from ..store.sqlite import schema
from ..store.sqlite.database import LOCK_TIMEOUT
from ..store.sqlite.store_file import StoreFile
from ..store.sqlite.stored_recording import StoredRecording
from .staleness import filled_through, is_fresh, stale_runs, stamp

if TYPE_CHECKING:
    from ..audit.verdict import Audit


from . import checkpoints as stored_checkpoints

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
    if "projection" in parts and not is_fresh(run, "projection"):
        _fill_projection(run, progress)
    if "audit" in parts and not is_fresh(run, "audit"):
        keep_audit(run, Run(run, progress=progress).judge())


def collector_at(
    resumed: Replay, run: StoredRecording, found: Callable[[State], None], in_full: bool = False
) -> StateCollector:
    collector = StateCollector(resumed, run.started.lab, found, in_full)
    for event in run.of_kind(ProcessStarted.kind, ProcessEnded.kind):
        if event.seq <= resumed.seq:
            collector.after(event)
    resumed.follow(collector)
    return collector


def _fill_projection(run: StoredRecording, progress: Progress) -> None:
    """From the last checkpoint that is covered. A renderer's reports are in no checkpoint."""
    derived = Cache(run)
    through = -1 if has_reports(run) else filled_through(run, "projection")
    resumed = stored_checkpoints.resume(run, through - 1)
    start = resumed.seq
    states: list[dict[str, Any]] = []
    lines: list[RenderedLine] = []

    characters, digests, digests_from = 0, set[int](), start + 1

    def write() -> None:
        nonlocal characters
        with derived.writing():
            derived.add(schema.cache_states, states)
            digests.update(derived.add_lines([line._asdict() for line in lines]))
        states.clear()
        lines.clear()
        characters = 0

    def write_if_enough(more: int) -> None:
        nonlocal characters
        characters += more
        if len(lines) >= steps.ROWS_AT_A_TIME or characters >= steps.CHARACTERS_AT_A_TIME:
            write()

    def note_line(line: RenderedLine) -> None:
        lines.append(line)
        write_if_enough(len(line.text))

    def note_state(state: State) -> None:
        states.append(_row(state))
        write_if_enough(len(states[-1]["text"]))

    def write_the_digests() -> None:
        nonlocal digests_from
        write()
        with derived.writing():
            derived.add_line_digests(digests_from, digests)
        digests.clear()
        digests_from = resumed.seq + 1

    def keep(checkpoint: Checkpoint) -> None:
        line_collector.begin_afresh()  # a later pass may go on from here
        write_the_digests()
        stored_checkpoints.keep(run, checkpoint)

    derived.drop("projection", after=start or -1)
    line_collector = LineCollector(resumed, note_line)
    collector_at(resumed, run, note_state)
    events = progress(run.events(start + 1), run.last_seq - start, f"indexing {run.label}")
    resumed.play(Checkpointer(resumed, keep).along(events))
    resumed.finish()
    write_the_digests()
    with derived.writing():
        stamp(run, "projection", run.last_seq)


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


def _row(state: State) -> dict[str, Any]:
    return {
        "seq": state.seq,
        "micros": state.micros,
        "name": state.name,
        "text": state.view.text,
        "details": json.dumps(state.details(), ensure_ascii=False),
    }
