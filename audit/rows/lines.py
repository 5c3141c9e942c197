"""A line's identity: its letters and digits.

Spaces, borders and bullets are left out, so a line is found again after the terminal has reflowed
it or the program has wrapped it for another width.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from ...projection.identity import key_of
from ...projection.replay import Cause
from ...projection.terminal import Change

_WHOLE_LINE_BELOW = 8  # a shorter key would be found inside other words


class Line(NamedTuple):
    text: str
    key: str
    y: int = -1  # for a removed line: where on screen it stood; -1 is history
    change: Change | None = None  # and how it went
    cause: Cause | None = None

    @property
    def is_short(self) -> bool:
        return len(self.key) < _WHOLE_LINE_BELOW


def to_lines(texts: Iterable[str]) -> list[Line]:
    return [Line(text, key) for text in texts if (key := key_of(text))]


class Passage:
    """Neighbouring lines, as one text to look other lines up in."""

    def __init__(self, lines: Sequence[Line]) -> None:
        self.lines = lines

    @cached_property
    def _whole(self) -> Counter[str]:
        return Counter([line.key for line in self.lines])

    @cached_property
    def joined(self) -> str:
        return "".join([line.key for line in self.lines])

    def __contains__(self, line: Line) -> bool:
        key = line.key
        return key in self._whole or (len(key) >= _WHOLE_LINE_BELOW and key in self.joined)

    def count(self, line: Line) -> int:
        key = line.key
        if len(key) < _WHOLE_LINE_BELOW or (key in self._whole and len(self.lines) > 500):
            return self._whole[key]
        return self.joined.count(key)
