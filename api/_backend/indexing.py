"""Keeps the derived tables fresh, and seeks with their checkpoints."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import astuple
from typing import TYPE_CHECKING, Any

from ...audit import VERSION as RULES_VERSION
from ...audit.tolerances import TOLERANCES
from ...projection import checkpoints, replay
from ...projection.checkpoints import Checkpoint, Checkpointer
from ...projection.rendered import LineCollector, RenderedLine
from ...projection.replay import Replay
from ...projection.states import State, StateCollector, has_reports
from ...store.base.errors import DiskFullError, StoreError
from ...store.derived import cache, search_index, steps
from ...store.derived.cache import Cache, CachePart, RunDeletedError
from ...store.events import ProcessEnded, ProcessStarted, Resize
from ...store.sqlite import schema
from ...store.sqlite.database import INDEXED_AT_ONCE, PATIENCE_SECONDS
from ...store.sqlite.store_file import StoreFile
from ...store.sqlite.stored_recording import StoredRecording
from .progress import Progress, silent

if TYPE_CHECKING:
    from ...audit.verdict import Audit

# A run's options never change, so the versions of the code are all that a stamp needs to name.
_PROJECTION = f"builtin {replay.VERSION}"
STAMPS: dict[CachePart, str] = {
    "checkpoints": f"{_PROJECTION}, format {checkpoints.FORMAT}",
    "projection": _PROJECTION,
    "audit": f"{_PROJECTION}, rules {RULES_VERSION}, tolerances {astuple(TOLERANCES)}",
}


def refresh(
    store: StoreFile,
    parts: Sequence[CachePart],
    progress: Progress = silent,
    searching: bool = False,
) -> None:
    """Fill what is stale. A store that cannot be written to is swapped for a copy."""
    stamps: dict[CachePart, str] = {part: STAMPS[part] for part in parts}
    if not (cache.stale_runs(store, stamps) or (searching and search_index.lags(store))):
        return
    try:
        with store.writing(patience=2):
            pass
    except StoreError:
        store.work_on_a_copy()

    def fill() -> None:
        for run in cache.stale_runs(store, stamps):
            with suppress(RunDeletedError):
                index(run, parts, progress)
        if searching:
            search_index.refill(store)

    for in_memory in (False, True):  # the temporary folder may be on the same full disk
        try:
            fill()
            return
        except DiskFullError:
            store.work_on_a_copy(in_memory)
    fill()


def index_if_small(
    run: StoredRecording | None, progress: Progress = silent, audit: "Audit | None" = None
) -> None:
    """The run is safe in the log by now, so a store that is busy or full just leaves it stale."""
    with suppress(StoreError):
        if run and run.output_size() <= INDEXED_AT_ONCE:
            with run.store.writing(patience=1):
                pass
            if audit:
                _keep_audit(run, audit)
            index(run, ("projection", "audit"), progress)


def index(run: StoredRecording, parts: Sequence[CachePart], progress: Progress = silent) -> None:
    derived = Cache(run)
    for part in parts:
        if derived.through(part, STAMPS[part]) < run.last_seq:
            (_fill_audit if part == "audit" else _fill_projection)(run, progress)


def seek(run: StoredRecording, seq: int, progress: Progress, history: bool) -> Replay:
    """The replay just after `seq`. It starts from a checkpoint, and leaves more on its way."""
    derived = Cache(run)
    if not history:
        hollow = _resume(run, derived, seq, history=False)
        first = hollow.seq + 1
        resized = any(first <= event.seq <= seq for event in run.of_kind(Resize.kind))
        if not resized and run.output_size(first, seq) < 2 * checkpoints.SPACING:
            hollow.play(run.events(first, seq))
            return hollow
    resumed = _resume(run, derived, seq)
    keeper = _Keeper(run, derived, optional=True)
    events = progress(run.events(resumed.seq + 1, seq), seq - resumed.seq, f"replaying {run.label}")
    resumed.play(Checkpointer(resumed, keeper.keep).along(events))
    return resumed


def checkpoints_hold(run: StoredRecording) -> bool:
    """Whether each checkpoint shows what a replay from the start shows there."""
    derived, fresh = Cache(run), Replay.of(run)
    for seq in derived.checkpoint_seqs():
        fresh.play(run.events(fresh.seq + 1, seq))
        resumed = checkpoints.resume(derived.checkpoint(seq) or b"", derived.blocks)
        if resumed is None or _contents(resumed) != _contents(fresh):
            return False
    return True


def _contents(replayed: Replay) -> object:
    return replayed.terminal.view(styles=False), replayed.terminal.view(history=False, styles=True)


def _resume(run: StoredRecording, derived: Cache, at_most: int, history: bool = True) -> Replay:
    saved = derived.checkpoint(min(derived.through("checkpoints", STAMPS["checkpoints"]), at_most))
    resumed = checkpoints.resume(saved, derived.blocks if history else None) if saved else None
    return resumed or Replay.of(run)


class _Keeper:
    def __init__(self, run: StoredRecording, derived: Cache, optional: bool) -> None:
        self._derived, self._optional = derived, optional
        self._keeping = run.store.writable

    def keep(self, checkpoint: Checkpoint) -> None:
        derived, stamp = self._derived, STAMPS["checkpoints"]
        patience = 0.5 if self._optional else PATIENCE_SECONDS
        try:
            if self._keeping:
                if derived.through("checkpoints", stamp) < 0:
                    derived.drop("checkpoints", patience=patience)
                with derived.writing(patience):
                    through = derived.through("checkpoints", stamp)
                    derived.add_checkpoint(*checkpoint)
                    derived.stamp("checkpoints", stamp, max(through, checkpoint.seq))
        except StoreError:
            self._keeping = False  # later checkpoints would name blocks that this one held
            if not self._optional:
                raise


def _fill_projection(run: StoredRecording, progress: Progress) -> None:
    """From the last checkpoint that is covered. A renderer's reports are in no checkpoint."""
    derived = Cache(run)
    through = -1 if has_reports(run) else derived.through("projection", STAMPS["projection"])
    resumed = _resume(run, derived, through - 1)
    start = resumed.seq
    states: list[dict[str, Any]] = []
    lines: list[RenderedLine] = []

    characters = 0

    def write() -> None:
        nonlocal characters
        with derived.writing():
            derived.add(schema.cache_states, states)
            derived.add_lines([line._asdict() for line in lines])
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

    def keep(checkpoint: Checkpoint) -> None:
        line_collector.finish()  # a later pass may go on from here
        keeper.keep(checkpoint)

    derived.drop("projection", after=start or -1)
    keeper, line_collector = (
        _Keeper(run, derived, optional=False),
        LineCollector(resumed, note_line),
    )
    collector = StateCollector(resumed, run.started.lab, note_state)
    for event in run.of_kind(ProcessStarted.kind, ProcessEnded.kind):
        if event.seq <= start:
            collector.after(event)
    resumed.follow(collector, line_collector)
    events = progress(run.events(start + 1), run.last_seq - start, f"indexing {run.label}")
    resumed.play(Checkpointer(resumed, keep).along(events))
    resumed.finish()
    write()
    with derived.writing():
        derived.stamp("projection", STAMPS["projection"], run.last_seq)


def _fill_audit(run: StoredRecording, progress: Progress) -> None:
    from ...audit.auditor import audit

    label = f"auditing {run.label}"
    _keep_audit(run, audit(run, track=lambda events: progress(events, run.last_seq, label)))


def _keep_audit(run: StoredRecording, result: "Audit") -> None:
    derived = Cache(run)
    checks = [
        check.model_dump(include=set(schema.cache_checks.c.keys())) for check in result.checks
    ]
    findings = [
        found.model_dump(include=set(schema.cache_findings.c.keys()))
        | {"lines": json.dumps(found.lines, ensure_ascii=False)}
        for found in result.findings
    ]
    with derived.writing():
        derived.replace(schema.cache_checks, checks)
        derived.replace(schema.cache_findings, findings)
        derived.stamp("audit", STAMPS["audit"], run.last_seq)


def _row(state: State) -> dict[str, Any]:
    return {
        "seq": state.seq,
        "micros": state.micros,
        "name": state.name,
        "text": state.view.text,
        "details": json.dumps(state.details(), ensure_ascii=False),
    }
