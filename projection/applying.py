"""The one place that says what an event does to a terminal."""

from collections.abc import Iterable
from typing import Protocol

from ..store.events import Event, Output, Payload, Reset, Resize
from .terminal import MIN_COLUMNS, MIN_ROWS


class Target(Protocol):
    """Our emulator, another engine, or a real terminal."""

    def feed(self, data: bytes) -> bytes | None:
        """Returns the replies to queries, if it makes any."""

    def resize(self, columns: int, rows: int) -> None: ...

    def reset(self) -> None: ...


def apply(target: Target, payload: Payload) -> bytes:
    """Returns the replies that are due. Most kinds of event do nothing."""
    if isinstance(payload, Output):
        return target.feed(payload.data) or b""
    if isinstance(payload, Resize):
        target.resize(max(payload.columns, MIN_COLUMNS), max(payload.rows, MIN_ROWS))
    elif isinstance(payload, Reset):
        target.reset()
    return b""


def play(target: Target, events: Iterable[Event]) -> None:
    for event in events:
        apply(target, event.payload)
