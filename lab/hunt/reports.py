"""Keeps what a hunt has found: each fault's run in the store, and its scenario and its issue in files."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from ...audit.reports.issue import Issue
from ...base.credentials import masked_command
from ...base.files import write_private
from ...base.scenario_text import scenario_text
from ...index.stores import Store
from ..recipe import as_written, for_others
from ..scenario import Scenario, Step
from .search import Fault
from .trial import CRASH

_SHRINKING = 10  # seconds, for the cast of each issue


class Kept(NamedTuple):
    fault: Fault
    run: str  # its id
    scenario: Path
    command: str  # that runs the scenario
    issue: Issue

    def as_json(self) -> dict[str, Any]:
        found = self.fault.finding
        return found.model_dump(
            include={"rule", "proof", "explanation", "shown", "expected", "accepted"}
        ) | {
            "run": self.run,
            "scenario": str(self.scenario),
            "command": self.command,
            "issue": str(self.issue.path),
            "trial": self.fault.trial,
        }


def keep(faults: Sequence[Fault], store: Store, folder: Path) -> Iterator[Kept]:
    for fault in faults:
        found, scenario, recording = fault.finding, fault.result.scenario, fault.result.recording
        if found.kind == CRASH:  # the lab fails for the state that is then never reached
            scenario = scenario.with_steps([*scenario.steps, Step(action="wait")])
        assert recording.started.lab
        plan = replace(recording.started.lab, written=for_others(scenario))
        recording = recording.with_start(replace(recording.started, lab=plan))
        recording.name = f"hunt-{recording.label}-{found.rule}"
        (run,) = store.add(recording)
        stem = f"{found.rule}-{run.stored.id[:8]}"
        path = folder / f"{stem}.toml"
        command = shlex.join(["ptyscope", "lab", "--scenario", str(path), *plan.arguments])
        comments = f"{found.rule}: {found.explanation}", masked_command(command)
        write_private(path, [as_toml(scenario, comments).encode()])
        issue = Issue(run, run.judge(), found, folder / stem / "bug.md", budget=_SHRINKING)
        for file, content in issue.files.items():
            write_private(file, [content])
        yield Kept(fault, run.stored.id, path, command, issue)


def as_toml(scenario: Scenario, comments: Sequence[str]) -> str:
    head = as_written(scenario)
    steps = head.pop("steps")
    return scenario_text(comments, head, steps)
