from dataclasses import asdict
from typing import Annotated, Literal

import typer

from ...store.base.wording import printable
from ..options import Json, ReplayOptions, RunName, end_cleanly_on_signals, require_a_pty
from ..output import paint, print_json, print_table, talk


def command(
    run: RunName,
    source: ReplayOptions,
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
    require_a_pty()
    from ...api._backend.outside import compare_outside

    end_cleanly_on_signals()
    with source.source.store.open() as store:
        linked, states = compare_outside(source.load(run), terminal, store)
    same = all(state.same for state in states)
    if json:
        listed = [asdict(state) | {"same": state.same} for state in states]
        print_json({"run": linked.id, "terminal": terminal, "same": same, "states": listed})
    for state in [] if json else states:
        counts = (state.history_rows, state.outside_history_rows)
        note = f" (history: {counts[0]} rows, and {counts[1]} in {terminal})" * (
            counts[1] not in (None, counts[0])
        )
        print(
            paint("same  ", "green") if state.same else paint("differ", "red"),
            printable(state.state) + note,
        )
        if state.rows:
            print_table(
                ("row", "projection", terminal), [(r.row, r.first, r.second) for r in state.rows]
            )
            print()
    talk(f"stored as {linked.name}")
    raise typer.Exit(0 if same else 1)
