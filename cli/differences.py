"""How two runs differ, as text and as JSON."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from ..base.wording import printable
from .output import paint

if TYPE_CHECKING:
    from ..audit.explain.diff import Difference, StateDifference

_WORTH_MENTIONING_MS = 200


def difference_json(found: "Difference") -> dict[str, Any]:
    return {
        "same": found.same,
        "states": [asdict(state) | {"same": state.same} for state in found.states],
        "new_findings": [finding.model_dump() for finding in found.new_findings],
        "gone_findings": [finding.model_dump() for finding in found.gone_findings],
    }


def print_difference(found: "Difference", most_rows: int | None = None) -> None:
    for label, some in (("new", found.new_findings), ("gone", found.gone_findings)):
        for f in some:
            word = paint(f"{label:4}", "red" if label == "new" else "green")
            print(word, printable(f"{f.rule} before {f.state} ({f.place}): {f.explanation}"))
    for state in found.states:
        _print_state(state, most_rows)
    differing = sum(not state.same for state in found.states)
    print("the same" if found.same else f"{differing} of {len(found.states)} states differ")


def _print_state(state: "StateDifference", most_rows: int | None) -> None:
    lines = [f"only in {state.only_in}"] if state.only_in else []
    lines += [
        f"{key}: {old} -> {new}" for key, (old, new) in (state.geometry | state.checks).items()
    ]
    for key, (old, new) in state.timings.items():
        if old is not None and new is not None and abs(new - old) >= _WORTH_MENTIONING_MS:
            lines.append(f"{key}: {old:.0f} -> {new:.0f}")
    if lines or state.rows:
        print(paint(printable(state.state), "bold"))
    rows = state.rows[:most_rows]
    if len(rows) < len(state.rows):
        rows.append(f"… and {len(state.rows) - len(rows)} more rows")
    for line in [*lines, *rows]:
        print(" ", paint(printable(line), {"-": "red", "+": "green"}.get(line[0])))
