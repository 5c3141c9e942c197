from typing import Annotated

import typer

from ..options import Json, StoreOptions
from ..output import print_json, talk


def command(
    store: StoreOptions,
    name: Annotated[str, typer.Argument(help="By default mark-1, mark-2 and so on.")] = "",
    run: Annotated[
        str | None, typer.Option("--run", metavar="RUN", help="If several are being recorded.")
    ] = None,
    json: Json = False,
) -> None:
    """Name this moment in a recording that is under way.

    \b
    Example, from another shell:
      ptyscope mark looks-wrong
    """
    from ...recorder.record import drop_mark

    run_id, seq = drop_mark(store.path, name, run)
    if json:
        print_json({"run": run_id, "seq": seq})
    else:
        talk(f"marked seq {seq} of {run_id[:8]}")
