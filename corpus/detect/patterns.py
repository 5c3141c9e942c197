"""A pattern of a rule file, with what it asks of the lines after its match.

Go and Rust have no lookaround, and no two languages agree on how to say "the end of the text". So a
rule file says those things with keys, and its patterns can be used from any of them.
"""

import re
from functools import cache
from typing import Annotated

from pydantic import BeforeValidator, Field

from ...base.validation import Pattern, Strict

Extent = tuple[int, int]


@cache
def compile_pattern(pattern: str, flat: bool = False, ignore_case: bool = False) -> re.Pattern[str]:
    flags = re.MULTILINE | (re.IGNORECASE if ignore_case else re.NOFLAG)
    return re.compile(pattern.replace(" ", r"\s*") if flat else pattern, flags)


class Guarded(Strict):
    pattern: Pattern
    unless: Pattern | None = None  # a match in which this stands is passed over
    none_after: Pattern | None = None  # in the lines after the match
    lines_after: int | None = Field(default=None, ge=0)  # at most

    def passes_over(self, matched: str, ignore_case: bool = False) -> bool:
        return bool(
            self.unless and compile_pattern(self.unless, False, ignore_case).search(matched)
        )

    def may_precede(self, rest: str, ignore_case: bool = False) -> bool:
        """`rest` is all the text after the match."""
        if self.lines_after is not None and rest.count("\n") > self.lines_after:
            return False
        lines = rest.partition("\n")[2]
        return not (
            self.none_after and compile_pattern(self.none_after, False, ignore_case).search(lines)
        )

    def lowest_in(
        self, text: str, flattened: str | None = None, ignore_case: bool = False
    ) -> Extent | None:
        """`flattened` is the text with spaces for its line breaks, if that is to be searched."""
        pattern = compile_pattern(self.pattern, flattened is not None, ignore_case)
        for match in reversed(list(pattern.finditer(flattened or text))):
            if not self.passes_over(match[0], ignore_case):
                return match.span() if self.may_precede(text[match.end() :], ignore_case) else None
        return None

    def lowest_from_a_lines_start(self, text: str) -> Extent | None:
        """Matches may overlap here, as the rules above and below a composer do with those of others."""
        pattern = compile_pattern(self.pattern)
        for start in reversed([0, *(match.end() for match in re.finditer("\n", text))]):
            if (match := pattern.match(text, start)) and not self.passes_over(match[0]):
                return match.span() if self.may_precede(text[match.end() :]) else None
        return None


def _from_a_string(value: object) -> object:
    return {"pattern": value} if isinstance(value, str) else value


GuardedPattern = Annotated[Guarded, BeforeValidator(_from_a_string)]
