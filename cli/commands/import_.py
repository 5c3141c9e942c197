from typing import Annotated

import typer

from ...base.wording import printable
from ...store.formats.reader import AUTO
from ...store.formats.table import READABLE
from ..options import Json, Name, StoreOptions, TerminalFlags, one_of, read_size, with_wildcards
from ..output import print_json, warn
from ..progress_bar import progress

_FORMATS = "For where the content misleads. " + " ".join(
    f"{name}: {each.summary}." for name, each in READABLE.items()
)


def command(
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help='"-" reads stdin.')],
    store: StoreOptions,
    terminal: TerminalFlags,
    name: Name = None,
    size: Annotated[
        str | None, typer.Option(metavar="CxR", help="For raw output and ttyrec, which keep none.")
    ] = None,
    timing: Annotated[
        str | None, typer.Option(metavar="FILE", help="The timing file of a typescript.")
    ] = None,
    format: Annotated[str, one_of([AUTO, *READABLE], _FORMATS)] = AUTO,
    json: Json = False,
) -> None:
    """Store recordings made elsewhere.

    It tells the format by the content, which may be packed with gzip or zstd.
    If one file is bad, none is stored.

    \b
    Examples:
      ptyscope import session.cast
      ptyscope import output.bin --size 120x40
      ptyscope import typescript --timing timing.txt
    """
    from ...store.formats.imports import name_probe_logs_apart, read_files

    recordings = read_files(
        with_wildcards(files),
        warn,
        name,
        read_size(size),
        timing,
        format,
        terminal.changes,
        progress,
    )
    with store.open() as opened:
        if not name:
            name_probe_logs_apart(recordings, opened.runs)
        runs = opened.add(*recordings)
    if json:
        print_json([{"id": r.id, "name": r.name, "last_seq": r.recording.last_seq} for r in runs])
        return
    for run in runs:
        print(run.id, printable(run.name or ""))
