from pathlib import Path
from typing import Annotated

import typer

from .options import ConfigFile, Marker, ReplayOptions, RunName, Scrub
from .output import talk, warn, write_bytes


def command(
    run: RunName,
    source: ReplayOptions,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE.html", help='"-" is stdout.')
    ] = Path("report.html"),
    scrub: Scrub = False,
    marker: Marker = None,
    config: ConfigFile = None,
) -> None:
    """Write a run and its audit as one HTML file, to attach to an issue.

    \b
    Example:
      ptyscope report last --scrub -o report.html
    """
    from ..api import causes
    from ..api.configuration import load_configuration

    loaded = source.load(run)
    loaded = causes.scrub(loaded, warn, marker) if scrub else loaded
    write_bytes(
        [causes.report(loaded, load_configuration(config), None if scrub else marker)], output
    )
    talk(f"wrote {output}" + "; it holds the session's text, which --scrub swaps out" * (not scrub))
