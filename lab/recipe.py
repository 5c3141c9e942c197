"""What it takes to make a lab run again. The run keeps it in its plan."""

from pathlib import Path
from typing import Any

from .scenario import Scenario


def as_written(scenario: Scenario) -> dict[str, Any]:
    """As its file would have it, with nothing that is the default."""
    unnumbered = (step.without_its_number() for step in scenario.steps)
    return {
        "look_back": scenario.look_back,
        "references": list(scenario.references),
        "settings": {"size": scenario.settings.size} | scenario.settings.changed,
        "steps": [step.model_dump(mode="json", exclude_defaults=True) for step in unnumbered],
    }


def for_others(scenario: Scenario) -> dict[str, Any]:
    """The same with no path of this machine."""
    written = as_written(scenario)
    for step in written["steps"]:
        if "snapshot" in step:
            step["snapshot"] = Path(step["snapshot"]).name
    return written
