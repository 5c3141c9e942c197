"""Runs one scenario, and says which faults it has."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from ...audit.configuration import Configuration
from ...audit.exact.references import family_of
from ...audit.models.faults import GARBLED
from ...audit.rules.artifacts import ArtifactsValid
from ...audit.run import Run
from ...audit.verdict import REFERENCES, Finding
from ...recorder.pty.programs import describe_end, exit_status
from ...store.events import ProcessEnded, StepEnded
from ...store.recording import Recording
from ..experiment import Conditions, Outcome, run_apart
from ..providers.installer import Program
from ..providers.profiles import Provider
from ..references import Twin
from ..scenario import Scenario
from ..twin import run_twin, twins_of

CRASH = "crash"
_WANTS_MORE_ROOM = re.compile(r"(?i)too (small|narrow|short)|at least|minimum|larger|bigger")


class Kind(NamedTuple):
    """Findings of one kind are taken for one cause."""

    family: str
    detail: str
    after_a_resize: bool


class Result(NamedTuple):
    scenario: Scenario  # as far as it could be taken
    faults: list[Finding]
    discarded: str | None  # why, if it could not be taken to its end
    recording: Recording

    @property
    def seconds(self) -> float:
        return self.recording.event(self.recording.last_seq).seconds

    def fault_like(self, other: Finding) -> Finding | None:
        """With or without a resize. What a reference has proved, it must prove again."""
        alike = (found for found in self.faults if kind_of(found)[:2] == kind_of(other)[:2])
        needs = other.proof if other.proof in REFERENCES else None
        return next((found for found in alike if needs in (None, found.proof)), None)


def kind_of(found: Finding) -> Kind:
    family, after_a_resize = family_of(found.rule), found.resize_seq is not None
    if found.kind in ("glued", "unindented"):  # a tab that is dropped does both
        return Kind(family, "spacing", False)
    if family == GARBLED:
        return Kind(family, found.kind, after_a_resize)
    # An agent lays a table out with other code than the rest.
    in_a_table = found.proof == "document" and all(line.startswith("|") for line in found.lines)
    return Kind(family, "table" if in_a_table else "", after_a_resize)


@dataclass(frozen=True, slots=True)
class Subject:
    """What is hunted in."""

    provider: Provider
    program: Program
    conditions: Conditions
    configuration: Configuration

    def twin(self, scenario: Scenario, lingers: bool) -> Twin:
        return run_twin(self.provider, self.program, self._with(scenario), lingers)

    def try_as_the_lab_would(self, scenario: Scenario) -> Result:
        wanted = "twin" in scenario.references
        twins = twins_of(self.provider, self.program, self._with(scenario)) if wanted else ()
        return self.try_with(scenario, twins)

    def try_with_one_twin(self, scenario: Scenario) -> Result:
        wanted = "twin" in scenario.references
        return self.try_with(scenario, [self.twin(scenario, lingers=False)] if wanted else ())

    def try_with(self, scenario: Scenario, twins: Sequence[Twin]) -> Result:
        conditions = replace(self._with(scenario), twins=twins)
        outcome, recording = run_apart(self.provider, self.program, conditions)
        audit = self.configuration.apply(Run(recording).judge())
        faults = [found for found in audit.findings if found.severity == "error"]
        faults.sort(key=lambda found: found.proof not in REFERENCES)
        if not outcome.failure:
            return Result(scenario, faults, None, recording)
        if crash := _crash(outcome, recording):
            return Result(scenario, [crash], None, recording)
        states = [step.state for step in scenario.steps]
        taken = states.index(outcome.failed_at) if outcome.failed_at in states else 0
        ends = [event.seq for event in recording.of_kind("mark")][-2:-1]
        before = [found for found in faults if taken and ends and found.shown_seq <= ends[0]]
        reached = scenario.with_steps(scenario.steps[:taken]) if before else scenario
        return Result(reached, before, outcome.failure, recording)

    def _with(self, scenario: Scenario) -> Conditions:
        return replace(self.conditions, scenario=scenario)


def _crash(outcome: Outcome, recording: Recording) -> Finding | None:
    """A program that fails after a resize, and does not say that it needs more room."""
    events = list(recording.of_kind(ProcessEnded.kind, StepEnded.kind, "resize", "input", "mark"))
    last_mark = max((e.seq for e in events if e.payload.kind == "mark"), default=0)
    ended = next((e for e in events if isinstance(e.payload, ProcessEnded)), None)
    if not (ended and isinstance(ended.payload, ProcessEnded) and ended.seq < last_mark):
        return None
    acts = [
        event
        for event in events
        if event.seq < ended.seq
        and (event.payload.kind == "resize" or getattr(event.payload, "source", "") == "script")
    ]
    follows_a_resize = acts and acts[-1].payload.kind == "resize"
    if not (follows_a_resize and exit_status(ended.payload)) or _WANTS_MORE_ROOM.search(
        outcome.last_screen
    ):
        return None
    return Finding(
        rule=ArtifactsValid.name,
        severity="error",
        kind=CRASH,
        lines=outcome.last_screen.splitlines()[-5:],
        seq=acts[-1].seq,
        offset=0,
        sequence="resize",
        explanation=f"After a resize {describe_end(ended.payload)}.",
        proof="mechanism",
        party="program",
        state=outcome.failed_at or "",
        resize_seq=acts[-1].seq,
        shown_seq=ended.seq,
    )
