"""A recording, with the options to replay it by: its screens and its states."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

from ..base.progress import Progress, silent
from ..store.events import Event, Mark, TerminalOptions
from ..store.recording import Recording
from . import positions
from .effects import play
from .engines.table import Setup
from .replay import Replay
from .screen import Screen
from .skimming import skim
from .states import State, StateCollector, has_reports, skim_unless_timed

Position = str | int
Track = Callable[[Iterable[Event]], Iterable[Event]]


class Playback:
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
        replay = Replay.of(self.recording, self.options)
        collector = StateCollector(replay, self.recording.started.lab, states.append, in_full)
        replay.follow(collector)
        replay.play(
            skim_unless_timed(replay, self.recording, self.tracked(self.events(), "replaying"))
        )
        if with_end:
            states.append(collector.last_state())
        return states

    def state_at(self, seq: int) -> State | None:
        """The state at a mark, if the lab or a renderer added anything to the projection there."""
        recording = self.recording
        if isinstance(recording.event(seq).payload, Mark) and has_reports(recording):
            return next(state for state in self.states() if state.seq == seq)
        return None

    def seek(self, seq: int, history: bool = True) -> Replay:
        """The replay just after `seq`. Without `history`, the rows above the screen may be blank."""
        recording = self.recording
        replay = Replay.of(recording, self.options)
        events = self.progress(recording.events(last=seq), seq, f"replaying {recording.label}")
        replay.play(skim(replay, events))
        return replay

    def tracked(self, events: Iterable[Event], doing: str) -> Iterable[Event]:
        return self.progress(events, self.recording.last_seq, f"{doing} {self.recording.label}")

    def tracker(self, doing: str) -> Track:
        return partial(self.tracked, doing=doing)
