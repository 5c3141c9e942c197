"""The rules that follow the whole stream, and what each says at a state."""

from collections import Counter
from dataclasses import dataclass

from ..store.base.wording import counted
from .rows.numbering import OUT_OF_ORDER
from .rules.lab import LAB_RULES
from .verdict import Finding, Judgement

_ON_ROWS = ("rows-lost", "rows-duplicated", "history-wiped")
RULES = (*LAB_RULES, *_ON_ROWS, OUT_OF_ORDER, "flicker", "query-unanswered", "broken-text")
_GRAVITY = {"not-applicable": 0, "pass": 1, "warn": 2, "fail": 3}


@dataclass(frozen=True, slots=True)
class Stretch:
    """The part of a run that ends in one state."""

    name: str
    seq: int
    alternate: bool
    has_text: bool
    markers: Counter[str]
    redrawn: bool  # there was a resize, and the width drawn after it is known
    asked: bool  # the program asked the terminal something
    numbered: bool  # the markers are the user's
    skipped: list[str]  # by the rules on rows
    at_the_state: dict[str, Judgement]


def judge(rule: str, stretch: Stretch, new: list[Finding], earlier: list[Finding]) -> Judgement:
    """`new` are this rule's findings within the stretch, and `earlier` those before it."""
    judgements = [_from_findings(rule, stretch, new, earlier), stretch.at_the_state.get(rule)]
    return max(filter(None, judgements), key=lambda judgement: _GRAVITY[judgement.outcome])


def skipped_by(rule: str, stretch: Stretch) -> list[str]:
    return stretch.skipped if rule in _ON_ROWS else []


def _from_findings(
    rule: str, stretch: Stretch, new: list[Finding], earlier: list[Finding]
) -> Judgement | None:
    markers = stretch.markers
    if rule == "rows-duplicated" and any(markers[m] > 1 for f in earlier + new for m in f.markers):
        doubled = sum(copies > 1 for copies in markers.values())
        return Judgement.failed(f"{doubled} of {len(markers)} marker lines stand more than once")
    if new:
        worst = min(new, key=lambda found: found.severity)
        more = f" (and {counted(len(new) - 1, 'more finding')})" * (len(new) > 1)
        return Judgement("fail" if worst.severity == "error" else "warn", worst.explanation + more)
    if rule == "stale-geometry" and stretch.redrawn:
        return Judgement.passed("the program drew for the new width")
    if rule in LAB_RULES:
        return None
    if rule == OUT_OF_ORDER:
        if stretch.numbered and len(markers) > 1 and not stretch.alternate:
            return Judgement.passed("no more marker lines are out of order")
        return Judgement.not_applicable("it needs lines that --marker names, on the normal screen")
    if rule == "query-unanswered":
        unasked = Judgement.not_applicable("the program asked nothing")
        return Judgement.passed("no query was followed by a stall") if stretch.asked else unasked
    if not stretch.has_text:
        return Judgement.not_applicable("the terminal holds no text")
    if rule == "rows-duplicated" and markers and max(markers.values()) == 1:
        return Judgement.passed(f"each of {counted(len(markers), 'marker line')} stands once")
    if stretch.alternate and rule in _ON_ROWS:
        return Judgement.not_applicable("the alternate screen has no history")
    return Judgement.passed("none since the state before")
