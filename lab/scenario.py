"""A scenario: the steps that lead from state to state, as data."""

import hashlib
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from ..base.errors import PtyscopeError
from ..base.text_files import read_toml
from ..base.validation import Pattern, Strict, validate
from .settings import KeyName, Settings, SizeText

BUILT_IN = Path(__file__).parent / "scenarios"

Action = Literal[
    "start",
    "submit",
    "type",
    "keys",
    "press",
    "wait",
    "release",
    "resize",
    "burst",
    "maximize-card",
    "restore-card",
    "minimize",
    "maximize",
    "restore",
    "scroll-top",
    "clear",
    "pause",
    "resume",
    "submit-resizing",
    "submit-scrolled-back",
    "submit-hidden",
    "hide",
    "show",
    "reattach",
]


# What must be proved before a state counts. See `confirming`.
Confirmation = Literal["idle", "working", "shown"]


class ReplyPart(Strict):
    """One piece of what the scripted model does."""

    say: str | None = None
    run: str | None = None  # ask for the shell tool; the parts after it follow its result
    tool: str | None = None  # ask for another of the profile's tools
    prompt: str | None = None  # for a tool that starts a sub-agent, whose reply is then held
    hold: bool = False  # wait for a `release` step
    hold_tool: bool = False  # ask for a shell command that runs until a `release` step


class Step(Strict):
    state: str = Field(min_length=1)
    action: Action
    size: Literal["size", "narrow", "wide"] | SizeText | None = None
    text: str | None = None
    keys: tuple[KeyName, ...] = ()  # to press
    reply: tuple[ReplyPart, ...] | None = None
    until: Literal["asked", "held", "running", "finished"] | None = None  # of the scripted reply
    confirm: Confirmation | None = None
    wait_for: Pattern | None = None  # a pattern on screen
    wait_ms: int = Field(default=0, ge=0)
    settle: bool = True
    move: str | None = None  # one of the profile's; a provider that lacks it skips the step
    variant: str | None = None
    needs: Literal["shell", "queue"] | None = None  # a shell tool; to take a prompt while it works

    @model_validator(mode="after")
    def _has_what_its_action_needs(self) -> Self:
        if self.action in ("resize", "submit-resizing") and self.size is None:
            raise ValueError('a resize needs a "size"')
        if self.action in ("type", "keys") and self.text is None and self.move is None:
            raise ValueError(f'"{self.action}" needs a "text" or a "move"')
        if (self.action == "press") != bool(self.keys):
            raise ValueError(
                '"press" needs "keys", such as ["ctrl+c", "down"], and no other action has them'
            )
        return self


class Scenario(Strict):
    name: str = ""
    settings: Settings = Field(default_factory=Settings)
    look_back: bool = True
    steps: tuple[Step, ...] = Field(min_length=1)

    @property
    def digest(self) -> str:
        """Tells two scenarios of one name apart."""
        steps = self.model_dump_json(include={"steps", "look_back"}, exclude_defaults=True)
        return hashlib.sha256(steps.encode()).hexdigest()[:12]

    @model_validator(mode="after")
    def _starts_the_program(self) -> Self:
        if self.steps[0].action != "start":
            raise ValueError('the first step\'s action must be "start"')
        states = [step.state for step in self.steps]
        if twice := next((state for state in states if states.count(state) > 1), None):
            raise ValueError(f'two steps lead to a state named "{twice}"')
        return self


def load_scenario(name: str, overrides: dict[str, Any]) -> Scenario:
    """A built-in scenario by name, or a file."""
    built_in = {path.stem: path for path in BUILT_IN.glob("*.toml")}
    path = built_in.get(name, Path(name))
    if not path.is_file():
        raise PtyscopeError(f'"{name}" is neither a file nor a scenario ({", ".join(built_in)})')
    scenario = validate(Scenario, {"name": path.stem} | read_toml(path), str(path))
    settings = validate(Settings, scenario.settings.model_dump() | overrides, "the lab's settings")
    return scenario.model_copy(update={"settings": settings})
