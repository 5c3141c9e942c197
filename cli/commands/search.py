from typing import Annotated

import typer

from ..options import Json, StoreOptions
from ..output import print_json, print_table, talk


def command(
    text: Annotated[str, typer.Argument(help="Any part of a line, in any case.")],
    store: StoreOptions,
    run: Annotated[
        str | None, typer.Option("--run", metavar="RUN", help="Only in this run.")
    ] = None,
    limit: Annotated[int, typer.Option(min=1, max=10**9, help="The most lines to list.")] = 100,
    json: Json = False,
) -> None:
    """Find rendered lines in all runs, even lines that were later erased.

    It exits with 1 if there is none. See a hit with: ptyscope show RUN --at SEQ --history

    \b
    Example:
      ptyscope search 'rate limit'
    """
    with store.open() as opened:
        hits = opened.search(text, limit, run)
    if json:
        print_json(hits)
    elif hits:
        print_table(
            ("run", "name", "seq", "text"),
            ((h["run_id"][:8], h["name"], h["seq"], h["text"]) for h in hits),
        )
    if len(hits) == limit:
        talk(f"these are the newest {limit}; --limit lists more")
    raise typer.Exit(0 if hits else 1)
