"""A scenario: the steps that lead from state to state, as data."""

import hashlib
import re
from collections.abc import Iterable
from itertools import count
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from ..base.errors import PtyscopeError
from ..base.paths import expand_home
from ..base.text_files import read_text, read_toml
from ..base.validation import Pattern, Strict, validate
from ..corpus.detect.activity import Reason
from .model.documents import document
from .model.failures import FailureKind
from .settings import KeyName, Settings, SizeText

BUILT_IN = Path(__file__).parent / "scenarios"

Text = Annotated[str, Field(pattern=r"\S")]
Action = Literal[
    "start",
    "submit",
    "type",
    "keys",
    "press",
    "paste",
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
    "move",
]


# These change only how the terminal is shown. A twin leaves them out.
OF_THE_WINDOW: tuple[Action, ...] = (
    *("resize", "burst", "maximize-card", "restore-card", "minimize", "maximize", "restore"),
    *("scroll-top", "hide", "show", "reattach", "move"),
)
Reference = Literal["document", "redraw", "twin"]
# What must be proved before a state counts. See `confirming`.
Confirmation = Literal["idle", "working", "shown"]


class ReplyPart(Strict):
    """One piece of what the scripted model does."""

    think: str | None = None  # reasoning, which comes before what it says
    say: str | None = None
    file: str | None = None  # say what this holds; the path counts from the scenario's folder
    document: int | None = None  # say the generated document that has this seed
    stop_after: int | None = Field(default=None, ge=0)  # characters; then wait for a `release` step
    run: str | None = None  # ask for the shell tool; the parts after it follow its result
    tool: str | None = None  # ask for another of the profile's tools
    prompt: str | None = None  # for a tool that starts a sub-agent, whose reply is then held
    hold: bool = False  # wait for a `release` step
    hold_tool: bool = False  # ask for a shell command that runs until a `release` step
    fail: FailureKind | None = None  # the parts after it answer a retry
    times: int | None = Field(default=None, ge=1)  # that it fails; by default always
    retry_after: int | None = Field(default=None, ge=0)  # seconds

    @model_validator(mode="after")
    def _says_one_thing(self) -> Self:
        texts = [each for each in (self.say, self.file, self.document) if each is not None]
        if len(texts) > 1:
            raise ValueError('a part has only one of "say", "file" and "document"')
        if self.stop_after is not None and not texts:
            raise ValueError('"stop_after" needs "say", "file" or "document"')
        if not self.fail and (self.times or self.retry_after is not None):
            raise ValueError('"times" and "retry_after" need "fail"')
        return self

    def spelled_out(self, folder: Path) -> list["ReplyPart"]:
        """The same with only `say` and `hold` in place of a file, a document and `stop_after`."""
        text = read_text(folder / expand_home(self.file)) if self.file else self.say
        text = text if self.document is None else document(self.document)
        plain = self.model_copy(
            update=dict.fromkeys(("file", "document", "stop_after")) | {"say": text}
        )
        if text is None or self.stop_after is None:
            return [plain]
        first = ReplyPart(think=self.think, say=text[: self.stop_after], hold=True)
        return [first, plain.model_copy(update={"think": None, "say": text[self.stop_after :]})]


