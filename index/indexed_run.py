"""A stored run, which answers from its derived tables where that saves a replay."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from ..audit.options import DEFAULTS, AuditOptions
from ..audit.run import Run
from ..base.errors import PtyscopeError, StoreError
from ..base.progress import Progress, silent
from ..projection.replay import Replay
from ..projection.states import State, has_reports
from ..projection.terminal import View
from ..store.derived.cache import Cache
from ..store.events import Mark, RunEnded
from ..store.sqlite import liveness
from ..store.sqlite.stored_recording import StoredRecording
from . import checkpoints, indexer
from .filler import collector_at
from .staleness import filled_through

if TYPE_CHECKING:
    from ..audit.verdict import Audit


class IndexedRun(Run):
    """The tables hold for the run's own terminal options. With others it is a plain `Run`."""

    def __init__(self, stored: StoredRecording, progress: Progress = silent) -> None:
        super().__init__(stored, progress=progress)
        self.stored = stored

    def seek(self, seq: int, history: bool = True) -> Replay:
        return checkpoints.seek(self.stored, seq, self.progress, history)

    def states(self, with_end: bool = False, in_full: bool = False) -> list[State]:
        """By seeking, where marks are few. A renderer's reports are in no checkpoint."""
        run, marks = self.stored, list(self.stored.of_kind(Mark.kind))
        if has_reports(run) or 2 * (len(marks) + 1) > checkpoints.expected_in(run):
            return super().states(with_end, in_full)
        states: list[State] = []
        for mark in self.progress(marks, len(marks), f"seeking in {run.label}"):
            replay = self.seek(mark.seq - 1, history=False)
            collector_at(replay, run, states.append, in_full)
            replay.apply(mark)
        if with_end:
            replay = self.seek(run.last_seq, history=in_full)
            states.append(collector_at(replay, run, states.append, in_full).last_state())
        return states

    def judge(self, chosen: AuditOptions = DEFAULTS) -> "Audit":
        """With the default options, a finished run is replayed only the first time, which indexes it too."""
        if replace(chosen, strict=False) != DEFAULTS:
            return super().judge(chosen)
        audit, run = self.kept_audit(), self.stored
        if audit is None and not isinstance(run.event(run.last_seq).payload, RunEnded):
            audit = super().judge()
        elif audit is None:
            audit = indexer.audit_and_index(run, self.progress)
            with suppress(StoreError):  # it is read-only, busy or full
                indexer.keep_audit(run, audit, timeout=1)
        return audit.model_copy(update={"strict": chosen.strict})

    def kept_audit(self) -> "Audit | None":
        from ..audit.verdict import Audit

        with suppress(StoreError):
            if filled_through(self.stored, "audit") == self.stored.last_seq:
                return Audit.unpack(Cache(self.stored).audit() or b"")
        return None

    def live_views(self) -> Iterator[View]:
        """The screen as it is now, each time, for as long as the run is being recorded."""
        run, path = self.stored, self.stored.store.path
        if not liveness.is_alive(path, run.id):
            raise PtyscopeError(
                f"{run.label} is not being recorded; `detect --timeline` reads a finished run"
            )
        replay = self.seek(run.last_seq, history=False)
        view = replay.terminal.view(history=False)
        while liveness.is_alive(path, run.id):
            seen, run = run.last_seq, run.as_it_is_now()
            replay.play(run.events(seen + 1))
            if not replay.terminal.synchronized:
                view = replay.terminal.view(history=False)
            yield view
