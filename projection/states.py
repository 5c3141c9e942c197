"""A state: the projection at a mark, with all that was observed there."""

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, field, replace
from itertools import pairwise
from typing import Any

from ..store import events
from ..store.events import Event, LabPlan, Observation, Rectangle, StepStarted, Window
from ..store.recording import Recording
from .positions import END
from .replay import Follower, Replay
from .sequences import prints_text
from .skimming import skim
from .terminal import View


@dataclass(frozen=True, slots=True)
class Geometry:
    columns: int
    rows: int
    window: Window | None
    viewport: Rectangle | None
    fits: int | None
    resizes: int | None


@dataclass(frozen=True, slots=True)
class Timings:
    started_seconds: float
    action_ms: float | None  # from the step's start to its end
    stable_ms: float | None  # from its end to rows that then stayed; None if they never did
    repaint_ms: float | None  # from its last resize to the first text printed


@dataclass(frozen=True, slots=True)
class Image:
    target: str
    seq: int
    sha256: str
    png: bytes = field(repr=False)


@dataclass(frozen=True, slots=True)
class State:
    name: str
    seq: int
    micros: int
    view: View  # the screen only, unless more was asked for
    running: bool  # whether there was a process
    observation: Observation | None = None  # the newest
    observed_seq: int | None = None
    renderer: events.RendererInfo | None = None
    window: Window | None = None
    screenshots: tuple[Image, ...] = ()
    step: StepStarted | None = None  # the lab's step that led here
    step_seq: int | None = None
    step_error: str | None = None
    resize_seq: int | None = None  # the step's last resize
    before: Geometry | None = None
    timings: Timings | None = None

    def details(self) -> dict[str, Any]:
        parts = {
            "step": self.step,
            "before": self.before,
            "timings": self.timings,
            "window": self.window,
            "observation": self.observation,
            "renderer": self.renderer,
        }
        return {
            "name": self.name,
            "seq": self.seq,
            "seconds": self.micros / 1e6,
            "columns": self.view.columns,
            "rows": self.view.rows,
            "buffer": self.view.buffer,
            "cursor": self.view.cursor._asdict(),
            "history_rows": self.view.history_rows,
            "running": self.running,
            "screenshots": [
                {"target": image.target, "seq": image.seq, "sha256": image.sha256}
                for image in self.screenshots
            ],
            **{name: asdict(part) if part else None for name, part in parts.items()},
        }


@dataclass(slots=True)
class _OpenStep:
    event: Event
    step: StepStarted
    before: Geometry
    changes: list[int] = field(default_factory=list[int])  # when the rows changed
    ended: int | None = None
    error: str | None = None
    resize: Event | None = None
    repainted: int | None = None


def has_reports(recording: Recording) -> bool:
    """Whether a run's states hold more than the projection."""
    return any(recording.of_kind(StepStarted.kind, Observation.kind, Window.kind))


def skim_unless_timed(
    replay: Replay, recording: Recording, stream: Iterable[Event]
) -> Iterable[Event]:
    """The lab's timings and a renderer's side need each frame."""
    is_timed = has_reports(recording) or any(recording.of_kind(events.RendererInfo.kind))
    return stream if is_timed else skim(replay, stream)


class StateCollector(Follower):
    """Calls `found` at each mark, while the terminal still stands there."""

    def __init__(
        self,
        replay: Replay,
        plan: LabPlan | None,
        found: Callable[[State], None],
        in_full: bool = False,
    ) -> None:
        """`in_full` adds the rows' styles, and at the end their history."""
        self._in_full = in_full
        self._replay, self._plan, self._found = replay, plan or LabPlan(), found
        self.running = True
        self._observed: Event | None = None
        self._observation: Observation | None = None
        self._window: Window | None = None
        self._renderer: events.RendererInfo | None = None
        self._images: dict[str, list[Image]] = {}
        self._step: _OpenStep | None = None
        self._rows: object = None

    def after(self, event: Event) -> None:
        payload, step = event.payload, self._step
        if type(payload) is events.Output:  # `match` is slow, and nearly all events are these
            if step:
                self._note_output(step, event, payload.data)
            return
        match payload:
            case events.Mark():
                self._found(self.state(payload.name))
                self._images.pop(payload.name, None)
                self._step = None if step and step.step.name == payload.name else step
            case Observation():
                self._observed, self._observation = event, payload
                self._note_rows(event, (payload.parser_rows, payload.dom_rows))
            case events.RendererInfo():
                self._renderer = payload
            case Window():
                self._window = payload
            case events.Screenshot():
                digest = hashlib.sha256(payload.data).hexdigest()
                image = Image(payload.target, event.seq, digest, payload.data)
                self._images.setdefault(payload.state, []).append(image)
            case StepStarted():
                self._step = _OpenStep(event, payload, self._geometry())
                self._note_projected(event)
            case events.StepEnded() if step:
                step.ended, step.error = event.micros, payload.error
            case events.Resize() if step:
                step.resize, step.repainted = event, None
                self._note_projected(event)
            case events.Reset():
                self._note_projected(event)
            case events.ProcessStarted() | events.ProcessEnded():
                self.running = isinstance(payload, events.ProcessStarted)
            case _:
                pass

    def state(self, name: str) -> State:
        terminal = self._replay.terminal
        step = self._step if self._step and self._step.step.name == name else None
        return State(
            name=name,
            seq=self._replay.seq,
            micros=self._replay.micros,
            view=terminal.view(history=False, styles=self._in_full),
            running=self.running,
            observation=self._observation,
            observed_seq=self._observed.seq if self._observed else None,
            renderer=self._renderer,
            window=self._window,
            screenshots=tuple(self._images.get(name, ())),
            step=step.step if step else None,
            step_seq=step.event.seq if step else None,
            step_error=step.error if step else None,
            resize_seq=step.resize.seq if step and step.resize else None,
            before=step.before if step else None,
            timings=self._timings(step) if step else None,
        )

    def last_state(self) -> State:
        state = self.state(END)
        history = self._replay.terminal.history if self._in_full else ()
        return replace(state, view=replace(state.view, history=history))

    def _geometry(self) -> Geometry:
        terminal, seen = self._replay.terminal, self._observation
        renderer = (seen.viewport, seen.fits, seen.resizes) if seen else (None, None, None)
        return Geometry(terminal.columns, terminal.rows, self._window, *renderer)

    def _note_output(self, step: _OpenStep, event: Event, data: bytes) -> None:
        if step.resize and step.repainted is None and prints_text(data):
            step.repainted = event.micros
        self._note_projected(event)

    def _note_projected(self, event: Event) -> None:
        if not self._plan.promises("observations"):
            self._note_rows(event, self._replay.terminal.fingerprint())

    def _note_rows(self, event: Event, rows: object) -> None:
        if self._step and rows != self._rows:
            self._step.changes.append(event.micros)
        self._rows = rows

    def _timings(self, step: _OpenStep) -> Timings:
        action = stable = repaint = None
        if step.ended is not None:
            action = (step.ended - step.event.micros) / 1e3
            moments = [step.ended, *(at for at in step.changes if at > step.ended)]
            for changed, until in pairwise([*moments, self._replay.micros]):
                if until - changed >= self._plan.quiet_ms * 1000:
                    stable = (changed - step.ended) / 1e3
        if step.resize and step.repainted is not None:
            repaint = (step.repainted - step.resize.micros) / 1e3
        return Timings(step.event.seconds, action, stable, repaint)
