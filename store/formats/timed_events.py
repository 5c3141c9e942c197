"""What the formats with no `seq` of their own share: numbering, times and text."""

import math
import re
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import Any

from ...base.errors import PtyscopeError
from ...base.terminal_queries import is_terminal_reply
from ..events import LATEST_MICROS, Event, Input, Payload, RunEnded, RunStarted, TerminalOptions

_STRAY_SURROGATE = re.compile("[\ud800-\udc7f\udd00-\udfff]")


def start_at(size: tuple[int, int] | None, **fields: Any) -> RunStarted:
    """With no size it is 80x24, and says that this was assumed."""
    return RunStarted(*size or (80, 24), options=TerminalOptions(size_assumed=not size), **fields)


def numbered(started: RunStarted, timed: Iterable[tuple[int, Payload]]) -> Iterator[Event]:
    """The header is seq 0, the n-th event is seq n, and run-ended follows. Time never goes back."""
    yield Event(0, 0, started)
    seq = latest = 0
    for seq, (micros, payload) in enumerate(timed, start=1):
        if micros > latest:
            latest = micros if micros < LATEST_MICROS else LATEST_MICROS
        yield Event(seq, latest, payload)
    yield Event(seq + 1, latest, RunEnded("imported"))


def to_micros(seconds: object) -> int:
    try:
        value = float(seconds) if isinstance(seconds, int | float | str) else math.nan
    except (ValueError, OverflowError):
        value = math.nan
    if isinstance(seconds, bool) or not abs(value * 1e6) <= LATEST_MICROS:
        raise PtyscopeError(f"the time {str(seconds)[:20]!r} is not a number of seconds")
    return round(value * 1e6)


def to_utc(timestamp: object) -> str | None:
    try:
        if isinstance(timestamp, int | float) and timestamp > 0:
            return datetime.fromtimestamp(timestamp, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    except (OverflowError, ValueError, OSError):
        pass
    return None


def to_input(data: bytes) -> Input:
    return Input(data, "terminal" if is_terminal_reply(data) else "user", withheld=not data)


class TextToBytes:
    """JSON strings as bytes. A JavaScript host may cut a surrogate pair between two events."""

    def __init__(self) -> None:
        self._high = ""

    def __call__(self, text: str) -> bytes:
        if not self._high:
            try:
                return text.encode()
            except UnicodeEncodeError:
                pass
        if self._high and "\udc00" <= text[:1] <= "\udfff":
            pair = (self._high + text[0]).encode("utf-16", "surrogatepass").decode("utf-16")
            text = pair + text[1:]
        elif self._high:
            text = "\ufffd" + text
        self._high = text[-1] if "\ud800" <= text[-1:] <= "\udbff" else ""
        text = text.removesuffix(self._high)
        try:
            return text.encode(errors="surrogateescape")
        except UnicodeEncodeError:
            return _STRAY_SURROGATE.sub("\ufffd", text).encode(errors="surrogateescape")
