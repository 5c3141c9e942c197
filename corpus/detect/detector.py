"""Reads an agent's activity from the structure of its screen.

The anchor is the composer, the box that the user types in. Below it is the footer, just above it
the status line, and a dialog takes its place. So words in an answer, which stand further up while
the composer is there, decide nothing.
"""

import re

from ...base import control_sequences
from .activity import Detection
from .rules import AgentRules, DetectorRule, RuleBook, compile_pattern

Extent = tuple[int, int]
_NO_RULE = Detection("unknown", None)
_BREAKS = re.compile("[\n│┃║]")
_CONTROL = re.compile("[\x1b\r\x0e\x0f]")
_SEQUENCE = re.compile(rf"{control_sequences.ANY}|[\r\x0e\x0f]")
UNDECIDED = "undecided"  # the name of a rule for a screen that looks the same at work and at rest
_LONGEST_INPUT = 100_000  # far more than a screen; only its end is read


def plain_text(screen: str) -> str:
    """Without colours, links and other sequences, such as `tmux capture-pane -e` leaves in."""
    return _SEQUENCE.sub("", screen) if _CONTROL.search(screen) else screen


def with_the_title(on_screen: Detection, rules: AgentRules, title: str) -> Detection:
    """A title decides where the screen shows nothing, or a composer and no sign of work."""
    said = rules.said_by(title)
    is_open = on_screen.rule in (None, UNDECIDED) or on_screen.state == "idle"
    return Detection(said, "title") if said and said != on_screen.state and is_open else on_screen


class RuleDetector:
    def __init__(self, book: RuleBook) -> None:
        self._book = book

    def __call__(self, agent: str, detector_input: str) -> Detection:
        rules = self._book[agent]
        lines = [line.replace("\xa0", " ").rstrip() for line in detector_input.split("\n")]
        text = "\n".join(lines).rstrip("\n")
        skipped = text[:-_LONGEST_INPUT].count("\n")
        text = text[-_LONGEST_INPUT:]
        composer = _find_composer(rules, text)
        for rule in rules.by_priority:
            if (extents := _match(rule, text, composer)) is not None:
                numbers = sorted(
                    {skipped + row for extent in extents for row in _rows(text, extent)}
                )
                shown = tuple((row + 1, lines[row]) for row in numbers if lines[row])
                return Detection(rule.state, rule.name, shown)
        return _NO_RULE


def _find_composer(rules: AgentRules, text: str) -> Extent | None:
    """The lowest match of any of the patterns."""
    found: list[Extent] = []
    starts = [0, *(match.end() for match in re.finditer("\n", text))]
    for pattern in map(compile_pattern, rules.composer):
        matches = (pattern.match(text, start) for start in reversed(starts))
        if match := next(filter(None, matches), None):
            found.append(match.span())
    return max(found, key=lambda extent: extent[1], default=None)


def _match(rule: DetectorRule, text: str, composer: Extent | None) -> list[Extent] | None:
    """Where a rule matched, or None if it does not hold."""
    region = _region(rule.region, text, composer)
    if region is None or rule.composer not in (None, composer is not None):
        return None
    footer = text[composer[1] :] if composer else None
    if not all(footer is not None and compile_pattern(p).search(footer) for p in rule.footer):
        return None
    start, end = region
    part = _BREAKS.sub(" ", text[start:end]) if rule.flat else text[start:end]

    def search(pattern: str) -> Extent | None:
        match = compile_pattern(pattern, rule.flat).search(part)
        return match and (start + match.start(), start + match.end())

    found: list[Extent] = []
    for pattern in rule.all:
        if (extent := search(pattern)) is None:
            return None
        found.append(extent)
    if rule.any:
        if (extent := next(filter(None, map(search, rule.any)), None)) is None:
            return None
        found.append(extent)
    if any(map(search, rule.none)):
        return None
    return found or [composer or region]


def _region(name: str, text: str, composer: Extent | None) -> Extent | None:
    kind, _, count = name.partition(":")
    if kind in ("screen", "bottom"):
        end = len(text)
    elif composer is None:
        return None
    elif kind == "above":
        end = len(text[: composer[0]].rstrip("\n"))
    else:
        return composer if kind == "composer" else (composer[1], len(text))
    start, wanted = end + 1, int(count or 0)
    while wanted and start > 0:
        line_end, start = start - 1, text.rfind("\n", 0, start - 1) + 1
        wanted -= start < line_end
    return (start if count else 0), end


def _rows(text: str, extent: Extent) -> range:
    matched = text[extent[0] : extent[1]]
    first = text.count("\n", 0, extent[1] - len(matched.lstrip()))
    return range(first, first + matched.strip().count("\n") + 1)
