"""Compares two runs state by state."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from ...projection.states import State
from ...store.base.errors import PtyscopeError
from ..verdict import Audit, Finding


class Side(NamedTuple):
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


def diff(a: Side, b: Side, ignore: Sequence[str]) -> Difference:
    try:
        patterns = [re.compile(pattern) for pattern in ignore]
    except (re.error, OverflowError, RecursionError) as error:
        raise PtyscopeError(f"--ignore is not a regular expression: {error}") from None
    first, second = _by_name(a.states), _by_name(b.states)
    states: list[StateDifference] = []
    for name in dict.fromkeys([*first, *second]):
        if name not in first or name not in second:
            states.append(StateDifference(name, "A" if name in first else "B", [], {}, {}, {}))
            continue
        old, new = first[name], second[name]
        checks = _changed(_outcomes(a.audit, old), _outcomes(b.audit, new))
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


def _outcomes(audit: Audit, state: State) -> dict[str, str]:
    checks = (
        check for check in audit.checks if (check.state, check.seq) == (state.name, state.seq)
    )
    return {c.rule: c.outcome if c.outcome in ("fail", "warn") else "ok" for c in checks}


def _geometry(state: State) -> dict[str, Any]:
    view, seen = state.view, state.observation
    found: dict[str, Any] = {"size": f"{view.columns}x{view.rows}", "buffer": view.buffer}
    found["history_rows"] = view.history_rows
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

    before, after = ([row.text for row in state.view.screen] for state in (old, new))
    matcher = SequenceMatcher(None, [*map(masked, before)], [*map(masked, after)], autojunk=False)
    for tag, a, a_end, b, b_end in matcher.get_opcodes():
        if tag != "equal":
            yield from (f"- {y:>3} {before[y]}".rstrip() for y in range(a, a_end))
            yield from (f"+ {y:>3} {after[y]}".rstrip() for y in range(b, b_end))


def _beyond(audit: Audit, other: Audit) -> list[Finding]:
    """The findings that the other run has none like: of that rule and kind, before that state."""
    known = Counter((found.rule, found.kind, found.state) for found in other.findings)
    extra: list[Finding] = []
    for found in audit.findings:
        known[found.rule, found.kind, found.state] -= 1
        if known[found.rule, found.kind, found.state] < 0:
            extra.append(found)
    return extra
