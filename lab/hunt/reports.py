"""Keeps what a hunt has found: each fault's run in the store, and its scenario in a file."""

import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ...base.credentials import masked_command
from ...base.files import write_private
from ...base.scenario_text import scenario_text
from ...index.stores import Store
from ..scenario import Scenario, Step
from .search import Fault
from .trial import CRASH


class Kept(NamedTuple):
    fault: Fault
    run: str  # its id
    scenario: Path
    command: str  # that runs the scenario

    def as_json(self) -> dict[str, Any]:
        found = self.fault.finding
        return found.model_dump(
            include={"rule", "proof", "explanation", "shown", "expected", "accepted"}
        ) | {
            "run": self.run,
            "scenario": str(self.scenario),
            "command": self.command,
            "trial": self.fault.trial,
        }


def keep(
    faults: Sequence[Fault], store: Store, folder: Path, lab_arguments: Sequence[str]
) -> Iterator[Kept]:
    """`lab_arguments` tell `ptyscope lab` whom to run, and where."""
    for fault in faults:
        found, recording = fault.finding, fault.result.recording
        recording.name = f"hunt-{recording.label}-{found.rule}"
        (run,) = store.add(recording)
        path = folder / f"{found.rule}-{run.stored.id[:8]}.toml"
        command = shlex.join(["ptyscope", "lab", "--scenario", str(path), *lab_arguments])
        scenario = fault.result.scenario
        if found.kind == CRASH:  # the lab fails for the state that is then never reached
            scenario = scenario.with_steps([*scenario.steps, Step(action="wait")])
        comments = f"{found.rule}: {found.explanation}", masked_command(command)
        write_private(path, [as_toml(scenario, comments).encode()])
        yield Kept(fault, run.stored.id, path, command)


def as_toml(scenario: Scenario, comments: Sequence[str]) -> str:
    unnumbered = (step.without_its_number() for step in scenario.steps)
    steps = [step.model_dump(mode="json", exclude_defaults=True) for step in unnumbered]
    head: dict[str, Any] = {
        "look_back": scenario.look_back,
        "references": list(scenario.references),
    }
    head["settings"] = {"size": scenario.settings.size} | scenario.settings.changed
    return scenario_text(comments, head, steps)
