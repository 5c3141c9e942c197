"""The ways in which the scripted model can fail. Each protocol has its own words for them."""

from dataclasses import dataclass
from typing import Literal

FailureKind = Literal[
    "unauthorized", "rate-limit", "overloaded", "usage-limit", "context-too-long", "broken-stream"
]


@dataclass(frozen=True, slots=True)
class Failure:
    kind: FailureKind
    retry_after: int | None = None  # seconds
    times: int | None = None  # that a request fails; None is for ever


class FailedError(Exception):
    """Raised by an answer's pieces, where the script has a failure."""

    def __init__(self, failure: Failure) -> None:
        self.failure = failure
