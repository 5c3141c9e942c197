"""The rules that follow the whole stream, and what each says at a state."""

from ..store.text import counted
from .evidence import Evidence
from .verdict import Finding, Judgement

STREAM_RULES = ("rows-lost", "rows-duplicated", "history-wiped")


def judge_stream(
    rule: str, seen: Evidence, new: list[Finding], earlier: list[Finding]
) -> Judgement:
    """`new` are the findings since the state before, and `earlier` those before that."""
    errors = [f for f in new if f.rule == rule and f.severity == "error"]
    blamed = {marker for f in earlier + new if f.rule == rule for marker in f.markers}
    doubled = sum(copies > 1 for copies in seen.markers.values())
    if rule == "rows-duplicated" and any(seen.markers[marker] > 1 for marker in blamed):
        return Judgement.failed(
            f"{doubled} of {len(seen.markers)} marker lines stand more than once"
        )
    if errors:
        return Judgement.failed(errors[0].explanation + _more(errors))
    if warnings := [f for f in new if f.rule == rule]:
        return Judgement.warned(warnings[0].explanation + _more(warnings))
    if seen.state.view.buffer == "alternate":
        return Judgement.not_applicable("the alternate screen has no history")
    if not seen.has_text:
        return Judgement.not_applicable("the terminal holds no text")
    return Judgement.passed("none since the state before")


def _more(findings: list[Finding]) -> str:
    return f" (and {counted(len(findings) - 1, 'more finding')})" if findings[1:] else ""
