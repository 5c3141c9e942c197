from typing import Annotated

import typer

from .options import Json, Marker, ReplayOptions
from .output import print_json
from .verdicts import print_audit


def command(
    runs: Annotated[list[str], typer.Argument(metavar="RUN...", help="Ids, names or files.")],
    source: ReplayOptions,
    marker: Marker = None,
    verbose: Annotated[
        bool, typer.Option("--verbose", "-v", help="List every check and every line.")
    ] = False,
    json: Json = False,
) -> None:
    """Name a run's rendering faults, and the byte behind each.

    It reads only the log, so it says the same anywhere. It exits with 1 if a check fails.

    \b
    Examples:
      ptyscope audit last
      ptyscope audit a.cast b.cast --marker 'ROW-\\d+' --json
    """
    audits = [source.load(run).audit(marker) for run in runs]
    if json:
        print_json({"runs": [audit.model_dump() for audit in audits]})
    for number, audit in enumerate([] if json else audits):
        print(end="\n" * bool(number))
        print_audit(audit, verbose)
    raise typer.Exit(0 if all(audit.passed for audit in audits) else 1)
