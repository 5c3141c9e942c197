from pathlib import Path
from typing import Annotated

import typer

from ...base.errors import PtyscopeError
from ...base.file_names import suffix_of
from ..options import ConfigFile, MarkerOptions, ReplayOptions, RunName, Scrub
from ..output import talk, warn, write_bytes


def command(
    source: ReplayOptions,
    markers: MarkerOptions,
    run: RunName = "last",
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE.html", help='"-" is stdout.')
    ] = Path("report.html"),
    scrub: Scrub = False,
    open_it: Annotated[bool, typer.Option("--open", help="Open it in your browser.")] = False,
    config: ConfigFile = None,
) -> None:
    """Write a run and its audit as one HTML file, to attach to an issue.

    \b
    Examples:
      ptyscope report last --open
      ptyscope report last --scrub -o report.html
    """
    import webbrowser

    from ...audit.configuration import load_configuration
    from ...audit.reports.html import report

    if suffix_of(output) not in ("", ".html", ".htm"):
        raise PtyscopeError(
            f"{output}: a report is a page, so name it .html; `ptyscope export` writes a recording"
        )
    to_stdout = str(output) == "-"
    if open_it and to_stdout:
        raise PtyscopeError("--open needs a file; leave out `-o -`")
    page = report(source.load(run), load_configuration(config), markers.chosen, scrub)
    write_bytes([page], output)
    note = "" if scrub else "; it holds the session's text, which --scrub swaps out"
    talk(f"wrote {'the report' if to_stdout else output}{note}")
    if open_it and not webbrowser.open(address := output.absolute().as_uri()):
        warn(f"found no browser to open it in; name one in BROWSER, or open {address}")
