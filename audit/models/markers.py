"""Numbered marker lines, such as SCROLL-001, which make the counts of rows exact."""

import re
from collections.abc import Iterable

from ...base.errors import PtyscopeError
from ..rule import Context
from ..tolerances import TOLERANCES

_NUMBERED = re.compile(
    r"^[^\w\n]*+([A-Za-z][A-Za-z0-9_-]{0,30}?[-_]?)(0\d{1,5})(?![\w]|\.\w)", re.M
)
_has_a_candidate = re.compile(r"0(?<=[A-Za-z_-]0)\d").search  # ten times as fast


class Markers:
    """Goes by the user's pattern, or else by the families of marker that it has learnt.

    A family is a prefix with a zero-padded number, seen at the start of three lines that stand in
    the buffer together and count up by one. A counter that is rewritten in place is none.
    """

    def __init__(self, context: Context) -> None:
        pattern = context.chosen.marker or context.recording.started.marker
        self.given = pattern is not None
        self._guessing = context.chosen.guess_markers and not self.given
        self._families: dict[str, int] = {}
        try:
            self._pattern = None if pattern is None else re.compile(pattern)
        except (re.error, OverflowError, RecursionError) as error:
            raise PtyscopeError(f"the marker is not a regular expression: {error}") from None

    @property
    def pattern(self) -> str | None:
        return self._pattern.pattern if self._pattern else None

    def find(self, text: str) -> list[str]:
        if self._pattern is None:
            return []
        return [match[0] for match in self._pattern.finditer(text) if match[0]]

    def find_all(self, texts: Iterable[str]) -> list[str]:
        return [marker for text in texts for marker in self.find(text)] if self._pattern else []

    def could_learn_from(self, text: str) -> bool:
        match = _NUMBERED.match(text) if self._guessing else None
        return match is not None and match[1] not in self._families

    def learn(self, texts: Iterable[str]) -> None:
        if not self._guessing:
            return
        runs: dict[str, tuple[int, int]] = {}
        text = "\n".join(texts)
        if not _has_a_candidate(text):
            return
        for prefix, digits in _NUMBERED.findall(text):
            last, length = runs.get(prefix, (-2, 0))
            runs[prefix] = int(digits), length + 1 if int(digits) == last + 1 else 1
            if runs[prefix][1] >= TOLERANCES.a_series and (len(digits) > 2 or prefix[-1] in "-_"):
                self._families.setdefault(prefix, len(digits))
        if self._families:
            choices = (rf"{re.escape(name)}\d{{{size},}}" for name, size in self._families.items())
            self._pattern = re.compile(rf"\b(?:{'|'.join(choices)})\b")


def split_number(marker: str) -> tuple[str, int] | None:
    """A marker's family and its number, which is the last in it."""
    match = re.fullmatch(r"(.*?)(\d{1,18})(\D*)", marker, re.DOTALL)
    return (f"{match[1]}#{match[3]}", int(match[2])) if match else None
