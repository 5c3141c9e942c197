from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from ...store.base.wording import printable
from ..options import Json, MarkerOptions, ReplayOptions
from ..output import paint, print_json

if TYPE_CHECKING:
    from ...audit.explain.diff import StateDifference

_WORTH_MENTIONING_MS = 200


def command(
    a: Annotated[str, typer.Argument(metavar="A", help="The run before.")],
    b: Annotated[str, typer.Argument(metavar="B", help="The run after.")],
    source: ReplayOptions,
    markers: MarkerOptions,
    ignore: Annotated[
        list[str] | None, typer.Option(metavar="REGEX", help="Text that may differ.")
    ] = None,
    ignore_clocks: Annotated[
        bool, typer.Option("--ignore-clocks", help="Ignore times, durations and spinners.")
    ] = False,
    json: Json = False,
) -> None:
    """Compare two runs state by state: rows, geometry, timings and findings.

    It exits with 1 if they differ in anything but timings.

    \b
    Example:
      ptyscope diff claude-inline claude-inline@latest --ignore-clocks --ignore 'v[0-9.]+'
    """
    from ...api._backend.causes import CLOCKS_AND_SPINNERS, diff

    patterns = [*(ignore or []), *(CLOCKS_AND_SPINNERS if ignore_clocks else ())]
    found = diff(source.load(a), source.load(b), patterns, markers.chosen)
    findings = {"new": found.new_findings, "gone": found.gone_findings}
    if json:
        states = [asdict(state) | {"same": state.same} for state in found.states]
        listed = {f"{k}_findings": [f.model_dump() for f in some] for k, some in findings.items()}
        print_json({"same": found.same, "states": states, **listed})
    else:
        for label, some in findings.items():
            for f in some:
                word = paint(f"{label:4}", "red" if label == "new" else "green")
                print(word, printable(f"{f.rule} before {f.state} ({f.place}): {f.explanation}"))
        for state in found.states:
            _print_state(state)
        differing = sum(not state.same for state in found.states)
        print("the same" if found.same else f"{differing} of {len(found.states)} states differ")
    raise typer.Exit(0 if found.same else 1)


def _print_state(state: "StateDifference") -> None:
    lines = [f"only in {state.only_in}"] if state.only_in else []
    lines += [
        f"{key}: {old} -> {new}" for key, (old, new) in (state.geometry | state.checks).items()
    ]
    for key, (old, new) in state.timings.items():
        if old is not None and new is not None and abs(new - old) >= _WORTH_MENTIONING_MS:
            lines.append(f"{key}: {old:.0f} -> {new:.0f}")
    if lines or state.rows:
        print(paint(printable(state.state), "bold"))
    for line in [*lines, *state.rows]:
        print(" ", paint(printable(line), {"-": "red", "+": "green"}.get(line[0])))
