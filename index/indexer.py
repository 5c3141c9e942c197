"""Keeps the derived tables fresh, and seeks with their checkpoints."""

import hashlib
import json
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import astuple
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .. import audit as audit_package
from ..audit.tolerances import TOLERANCES
from ..base.errors import DiskFullError, PtyscopeError, StoreError, StoreLockedError
from ..base.progress import Progress, silent
from ..projection import checkpoints, replay
from ..projection.checkpoints import Checkpoint, Checkpointer
from ..projection.rendered import LineCollector, RenderedLine
from ..projection.replay import Replay
from ..projection.states import State, StateCollector, has_reports
from ..store.derived import cache, search_index, steps
from ..store.derived.cache import Cache, CachePart, RunDeletedError
from ..store.events import Mark, ProcessEnded, ProcessStarted, Resize, RunEnded
from ..store.sqlite import schema
from ..store.sqlite.database import INDEXED_AT_ONCE, PATIENCE_SECONDS
from ..store.sqlite.store_file import StoreFile
from ..store.sqlite.stored_recording import StoredRecording

if TYPE_CHECKING:
    from ..audit.verdict import Audit


def _digest_of_the_rules() -> str:
    """`audit` answers from the cache, and must not do so to someone who has just edited a rule."""
    digest = hashlib.sha256()
    for folder in ("rules", "models"):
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
    stamps: dict[CachePart, str] = {part: STAMPS[part] for part in parts}
    if not (cache.stale_runs(store, stamps) or (searching and search_index.lags(store))):
        return
    try:
        with store.writing(patience=2):
            pass
    except StoreError:
        store.work_on_a_copy()

    def fill() -> None:
        stale = cache.stale_runs(store, stamps)
        for run in progress(stale, len(stale), "indexing") if stale[1:] else stale:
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
    """The run is safe in the log by now, so whatever goes wrong here just leaves it stale."""
    with suppress(PtyscopeError):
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


def kept_audit(run: StoredRecording) -> "Audit | None":
    from ..audit.verdict import Audit

    derived = Cache(run)
    with suppress(StoreError):
        if derived.through("audit", STAMPS["audit"]) == run.last_seq:
            return Audit.unpack(derived.audit() or b"")
    return None


def audit_of(run: StoredRecording, progress: Progress) -> "Audit":
    """With the default options. A finished run is replayed only the first time."""
    if kept := kept_audit(run):
        return kept
    result = _audit(run, progress)
    if isinstance(run.event(run.last_seq).payload, RunEnded):
        with suppress(StoreError):  # it is read-only, busy or full
            _keep_audit(run, result, patience=1)
    return result


def seek(run: StoredRecording, seq: int, progress: Progress, history: bool) -> Replay:
    """The replay just after `seq`. It starts from a checkpoint, and leaves more on its way."""
    derived = Cache(run)
    if not history:
        hollow = resume(run, derived, seq, history=False)
        first = hollow.seq + 1
        resized = any(first <= event.seq <= seq for event in run.of_kind(Resize.kind))
        if not resized and run.output_size(first, seq) < 2 * checkpoints.SPACING:
            hollow.play(run.events(first, seq))
            return hollow
    resumed = resume(run, derived, seq)
    keeper = _Keeper(run, derived, optional=True)
    events = progress(run.events(resumed.seq + 1, seq), seq - resumed.seq, f"replaying {run.label}")
    resumed.play(Checkpointer(resumed, keeper.keep).along(events))
    return resumed


def states_by_seeking(
    run: StoredRecording, with_end: bool, in_full: bool, progress: Progress
) -> list[State] | None:
    """None if that would be no quicker than a replay. A renderer's reports are in no checkpoint."""
    marks = list(run.of_kind(Mark.kind))
    if has_reports(run) or 2 * (len(marks) + 1) > run.output_size() // checkpoints.SPACING:
        return None
    states: list[State] = []
    wanted = [*marks, None] if with_end else marks
    for mark in progress(wanted, len(wanted), f"seeking in {run.label}"):
        replayed = seek(run, mark.seq - 1 if mark else run.last_seq, progress, in_full and not mark)
        collector = _collector_at(replayed, run, states.append, in_full)
        if mark:
            replayed.apply(mark)
        else:
            states.append(collector.last_state())
    return states


