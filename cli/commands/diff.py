from typing import Annotated

import typer

from ..differences import difference_json, print_difference
from ..options import Json, MarkerOptions, ReplayOptions
from ..output import print_json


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
    from ...audit.explain.diff import diff
    from ...projection.identity import CLOCKS_AND_SPINNERS

    patterns = [*(ignore or []), *(CLOCKS_AND_SPINNERS if ignore_clocks else ())]
    found = diff(source.load(a), source.load(b), patterns, markers.chosen)
    if json:
        print_json(difference_json(found))
    else:
        print_difference(found)
    raise typer.Exit(0 if found.same else 1)
