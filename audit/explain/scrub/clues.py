"""What some findings rest on besides copies. It is kept only if they are lost without it.

That is a prompt's return, the name and the numbers of the marker lines that a finding names, the
few words that rules know, and the remains of a control sequence that a finding quotes.
"""

import re

from ....base.wording import QUOTATION, unquoted
from ...models.appearance import TO_INTERRUPT
from ...models.clear_requests import ECHOED
from ...models.commands import KILLED
from ...models.markers import split_number
from ...verdict import Audit
from .passages import NO_NUMBER, Line, Passage, of_an_edit

_QUOTES_A_SEQUENCE = ("echoed", "typed", "cut-sequence")


class Clues:
    def __init__(self) -> None:
        self.same: list[tuple[int, int]] = []  # pairs of characters
        self.plain: list[int] = []  # characters that stay as they are
        self._known = [TO_INTERRUPT, KILLED, ECHOED]
        self._marker: re.Pattern[str] | None = None
        self._families: dict[str, list[int]] = {}  # the characters of the first marker of each
        self._prompt: Passage | None = None

    def look_for_those_of(self, audit: Audit) -> None:
        for found in audit.findings:
            if found.kind in _QUOTES_A_SEQUENCE and (
                quoted := QUOTATION.findall(found.explanation)
            ):
                self._known.append(re.compile(f"({re.escape(unquoted(quoted[-1]))})"))
            for split in filter(None, map(split_number, found.markers)):
                self._families[split[0]] = []
        if audit.marker and self._families:
            self._marker = re.compile(audit.marker)

    def note_line(self, line: Line) -> None:
        for pattern in self._known:
            if match := pattern.search(line.text):
                self.plain += _numbers(line, *match.span(1))
        for match in self._marker.finditer(line.text) if self._marker else ():
            split = split_number(match[0])
            if split and split[0] in self._families:
                start, end = match.span()
                digits, after = start + split[0].rindex("#"), end - len(split[0].rpartition("#")[2])
                name = _numbers(line, start, digits) + _numbers(line, after, end)
                first = self._families[split[0]] = self._families[split[0]] or name
                self.same += zip(first, name, strict=False)
                self.plain += _numbers(line, digits, after)

    def note_prompt(self, line: Line) -> None:
        passage = line.passage()
        if self._prompt:
            self.same += of_an_edit(self._prompt, passage)
        self._prompt = passage


def _numbers(line: Line, start: int, end: int) -> list[int]:
    return [number for number in line.numbers[start:end] if number != NO_NUMBER]