def _collector_at(
    resumed: Replay, run: StoredRecording, found: Callable[[State], None], in_full: bool = False
) -> StateCollector:
    collector = StateCollector(resumed, run.started.lab, found, in_full)
    for event in run.of_kind(ProcessStarted.kind, ProcessEnded.kind):
        if event.seq <= resumed.seq:
            collector.after(event)
    resumed.follow(collector)
    return collector


def checkpoints_hold(run: StoredRecording, progress: Progress = silent) -> bool:
    """Whether each checkpoint shows what a replay from the start shows there."""
    derived, fresh = Cache(run), Replay.of(run)
    seqs = derived.checkpoint_seqs()
    for seq in progress(seqs, len(seqs), f"checking the checkpoints of {run.label}"):
        fresh.play(run.events(fresh.seq + 1, seq))
        resumed = checkpoints.resume(derived.checkpoint(seq) or b"", derived.blocks)
        if resumed is None or _contents(resumed) != _contents(fresh):
            return False
    return True


def _contents(replayed: Replay) -> object:
    return replayed.terminal.view(styles=False), replayed.terminal.view(history=False, styles=True)


def resume(run: StoredRecording, derived: Cache, at_most: int, history: bool = True) -> Replay:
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
    resumed = resume(run, derived, through - 1)
    start = resumed.seq
    states: list[dict[str, Any]] = []
    lines: list[RenderedLine] = []

    characters, sighted, sighted_from = 0, set[int](), start + 1

    def write() -> None:
        nonlocal characters
        with derived.writing():
            derived.add(schema.cache_states, states)
            sighted.update(derived.add_lines([line._asdict() for line in lines]))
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

    def write_the_sightings() -> None:
        nonlocal sighted_from
        write()
        with derived.writing():
            derived.add_sightings(sighted_from, sighted)
        sighted.clear()
        sighted_from = resumed.seq + 1

    def keep(checkpoint: Checkpoint) -> None:
        line_collector.begin_afresh()  # a later pass may go on from here
        write_the_sightings()
        keeper.keep(checkpoint)

    derived.drop("projection", after=start or -1)
    keeper, line_collector = (
        _Keeper(run, derived, optional=False),
        LineCollector(resumed, note_line),
    )
    _collector_at(resumed, run, note_state)
    resumed.follow(line_collector)
    events = progress(run.events(start + 1), run.last_seq - start, f"indexing {run.label}")
    resumed.play(Checkpointer(resumed, keep).along(events))
    resumed.finish()
    write_the_sightings()
    with derived.writing():
        derived.stamp("projection", STAMPS["projection"], run.last_seq)


def _fill_audit(run: StoredRecording, progress: Progress) -> None:
    _keep_audit(run, _audit(run, progress))


def _audit(run: StoredRecording, progress: Progress) -> "Audit":
    from ..audit.auditor import audit

    label = f"auditing {run.label}"
    return audit(run, track=lambda events: progress(events, run.last_seq, label))


def _keep_audit(run: StoredRecording, result: "Audit", patience: float = PATIENCE_SECONDS) -> None:
    derived = Cache(run)
    checks = [
        check.model_dump(include=set(schema.cache_checks.c.keys())) for check in result.checks
    ]
    findings = [
        found.model_dump(include=set(schema.cache_findings.c.keys()))
        | {"lines": json.dumps(found.lines, ensure_ascii=False)}
        for found in result.findings
    ]
    with derived.writing(patience):
        derived.replace(schema.cache_audits, [{"audit": result.pack()}])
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
