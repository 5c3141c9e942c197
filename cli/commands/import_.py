from typing import Annotated, Literal

import typer

from ...store.base.wording import printable
from ..options import Json, Name, StoreOptions, TerminalFlags, read_size
from ..output import print_json, warn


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
    format: Annotated[
        Literal["auto", "raw", "script", "ttyrec"], typer.Option(help="Where the content misleads.")
    ] = "auto",
    json: Json = False,
) -> None:
    """Store recordings made elsewhere.

    It reads asciicast v1 to v3, events, script, ttyrec and raw output, packed with gzip or zstd or
    not. If one file is bad, none is stored.

    \b
    Examples:
      ptyscope import session.cast
      ptyscope import output.bin --size 120x40
      ptyscope import typescript --timing timing.txt
    """
    from ...api.stores import read_files

    recordings = read_files(files, warn, name, read_size(size), timing, format, terminal.changes)
    with store.open() as opened:
        runs = opened.add(*recordings)
    if json:
        print_json([{"id": r.id, "name": r.name, "last_seq": r.recording.last_seq} for r in runs])
    for run in [] if json else runs:
        print(run.id, printable(run.name or ""))
