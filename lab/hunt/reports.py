"""Keeps what a hunt has found: each fault's run in the store, and its scenario in a file."""

import shlex
import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import tomli_w

from ...base.credentials import masked_command
from ...base.files import write_private
from ...base.wording import printable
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
    wrapped = (line for each in comments[:-1] for line in textwrap.wrap(printable(each), 100))
    parts = ["".join(f"# {line}\n" for line in (*wrapped, printable(comments[-1]))) + _table(head)]
    for step in steps:
        reply = step.pop("reply", None)
        parts.append("[[steps]]\n" + _table(step))
        for part in reply or ():
            parts.append("[[steps.reply]]\n" + tomli_w.dumps(part, multiline_strings=True))
    return "\n".join(parts)


def _table(values: dict[str, Any]) -> str:
    """With each list on one line."""
    return (
        tomli_w.dumps(values, indent=0)
        .replace("[\n", "[")
        .replace(",\n]", "]")
        .replace(",\n", ", ")
    )
