"""From a captured screen to a fixture's text."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..store.errors import RefusedError
from ..store.text import counted
from .masking import Replacement, Screenful
from .money import mask_money
from .privacy import Concern, Identity, find_concerns
from .rules import RuleBook
from .wrapping import find_wrapped

FROM_A_RUN, FROM_PROWL = "ptyscope-projection", "prowl-read-detection"


@dataclass(frozen=True, slots=True)
class Capture:
    """Screen text, and what is known of where it came from."""

    text: str
    source: str | None  # None for a plain text file
    columns: int | None = None
    rows: int | None = None
    unicode: str | None = None
    captured_at: str | None = None
    provider: str | None = None
    version: str | None = None
    scripted: bool = False
    synthetic: bool = False


@dataclass(frozen=True, slots=True)
class Made:
    text: str
    redactions: list[str]  # for the metadata
    summary: list[str]
    unmatched: list[int]  # the numbers of replacements that matched nothing
    concerns: list[Concern]


def make_fixture(
    capture: Capture,
    agent: str,
    book: RuleBook,
    replacements: Sequence[Replacement] = (),
    keep_money: bool = False,
    identity: Identity | None = None,
) -> Made:
    lines = capture.text.split("\n")
    first = len(lines) - len(book.reduce(agent, capture.text).split("\n"))
    # A match that is wrapped across the top of the detector input is replaced whole.
    tops = [
        parts[0][0]
        for r in replacements
        for parts in find_wrapped(lines, r.old)
        if parts[0][0] < first <= parts[-1][0]
    ]
    start = min(tops, default=first)
    screen = Screenful(lines[start:], capture.columns, capture.unicode)
    touched = screen.replace(replacements)
    text = "\n".join(screen.lines[first - start :])
    redactions: list[str] = []
    summary: list[str] = []
    for number, (replacement, count) in enumerate(zip(replacements, touched, strict=True), start=1):
        secret = any(other.old in replacement.new for other in replacements)
        new = "new text" if secret else f'"{replacement.new}"' if replacement.new else "spaces"
        summary.append(f"replacement {number} ({new}): {counted(count, 'line')}")
        redactions += [
            f"text replaced with {new.strip(chr(34))} on {counted(count, 'line')}"
        ] * bool(count)
    if not keep_money:
        text, count = mask_money(text)
        summary += [f"dollar amounts masked: {counted(count, 'line')}"] * bool(count)
        redactions += ["dollar amounts masked digit for digit"] * bool(count)
    if book.reduce(agent, text) != text:
        raise RefusedError("the replacements would change which lines the detector is given")
    unmatched = [number for number, count in enumerate(touched, start=1) if not count]
    return Made(text, redactions, summary, unmatched, find_concerns(text, identity))
