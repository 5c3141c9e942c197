import sys
from typing import Annotated

import typer

from ..options import Name, Size, StoreOptions, TerminalFlags, read_size
from ..output import complain, talk, warn

TAKES_A_COMMAND = True


def command(
    program: Annotated[list[str], typer.Argument(metavar="-- CMD...", help="What to run.")],
    store: StoreOptions,
    terminal: TerminalFlags,
    name: Name = None,
    size: Size = None,
    keys: Annotated[
        bool,
        typer.Option("--keys", "--keep-secrets", help="Store all that is typed, passwords too."),
    ] = False,
    no_input: Annotated[
        bool, typer.Option("--no-input", help="Do not store even Enter, arrows and control keys.")
    ] = False,
    mark_key: Annotated[
        str, typer.Option(metavar="KEY", help='Ctrl-KEY then m drops a mark; "none" turns it off.')
    ] = "]",
    quiet: Annotated[bool, typer.Option("--quiet", "-q", help="Say nothing at the end.")] = False,
) -> None:
    """Record a program, used by hand or in a pipe.

    It exits as the program did. Of the keys it stores Enter, arrows and control keys, and only
    that text was typed. What the screen shows is always stored.

    \b
    Examples:
      ptyscope record -- claude
      ptyscope record --name build --size 120x40 -- make test
    """
    from ...recorder.record import record

    def warn_in_raw_mode(message: str) -> None:
        warn(message)
        if sys.stderr.isatty():
            print(end="\r", file=sys.stderr, flush=True)

    recorded = record(
        program,
        store.path,
        name,
        read_size(size),
        terminal.for_a_new_run(),
        "none" if no_input else "all" if keys else "control",
        None if mark_key == "none" else mark_key,
        warn_in_raw_mode,
    )
    if recorded.failure:
        complain(recorded.failure)
        raise typer.Exit(recorded.exit_status or 2)
    if not quiet and sys.stderr.isatty():
        talk(f"recorded {recorded.run_id[:8]}; try: ptyscope audit last", "ptyscope: ", "dim")
    raise typer.Exit(recorded.exit_status)
