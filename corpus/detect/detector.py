"""Reads an agent's activity from the structure of its screen.

The anchor is the composer, the box that the user types in. Below it is the footer, just above it
the status line, and a dialog takes its place. So words in an answer, which stand further up while
the composer is there, decide nothing.
"""

import re
from functools import cached_property

from ...base import control_sequences
from .activity import Detection, Dialog, Reason
from .dialogs import read_dialog
from .patterns import Extent, compile_pattern
from .rules import AgentRules, DetectorRule, RuleBook

_NO_RULE = Detection("unknown", None)
_BREAKS = re.compile("[\n│┃║█]")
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
        screen = _Screen(rules, text)
        for rule in rules.by_priority:
            if (extents := screen.match(rule)) is not None:
                numbers = sorted(
                    {skipped + row for extent in extents for row in _rows(text, extent)}
                )
                shown = tuple((row + 1, lines[row]) for row in numbers if lines[row])
                has_a_dialog = rule.state == "blocked" and rule.dialog
                dialog = read_dialog(text, rules.dialog, rules.choices) if has_a_dialog else None
                reason = rule.reason or _reason(rules, rule, screen, dialog)
                return Detection(rule.state, rule.name, shown, reason, dialog)
        return _NO_RULE


def _reason(
    rules: AgentRules, decided: DetectorRule, screen: "_Screen", dialog: Dialog | None
) -> Reason | None:
    """A dialog is known by its own words, and not by those of a command or a diff that it shows."""
    words = [dialog.question or "", *(choice.label for choice in dialog.choices)] if dialog else []
    of_the_dialog = _Screen(rules, "\n".join(words)) if words else None
    for rule in rules.reasons_by_priority:
        where = of_the_dialog if rule.region == "dialog" else screen
        if rule.state == decided.state and where and where.match(rule) is not None:
            return rule.reason
    return None


class _Screen:
    def __init__(self, rules: AgentRules, text: str) -> None:
        self._rules, self._text = rules, text

    @cached_property
    def _composer(self) -> Extent | None:
        found = (each.lowest_from_a_lines_start(self._text) for each in self._rules.composer)
        return max(filter(None, found), key=_end, default=None)

    @cached_property
    def _notice(self) -> Extent | None:
        above = self._region("above")
        found = (each.lowest_in(self._text[: above[1]]) for each in self._rules.notice if above)
        return max(filter(None, found), key=_end, default=None)

    def match(self, rule: DetectorRule) -> list[Extent] | None:
        """Where a rule matched, or None if it does not hold."""
        text, composer, region = self._text, self._composer, self._region(rule.region)
        if region is None or rule.composer not in (None, composer is not None):
            return None
        footer = text[composer[1] :] if composer else None
        if not all(footer is not None and compile_pattern(p).search(footer) for p in rule.footer):
            return None
        start, part = region[0], text[region[0] : region[1]]
        flattened = _BREAKS.sub(" ", part) if rule.flat else None

        def search(pattern: str) -> Extent | None:
            match = compile_pattern(pattern, rule.flat, rule.ignore_case).search(flattened or part)
            return match and match.span()

        found: list[Extent] = []
        for pattern in rule.all:
            if (extent := search(pattern)) is None:
                return None
            found.append(extent)
        if rule.any:
            matches = (each.lowest_in(part, flattened, rule.ignore_case) for each in rule.any)
            if (extent := next(filter(None, matches), None)) is None:
                return None
            found.append(extent)
        if any(map(search, rule.none)):
            return None
        return [(start + first, start + end) for first, end in found] or [composer or region]

    def _region(self, name: str) -> Extent | None:
        kind, _, count = name.partition(":")
        text, composer, wanted = self._text, self._composer, int(count or 0)
        if kind in ("screen", "bottom", "dialog"):
            return _lowest_lines(text, len(text), wanted)
        if composer is None:
            return None
        if kind == "above":
            return _lowest_lines(text, len(text[: composer[0]].rstrip("\n")), wanted)
        if kind == "below":
            lines = wanted and compile_pattern(rf"(\s*.+){{0,{wanted}}}").match(text, composer[1])
            return composer[1], lines.end() if lines else len(text)
        return composer if kind == "composer" else self._notice


def _lowest_lines(text: str, end: int, wanted: int) -> Extent:
    """So many that are not empty, or all for 0."""
    start = end + 1 if wanted else 0
    while wanted and start > 0:
        line_end, start = start - 1, text.rfind("\n", 0, start - 1) + 1
        wanted -= start < line_end
    return start, end


def _end(extent: Extent) -> int:
    return extent[1]


def _rows(text: str, extent: Extent) -> range:
    matched = text[extent[0] : extent[1]]
    first = text.count("\n", 0, extent[1] - len(matched.lstrip()))
    return range(first, first + matched.strip().count("\n") + 1)
