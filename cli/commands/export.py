from typing import Annotated, Literal

import typer

from ..options import OutputFile, RunName, RunOptions, Scrub
from ..output import warn, write_bytes


def command(
    run: RunName,
    source: RunOptions,
    format: Annotated[
        Literal["cast", "cast3", "events", "raw", "artifacts"],
        typer.Option(
            help="asciicast v2 or v3, JSON Lines, the output's bytes, or a folder of states."
        ),
    ] = "cast",
    output: OutputFile = None,
    scrub: Scrub = False,
) -> None:
    """Write a run to a file. Only --format events keeps everything.

    \b
    Examples:
      ptyscope export last -o session.cast
      ptyscope export last --format events | gzip > run.jsonl.gz
      ptyscope export last --format artifacts -o states
    """
    from ...api._backend.exporting import export, export_artifacts

    loaded = source.load(run)
    if scrub:
        from ...api._backend import causes

        loaded = causes.scrub(loaded, warn)
    if format == "artifacts":
        print(export_artifacts(loaded, output))
    else:
        write_bytes(export(loaded.recording, format, warn), output)
