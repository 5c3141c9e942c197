from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from ...base.wording import printable
from ..options import Json, ReplayOptions, RunName, end_cleanly_on_signals, require_posix
from ..output import paint, print_json, print_table, talk

if TYPE_CHECKING:
    from ...lab.outside.parity import StateParity


def command(
    source: ReplayOptions,
    run: RunName = "last",
    terminal: Annotated[
        Literal["tmux", "xterm"], typer.Option(help="tmux gives rows; xterm screenshots too.")
    ] = "tmux",
    json: Json = False,
) -> None:
    """Replay a run in a real tmux or xterm, and list the rows that differ.

    That is stored as a linked run. It exits with 1 if a state differs.

    \b
    Example:
      ptyscope outside last --terminal xterm
    """
    require_posix("`outside`")
    from ...lab.outside.parity import compare_outside

    end_cleanly_on_signals()
    with source.source.store.open() as store:
        linked, states = compare_outside(source.load(run), terminal, store)
    same = all(state.same for state in states)
    if json:
        listed = [asdict(state) | {"same": state.same} for state in states]
        print_json({"run": linked.id, "terminal": terminal, "same": same, "states": listed})
    else:
        for state in states:
            _print_state(state, terminal)
    talk(f"stored as {linked.name}")
    raise typer.Exit(0 if same else 1)


def _print_state(state: "StateParity", terminal: str) -> None:
    verdict = paint("same  ", "green") if state.same else paint("differ", "red")
    name = printable(state.state)
    ours, theirs = state.history_rows, state.outside_history_rows
    if theirs not in (None, ours):
        name += f" (history: {ours} rows, and {theirs} in {terminal})"
    print(verdict, name)
    if state.rows:
        rows = [(pair.row, pair.first, pair.second) for pair in state.rows]
        print_table(("row", "projection", terminal), rows)
        print()
