"""A detector's answer as JSON: ours going out, and a user's detector's or a fixture's coming in."""

from dataclasses import asdict
from typing import Any

from ...base.validation import Strict
from .activity import Choice, Detection, Dialog


def as_json(found: Detection) -> dict[str, Any]:
    dialog = found.dialog and asdict(found.dialog)
    return {"state": found.state, "rule": found.rule, "reason": found.reason, "dialog": dialog}


class StatedChoice(Strict):
    label: str
    key: str | None = None
    selected: bool | None = None


class StatedDialog(Strict):
    question: str | None = None
    choices: tuple[StatedChoice, ...] = ()

    def as_read(self) -> Dialog:
        return Dialog(self.question, tuple(Choice(**each.model_dump()) for each in self.choices))

    def difference_from(self, read: Dialog) -> str | None:
        """Only what is stated is compared."""
        if "question" in self.model_fields_set and read.question != self.question:
            return f"the question as {read.question!r}, not {self.question!r}"
        if "choices" not in self.model_fields_set:
            return None
        if len(read.choices) != len(self.choices):
            return f"{len(read.choices)} of the choices, not {len(self.choices)}"
        for number, (stated, choice) in enumerate(zip(self.choices, read.choices, strict=True), 1):
            for name, wanted in stated.model_dump(exclude_unset=True).items():
                if (given := getattr(choice, name)) != wanted:
                    return f'"{name}" of choice {number} as {given!r}, not {wanted!r}'
        return None
