from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from ..options import ConfigFile, MarkerOptions, ReplayOptions, RunName, Scrub
from ..output import talk, warn, write_bytes


def command(
    run: RunName,
    source: ReplayOptions,
    markers: MarkerOptions,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE.html", help='"-" is stdout.')
    ] = Path("report.html"),
    scrub: Scrub = False,
    config: ConfigFile = None,
) -> None:
    """Write a run and its audit as one HTML file, to attach to an issue.

    \b
    Example:
      ptyscope report last --scrub -o report.html
    """
    from ...api._backend import causes
    from ...api._backend.configuration import load_configuration

    loaded = source.load(run)
    chosen = markers.chosen
    if scrub:
        loaded = causes.scrub(loaded, warn, chosen)
        chosen = replace(chosen, marker=None)  # the pattern fits only the original text
    write_bytes([causes.report(loaded, load_configuration(config), chosen)], output)
    note = "" if scrub else "; it holds the session's text, which --scrub swaps out"
    talk(f"wrote {output}{note}")
