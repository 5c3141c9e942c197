from typing import Annotated, Literal

import typer

from .options import OutputFile, RunName, RunOptions
from .output import warn, write_bytes


def command(
    run: RunName,
    source: RunOptions,
    format: Annotated[
        Literal["cast", "cast3", "events", "raw"],
        typer.Option(help="asciicast v2 or v3, every event as JSON Lines, or the output's bytes."),
    ] = "cast",
    output: OutputFile = None,
) -> None:
    """Write a run to a file. Only --format events keeps everything.

    \b
    Examples:
      ptyscope export last -o session.cast
      ptyscope export last --format events | gzip > run.jsonl.gz
    """
    from ..api.exporting import export

    write_bytes(export(source.load(run).recording, format, warn), output)
