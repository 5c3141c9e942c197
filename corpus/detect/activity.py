"""What a detector can say."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol, get_args

Activity = Literal["working", "blocked", "idle", "unknown"]
ACTIVITIES: tuple[Activity, ...] = get_args(Activity)
Reason = Literal[
    "permission", "question", "trust", "login", "limit", "error", "interrupted", "retrying"
]
REASONS: dict[Activity, tuple[Reason, ...]] = {
    "blocked": ("permission", "question", "trust", "login"),
    "idle": ("limit", "error", "interrupted"),
    "working": ("retrying",),
    "unknown": (),
}


def check_the_reason(state: Activity, reason: str | None) -> None:
    if reason is not None and reason not in REASONS[state]:
        known = f"its reasons are {', '.join(REASONS[state])}" if REASONS[state] else "it has none"
        raise ValueError(f'"{reason}" is no reason for {state}; {known}')


@dataclass(frozen=True, slots=True)
class Choice:
    label: str
    key: str | None  # the names of the keys that take it, with spaces between them
    selected: bool | None  # None where only a colour shows that


@dataclass(frozen=True, slots=True)
class Dialog:
    question: str | None
    choices: tuple[Choice, ...]


class Detection(NamedTuple):
    state: Activity
    rule: str | None
    rows: tuple[tuple[int, str], ...] = ()  # that decided, numbered from 1 in the detector input
    reason: Reason | None = None
    dialog: Dialog | None = None


class StateOnly(Detection):
    """The answer of a detector that knows no reasons and no dialogs, and so is not held to them."""


class Detector(Protocol):
    def __call__(self, agent: str, detector_input: str) -> Detection: ...
