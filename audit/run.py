"""A run, and the questions that can be put to it."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..base.progress import Progress, silent
from ..index import indexer
from ..projection import positions
from ..projection.effects import play
from ..projection.engines.table import Setup
from ..projection.replay import Replay
from ..projection.screen import Screen
from ..projection.states import State, StateCollector, has_reports
from ..store.events import Event, Mark, TerminalOptions
from ..store.recording import Recording
from ..store.sqlite.stored_recording import StoredRecording
from .options import DEFAULTS, AuditOptions

if TYPE_CHECKING:
    from .verdict import Audit

Position = str | int


class Run:
    """One recording, from a store or a file."""

    def __init__(
        self,
        recording: Recording,
        options: TerminalOptions | None = None,
        progress: Progress = silent,
    ) -> None:
        self.recording, self.progress = recording, progress
        self.options = options or recording.started.options

    @property
    def id(self) -> str | None:
        return self.recording.id

    @property
    def name(self) -> str | None:
        return self.recording.name

    @property
    def stored(self) -> StoredRecording | None:
        """The run in its store, if it is replayed with its own options. Then its derived tables hold."""
        recording = self.recording
        is_stored = isinstance(recording, StoredRecording)
        return recording if is_stored and self.options == recording.started.options else None

    def with_options(self, **changes: Any) -> "Run":
        """The same run, replayed with other terminal options, such as `unicode="6"`."""
        return Run(self.recording, self.options.changed(**changes), self.progress)

    def events(self) -> Iterator[Event]:
        return self.recording.events()

    def marks(self) -> list[tuple[str, int]]:
        """Each mark's name and seq, in order."""
        return positions.marks(self.recording)

    def screen(
        self,
        at: Position | None = None,
        history: bool = True,
        styles: bool = False,
        engine: str = "builtin",
        xterm: Path | None = None,
    ) -> Screen:
        """What the terminal shows at a mark, a seq, a time such as "12.5s", or the end."""
        recording = self.recording
        seq = positions.resolve(recording, at)
        if engine == "builtin":
            terminal = self.seek(seq, history).terminal
        else:
            started = recording.started
            terminal = Setup(engine, self.options, xterm).start(started.columns, started.rows)
            play(terminal, self.tracked(recording.events(last=seq), "replaying"))
        view = terminal.view(history, styles)
        styled = terminal.view(False, True).screen if engine == "builtin" else ()
        return Screen.of(view, seq, recording.event(seq).micros, styled, self.options.unicode)

    def states(self, with_end: bool = False, in_full: bool = False) -> list[State]:
        """The projection at each mark, with all that was observed there."""
        states: list[State] = []
        sought = self.stored and indexer.states_by_seeking(
            self.stored, with_end, in_full, self.progress
        )
        if sought is not None:
            return sought
        replay = Replay.of(self.recording, self.options)
        collector = StateCollector(replay, self.recording.started.lab, states.append, in_full)
        replay.follow(collector)
        replay.play(self.tracked(self.events(), "replaying"))
        if with_end:
            states.append(collector.last_state())
        return states

    def state_at(self, seq: int) -> State | None:
        """The state at a mark, if the lab or a renderer added anything to the projection there."""
        recording = self.recording
        if isinstance(recording.event(seq).payload, Mark) and has_reports(recording):
            return next(state for state in self.states() if state.seq == seq)
        return None

    def audit(
        self,
        marker: str | None = None,
        *,
        guess_markers: bool = True,
        config: str | os.PathLike[str] | None = None,
        ignore: str | Iterable[str] = (),
        strict: bool = False,
    ) -> "Audit":
        """Judge the run. `marker` is a pattern for numbered lines that are not found unaided.

        Faults are accepted as `config` says, by default the nearest ptyscope.toml. The rules that
        `ignore` names are not run. With `strict`, warnings fail too.
        """
        from .configuration import load_configuration

        configuration = load_configuration(None if config is None else Path(config))
        ignored = (ignore,) if isinstance(ignore, str) else tuple(ignore)
        return configuration.apply(
            judge(self, AuditOptions(marker, guess_markers, ignored, strict))
        )

    def seek(self, seq: int, history: bool = True) -> Replay:
        recording = self.recording
        if stored := self.stored:
            return indexer.seek(stored, seq, self.progress, history)
        replay = Replay.of(recording, self.options)
        replay.play(self.progress(recording.events(last=seq), seq, f"replaying {recording.label}"))
        return replay

    def tracked(self, events: Iterable[Event], doing: str) -> Iterable[Event]:
        return self.progress(events, self.recording.last_seq, f"{doing} {self.recording.label}")


def judge(run: Run, chosen: AuditOptions = DEFAULTS) -> "Audit":
    """An audit in which nothing is accepted yet."""
    if (stored := run.stored) and replace(chosen, strict=False) == DEFAULTS:
        return indexer.audit_of(stored, run.progress).model_copy(update={"strict": chosen.strict})
    from .auditor import audit

    return audit(run.recording, run.options, chosen, lambda events: run.tracked(events, "auditing"))
