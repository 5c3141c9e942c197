from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from ...base.wording import printable
from ...projection.engines.table import ENGINES
from ..options import Json, RunName, RunOptions, TerminalFlags, XtermFolder
from ..output import paint, print_json, print_table

if TYPE_CHECKING:
    from ...projection.engine_comparison import Comparison


def command(
    source: RunOptions,
    terminal: TerminalFlags,
    run: RunName = "last",
    engine: Annotated[
        list[str] | None,
        typer.Option("--engine", "--engines", metavar="A,B", help=f"{', '.join(ENGINES)}."),
    ] = None,
    xterm: XtermFolder = None,
    json: Json = False,
) -> None:
    """Say where engines or terminal options first disagree.

    With no choice made it tries every engine that is there, and each option the other way. Terminal
    options that you give are compared with the run's own. It exits with 1 on a disagreement.

    \b
    Examples:
      ptyscope compare-engines last
      ptyscope compare-engines last --xterm ~/my-app
      ptyscope compare-engines last --unicode 6
    """
    from ...projection.engine_comparison import compare_engines

    names = [name.strip() for names in engine or [] for name in names.split(",")]
    comparisons = list(compare_engines(source.load(run), names, terminal.changes, xterm))
    agree = not any(comparison.disagreement for comparison in comparisons)
    if json:
        print_json({"agree": agree, "comparisons": [asdict(c) for c in comparisons]})
    else:
        for comparison in comparisons:
            _print_comparison(comparison)
    raise typer.Exit(0 if agree else 1)


def _print_comparison(comparison: "Comparison") -> None:
    pair, found = f"{comparison.first} and {comparison.second}", comparison.disagreement
    if comparison.problem:
        print(paint("skipped", "dim"), f"{comparison.second}: {printable(comparison.problem)}")
        return
    if found is None:
        print(paint("agree  ", "green"), pair)
        return
    print(paint("differ ", "red"), f"{pair}, from {found.place}")
    if found.cursor_parted:
        print(f"        their cursors parted at {found.cursor_parted}")
    rows = [(rows.row, _shown(rows.first), _shown(rows.second)) for rows in found.rows]
    print_table(("row", comparison.first, comparison.second), rows)
    print()


def _shown(text: str | None) -> str:
    return "(no row)" if text is None else text
