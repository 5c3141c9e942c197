from dataclasses import asdict
from typing import Annotated

import typer

from ...store.base.wording import printable
from ..options import Json, RunName, RunOptions, TerminalFlags, XtermFolder
from ..output import paint, print_json, print_table


def command(
    run: RunName,
    source: RunOptions,
    terminal: TerminalFlags,
    engine: Annotated[
        list[str] | None,
        typer.Option("--engine", "--engines", metavar="A,B", help="builtin, xterm, pyte, ghostty."),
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
    from ...api._backend.engines import compare_engines

    names = [name.strip() for names in engine or [] for name in names.split(",")]
    comparisons = list(compare_engines(source.load(run), names, terminal.changes, xterm))
    agree = not any(comparison.disagreement for comparison in comparisons)
    if json:
        print_json({"agree": agree, "comparisons": [asdict(c) for c in comparisons]})
    for comparison in [] if json else comparisons:
        pair, found = f"{comparison.first} and {comparison.second}", comparison.disagreement
        if comparison.problem:
            print(paint("skipped", "dim"), f"{comparison.second}: {printable(comparison.problem)}")
        elif found is None:
            print(paint("agree  ", "green"), pair)
        else:
            for label, place in (("differ ", found.place), ("", found.cursor_parted)):
                if place:
                    who = f"{pair}, from" if label else "        their cursors parted at"
                    where = f"seq {place.seq}, byte {place.offset}: {place.sequence}"
                    print(*[paint(label, "red")] * bool(label), who, where)
            rows = [
                (p.row, *("(no row)" if t is None else t for t in (p.first, p.second)))
                for p in found.rows
            ]
            print_table(("row", comparison.first, comparison.second), rows)
            print()
    raise typer.Exit(0 if agree else 1)
