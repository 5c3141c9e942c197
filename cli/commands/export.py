import sys
from typing import Annotated

import typer

from ...base.progress import silent
from ...store.formats.table import ARTIFACTS, SCENARIO, WRITABLE
from ..options import OutputFile, RunName, RunOptions, Scrub, one_of
from ..output import warn, write_bytes
from ..progress_bar import progress

_SUMMARIES = {name: each.summary for name, each in WRITABLE.items()} | {
    ARTIFACTS: "a folder of states",
    SCENARIO: "its keys, resizes and marks as steps for lab and hunt",
}
_FORMATS = " ".join(f"{name}: {summary}." for name, summary in _SUMMARIES.items())


def command(
    source: RunOptions,
    run: RunName = "last",
    format: Annotated[
        str | None, one_of(_SUMMARIES, f"{_FORMATS} [default: by the file's name, or cast]")
    ] = None,
    output: OutputFile = None,
    scrub: Scrub = False,
    keys: Annotated[
        bool, typer.Option("--keys", help="Put typed text into a cast, if the run holds any.")
    ] = False,
) -> None:
    """Write a run to a file. Only the format events keeps everything.

    The name decides the format: .cast, .jsonl or .raw, and then perhaps .gz or .zst; or .toml.

    \b
    Examples:
      ptyscope export last -o session.cast
      ptyscope export last -o run.jsonl.gz
      ptyscope export last --format artifacts -o states
      ptyscope export last --format scenario -o keys.toml
    """
    from ...audit.exports import export, export_artifacts, format_to_export, prepared

    format = format_to_export(output, format)
    loaded = prepared(source.load(run), format, scrub, warn)
    if format == ARTIFACTS:
        print(export_artifacts(loaded, output))
    else:
        is_seen = sys.stdout.isatty() and str(output or "-") == "-"  # a bar would be drawn into it
        write_bytes(export(loaded, format, warn, silent if is_seen else progress, keys), output)
