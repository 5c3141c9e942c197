from typing import Annotated

import typer

from ...base.wording import printable
from ..options import Json, Name, RunOptions
from ..output import print_json


def command(
    pty_run: Annotated[str, typer.Argument(help="A `record` from inside the app's PTY.")],
    probe_run: Annotated[str, typer.Argument(help="The probe's log from the app's page.")],
    source: RunOptions,
    name: Name = None,
    ignore_clocks: Annotated[
        bool,
        typer.Option("--ignore-clocks", help="The sides come from machines whose clocks differ."),
    ] = False,
    json: Json = False,
) -> None:
    """Make one run of both sides of an app, so that the audit can tell host from program.

    The sides are aligned by their bytes. Two runs that do not belong together are refused.

    \b
    Example:
      ptyscope join last probe.jsonl --name bug-report && ptyscope audit bug-report
    """
    from ...projection.sides.join import join

    sides = source.load(pty_run).recording, source.load(probe_run).recording
    joined = join(*sides, trust_clocks=not ignore_clocks)
    joined.name = name or joined.name
    with source.store.open() as store:
        (run,) = store.add(joined)
    if json:
        print_json({"id": run.id, "name": run.name, "last_seq": run.recording.last_seq})
    else:
        print(run.id, printable(run.name or ""))
