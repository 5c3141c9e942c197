"""Compares two runs state by state."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import groupby
from typing import Any, NamedTuple

from ...base.errors import PtyscopeError
from ...projection.matches import marked_up
from ...projection.states import State
from ...projection.terminal import RowView, Style
from ..options import DEFAULTS, AuditOptions
from ..run import Run
from ..verdict import Audit, Finding


class _Side(NamedTuple):
    states: Sequence[State]
    audit: Audit


@dataclass(frozen=True, slots=True)
class StateDifference:
    state: str
    only_in: str | None
    rows: list[str]  # "- " is in A and "+ " in B, after the row's number
    geometry: dict[str, tuple[Any, Any]]
    checks: dict[str, tuple[str, str]]
    timings: dict[str, tuple[float | None, float | None]]  # these alone make no difference

    @property
    def same(self) -> bool:
        return not (self.only_in or self.rows or self.geometry or self.checks)


@dataclass(frozen=True, slots=True)
class Difference:
    states: list[StateDifference]
    new_findings: list[Finding]
    gone_findings: list[Finding]

    @property
    def same(self) -> bool:
        return all(state.same for state in self.states) and not (
            self.new_findings or self.gone_findings
        )


def diff(
    before: Run, after: Run, ignore: Sequence[str], chosen: AuditOptions = DEFAULTS
) -> Difference:
    try:
        patterns = [re.compile(pattern) for pattern in ignore]
    except (re.error, OverflowError, RecursionError) as error:
        raise PtyscopeError(f"--ignore is not a regular expression: {error}") from None
    a, b = (
        _Side(run.states(with_end=True, in_full=True), run.judge(chosen)) for run in (before, after)
    )
    first, second = _by_name(a.states), _by_name(b.states)
    old_outcomes, new_outcomes = _outcomes(a.audit), _outcomes(b.audit)
    states: list[StateDifference] = []
    names = dict.fromkeys([*first, *second])
    for name in before.progress(names, len(names), "comparing"):
        if name not in first or name not in second:
            states.append(StateDifference(name, "A" if name in first else "B", [], {}, {}, {}))
            continue
        old, new = first[name], second[name]
        checks = _changed(old_outcomes[old.name, old.seq], new_outcomes[new.name, new.seq])
        timings = {
            key: (getattr(old.timings, key), getattr(new.timings, key))
            for key in ("action_ms", "stable_ms", "repaint_ms")
            if old.timings and new.timings
        }
        rows, geometry = list(_rows(old, new, patterns)), _changed(_geometry(old), _geometry(new))
        states.append(StateDifference(name, None, rows, geometry, checks, timings))
    return Difference(states, _beyond(b.audit, a.audit), _beyond(a.audit, b.audit))


def _by_name(states: Sequence[State]) -> dict[str, State]:
    seen: Counter[str] = Counter()
    named: dict[str, State] = {}
    for state in states:
        seen[state.name] += 1
        count = seen[state.name]
        named[state.name if count == 1 else f"{state.name} ({count})"] = state
    return named


def _changed(old: dict[str, Any], new: dict[str, Any]) -> dict[str, tuple[Any, Any]]:
    return {key: (old[key], new[key]) for key in old if key in new and old[key] != new[key]}


def _outcomes(audit: Audit) -> dict[tuple[str, int], dict[str, str]]:
    """Of each rule, by a state's name and seq."""
    found: dict[tuple[str, int], dict[str, str]] = defaultdict(dict)
    for check in audit.checks:
        is_bad = check.outcome in ("fail", "warn")
        found[check.state, check.seq][check.rule] = check.outcome if is_bad else "ok"
    return found


def _geometry(state: State) -> dict[str, Any]:
    view, seen = state.view, state.observation
    found: dict[str, Any] = {"size": f"{view.columns}x{view.rows}", "buffer": view.buffer}
    found["history_rows"] = view.history_rows
    found["cursor"] = "shown" if view.cursor_visible else "hidden"
    boxes = {"window": state.window, "screen": seen and seen.screen, "cell": seen and seen.cell}
    return found | {name: f"{box.width:g}x{box.height:g}" for name, box in boxes.items() if box}


def _rows(old: State, new: State, patterns: list[re.Pattern[str]]) -> Iterator[str]:
    def masked(text: str) -> str:
        original = text
        for pattern in patterns:
            text = pattern.sub("\0", text)
        if text == original:
            return text
        return re.sub(" +", " ", text)  # a clock's width moves the rest

    # Of history, only the row nearest to the screen that differs.
    upwards = zip(reversed(old.view.history), reversed(new.view.history), strict=False)
    for up, (one, other) in enumerate(upwards, start=1):
        if one.text != other.text and masked(one.text) != masked(other.text):
            yield from _pair(-up, one.text, other.text)
            break
    before, after = old.view.screen, new.view.screen
    texts = ([masked(row.text) for row in rows] for rows in (before, after))
    for tag, a, a_end, b, b_end in SequenceMatcher(None, *texts, autojunk=False).get_opcodes():
        if tag != "equal":
            yield from (f"- {y:>3} {before[y].text}".rstrip() for y in range(a, a_end))
            yield from (f"+ {y:>3} {after[y].text}".rstrip() for y in range(b, b_end))
            continue
        for y, one, other in zip(range(b, b_end), before[a:a_end], after[b:b_end], strict=True):
            if one.spans != other.spans and _styles(one, patterns) != _styles(other, patterns):
                yield from _pair(y, _with_styles(one), _with_styles(other))


def _pair(y: int, old: str, new: str) -> tuple[str, str]:
    return f"- {y:>3} {old}".rstrip(), f"+ {y:>3} {new}".rstrip()


def _styles(row: RowView, patterns: list[re.Pattern[str]]) -> list[object]:
    """What a user sees of them. Ignored text may have any style, and move the blanks after it."""
    ignored = {
        at for each in patterns for match in each.finditer(row.text) for at in range(*match.span())
    }
    cells = ((sign, span.style) for span in row.spans for sign in span.text)
    seen = [_as_seen(sign, style) for at, (sign, style) in enumerate(cells) if at not in ignored]
    while seen and seen[-1] == _as_seen(" ", Style()):
        seen.pop()
    return [look for look, _ in groupby(seen)] if ignored else list(seen)


def _as_seen(sign: str, style: Style) -> tuple[str, Style]:
    has_ink = (
        sign != " " or style.inverse or style.underline or style.strikethrough or style.overline
    )
    return sign, style if has_ink else Style(background=style.background)


def _with_styles(row: RowView) -> str:
    return "".join(marked_up(span.style, span.text) for span in row.spans)


def _beyond(audit: Audit, other: Audit) -> list[Finding]:
    """The findings that the other run has none like: of that rule and kind, before that state."""
    known = Counter((found.rule, found.kind, found.state) for found in other.findings)
    extra: list[Finding] = []
    for found in audit.findings:
        known[found.rule, found.kind, found.state] -= 1
        if known[found.rule, found.kind, found.state] < 0:
            extra.append(found)
    return extra