class Step(Strict):
    state: str = ""  # by default step-1, step-2 and so on
    action: Action
    size: Literal["size", "narrow", "wide"] | SizeText | None = None
    text: str | None = None
    times: int = Field(default=1, ge=1, le=10_000)  # that a paste holds its text
    keys: tuple[KeyName, ...] = ()  # to press
    reply: tuple[ReplyPart, ...] | None = None
    until: Literal["asked", "held", "running", "failed", "finished", "exited"] | None = None
    approve: bool = False  # the reply's tool, in the dialog that the provider shows for it
    confirm: Confirmation | None = None
    reason: Reason | None = None  # that a detector should give, in a state named ACTIVITY:SCENARIO
    wait_for: Pattern | None = None  # a pattern on screen
    wait_ms: int = Field(default=0, ge=0)
    expect: tuple[Text, ...] = ()  # texts that must stand, on screen or in history
    expect_not: tuple[Text, ...] = ()
    snapshot: str | None = None  # a file; the path counts from the scenario's folder
    mask: tuple[Pattern, ...] = ()  # what the snapshot leaves out; "CLOCKS" is times and spinners
    settle: bool = True
    move: str | None = None  # the provider's, which skips the step if it lacks it; or the app's
    variant: str | None = None
    # A shell tool; to take a prompt while it works; or to put up with any key, in a page.
    needs: Literal["shell", "queue", "any-key"] | None = None

    @field_validator("expect", "expect_not", "mask", mode="before")
    @classmethod
    def _one_is_a_list(cls, value: object) -> object:
        return [value] if isinstance(value, str) else value

    def without_assertions(self) -> "Step":
        return self.model_copy(
            update={"expect": (), "expect_not": (), "snapshot": None, "mask": ()}
        )

    def without_its_number(self) -> "Step":
        is_numbered = re.fullmatch(r"step-\d+", self.state)
        return self.model_copy(update={"state": ""}) if is_numbered else self

    @model_validator(mode="after")
    def _has_what_its_action_needs(self) -> Self:
        if self.action in ("resize", "submit-resizing") and self.size is None:
            raise ValueError('a resize needs a "size"')
        if self.action in ("type", "keys") and self.text is None and self.move is None:
            raise ValueError(f'"{self.action}" needs a "text" or a "move"')
        if self.action == "paste" and self.text is None:
            raise ValueError('"paste" needs a "text"')
        if self.action == "move" and self.move is None:
            raise ValueError('the action "move" needs a "move": the name of one in the app\'s file')
        if self.mask and not self.snapshot:
            raise ValueError('"mask" needs a "snapshot"')
        if self.approve and not any(part.run for part in self.reply or ()):
            raise ValueError('"approve" needs a reply with a "run"')
        if (self.action == "press") != bool(self.keys):
            raise ValueError(
                '"press" needs "keys", such as ["ctrl+c", "down"], and no other action has them'
            )
        return self


class Scenario(Strict):
    name: str = ""
    settings: Settings = Field(default_factory=Settings)
    look_back: bool = True
    references: tuple[Reference, ...] = ()
    steps: tuple[Step, ...] = Field(min_length=1)

    @property
    def has_replies(self) -> bool:
        return any(step.reply for step in self.steps)

    def with_steps(self, steps: Iterable[Step]) -> "Scenario":
        """Those that have no name for their state get one."""
        steps = list(steps)
        taken = {step.state for step in steps}
        named: list[Step] = []
        for number, step in enumerate(steps, start=1):
            free = (name for n in count(number) if (name := f"step-{n}") not in taken)
            named.append(step if step.state else step.model_copy(update={"state": next(free)}))
            taken.add(named[-1].state)
        return self.model_copy(update={"steps": tuple(named)})

    def renumbered(self) -> "Scenario":
        return self.with_steps(step.without_its_number() for step in self.steps)

    def with_settings(self, **changes: Any) -> "Scenario":
        return self.model_copy(update={"settings": self.settings.model_copy(update=changes)})

    @property
    def digest(self) -> str:
        """Tells two scenarios of one name apart."""
        steps = self.model_dump_json(
            include={"steps", "look_back", "references"}, exclude_defaults=True
        )
        return hashlib.sha256(steps.encode()).hexdigest()[:12]

    @model_validator(mode="after")
    def _starts_the_program(self) -> Self:
        if self.steps[0].action != "start":
            raise ValueError('the first step\'s action must be "start"')
        if "twin" in self.references and any(s.action == "submit-hidden" for s in self.steps):
            raise ValueError('a twin has no window to hide, so it cannot take "submit-hidden"')
        if "document" in self.references and not self.has_replies:
            raise ValueError('the reference "document" needs a step with a "reply"')
        states = [step.state for step in self.steps if step.state]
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
    steps = (_spelled_out(step, path.parent) for step in scenario.steps)
    return scenario.model_copy(update={"settings": settings}).with_steps(steps)


def _spelled_out(step: Step, folder: Path) -> Step:
    reply = step.reply and tuple(each for part in step.reply for each in part.spelled_out(folder))
    snapshot = step.snapshot and str(folder / expand_home(step.snapshot))
    return step.model_copy(update={"reply": reply, "snapshot": snapshot})
