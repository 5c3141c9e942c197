"""Runs a scenario's steps in a roomy terminal with no resizes, and notes what each state showed."""

from collections.abc import Iterator
from dataclasses import replace

from ..audit.exact.causes import letters_of
from ..projection.ledger.ledger import Ledger
from ..projection.ledger.records import Paint
from ..projection.replay import Follower, Replay
from ..store.events import Event, Mark, TwinShown
from ..store.recording import Recording
from .experiment import Conditions, run_apart
from .hosts.table import NO_WINDOW
from .providers import sample_agent
from .providers.installer import Program
from .providers.profiles import Provider
from .references import Twin
from .scenario import OF_THE_WINDOW, Scenario, Step

ROOMY = "250x150"
_LINGER_MS = 800
_MOST_ERASED = 2000  # lines; a counter would make no end of them


def twins_of(provider: Provider, program: Program, conditions: Conditions) -> list[Twin]:
    """The second lingers at each state, which shows whether the program goes on by itself."""
    first = run_twin(provider, program, conditions, lingers=False)
    return [first, run_twin(provider, program, conditions, lingers=True)] if first else []


def run_twin(provider: Provider, program: Program, conditions: Conditions, lingers: bool) -> Twin:
    scenario = conditions.scenario
    twin = scenario.with_steps(_steps(scenario, lingers)).with_settings(size=ROOMY)
    roomy = replace(
        conditions,
        scenario=twin.model_copy(update={"references": (), "look_back": False}),
        host=NO_WINDOW,
        faults=[fault for fault in conditions.faults if fault in sample_agent.FAULTS],
        twins=(),
    )
    outcome, recording = run_apart(provider, program, roomy)
    return _Notes(recording, outcome.failed_at).shown


def _steps(scenario: Scenario, lingers: bool) -> Iterator[Step]:
    for step in scenario.steps:
        if step.action not in OF_THE_WINDOW:
            wait_ms = step.wait_ms + _LINGER_MS * (
                lingers and step.settle and step.until != "exited"
            )
            yield step.without_assertions().model_copy(
                update={"size": step.size and ROOMY, "wait_ms": wait_ms}
            )
        elif step.until:
            yield Step(state=step.state, action="wait", until=step.until)


class _Notes(Follower):
    """Of the states on the main screen."""

    def __init__(self, recording: Recording, failed_at: str | None) -> None:
        self.shown: dict[str, TwinShown] = {}
        self._replay, self._failed_at = Replay.of(recording), failed_at
        self._ledger, self._erased = Ledger(self._replay), dict[str, str]()
        self._ledger.on_paint.append(self._note_a_paint)
        self._replay.follow(self._ledger, self)
        self._replay.play(recording.events())

    def after(self, event: Event) -> None:
        terminal, mark = self._replay.terminal, event.payload
        if isinstance(mark, Mark) and mark.name != self._failed_at and not terminal.alternate:
            self._ledger.close()
            lines = "\n".join(terminal.view().lines).rstrip("\n").split("\n")
            self.shown[mark.name] = TwinShown(tuple(lines), tuple(self._erased.values()))

    def _note_a_paint(self, paint: Paint) -> None:
        for copy in paint.removed:
            if copy.ended_by and not paint.alternate and len(self._erased) < _MOST_ERASED:
                self._erased[letters_of(copy.text)] = copy.text
