"""The one place that says what an event does to a terminal."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any, Protocol, runtime_checkable

from ..base.errors import PtyscopeError, ReplayError
from ..store.events import Event, OptionsChanged, Output, Payload, Reset, Resize
from .terminal import MIN_COLUMNS, MIN_ROWS, UNICODE_VERSIONS, TooLargeError


class Target(Protocol):
    """Our emulator, another engine, or a real terminal."""

    def feed(self, data: bytes) -> bytes | None:
        """Returns the replies to queries, if it makes any."""

    def resize(self, columns: int, rows: int) -> None: ...

    def reset(self) -> None: ...


@runtime_checkable
class Xtermlike(Protocol):
    """What only xterm.js and our emulator can do. Any other target resets, and keeps its options."""

    def clear(self) -> None: ...

    def change_options(self, changes: dict[str, Any]) -> None: ...


def apply(target: Target, payload: Payload) -> bytes:
    """Returns the replies that are due. Most kinds of event do nothing."""
    try:
        return _apply(target, payload)
    except TooLargeError as error:
        raise refusal(error) from None


def refusal(error: TooLargeError) -> ReplayError:
    return ReplayError(f"{error}; replay it with less history, such as --scrollback 1000")


def _apply(target: Target, payload: Payload) -> bytes:
    if isinstance(payload, Output):
        return target.feed(payload.data) or b""
    if isinstance(payload, Resize):
        target.resize(max(payload.columns, MIN_COLUMNS), max(payload.rows, MIN_ROWS))
    elif isinstance(payload, Reset):
        if payload.keeps_cursor_row and isinstance(target, Xtermlike):
            target.clear()
        else:
            target.reset()
    elif isinstance(payload, OptionsChanged) and isinstance(target, Xtermlike):
        if payload.unicode is not None:
            check_unicode(payload.unicode)
        target.change_options({k: v for k, v in asdict(payload).items() if v is not None})
    return b""


def check_unicode(version: str) -> None:
    if version not in UNICODE_VERSIONS:
        known = ", ".join(UNICODE_VERSIONS)
        raise PtyscopeError(f'there are no widths for Unicode "{version}"; use {known}')


def play(target: Target, events: Iterable[Event]) -> None:
    for event in events:
        apply(target, event.payload)
