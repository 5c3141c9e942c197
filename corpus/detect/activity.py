"""What a detector can say."""

from typing import Literal, NamedTuple, Protocol, get_args

Activity = Literal["working", "blocked", "idle", "unknown"]
ACTIVITIES: tuple[Activity, ...] = get_args(Activity)


class Detection(NamedTuple):
    state: Activity
    rule: str | None
    rows: tuple[tuple[int, str], ...] = ()  # that decided, numbered from 1 in the detector input


class Detector(Protocol):
    def __call__(self, agent: str, detector_input: str) -> Detection: ...
