import sys
from typing import Annotated

import typer

from ...api._backend.arguments import read_size
from ..options import Name, Size, StoreOptions, TerminalFlags, require_a_pty
from ..output import complain, talk, warn

TAKES_A_COMMAND = True


def command(
    program: Annotated[list[str], typer.Argument(metavar="-- CMD...", help="What to run.")],
    store: StoreOptions,
    terminal: TerminalFlags,
    name: Name = None,
    size: Size = None,
    keep_secrets: Annotated[
        bool, typer.Option("--keep-secrets", help="Store what is typed at password prompts.")
    ] = False,
    no_input: Annotated[bool, typer.Option("--no-input", help="Store no keys at all.")] = False,
    mark_key: Annotated[
        str, typer.Option(metavar="KEY", help='Ctrl-KEY then m drops a mark; "none" turns it off.')
    ] = "]",
    quiet: Annotated[bool, typer.Option("--quiet", "-q", help="Say nothing at the end.")] = False,
) -> None:
    """Record a program, used by hand or in a pipe.

    It exits as the program did. Keys are stored, except at a password prompt; a program in raw
    mode, such as an agent or ssh, has no such prompt, so use --no-input there.

    \b
    Examples:
      ptyscope record -- claude
      ptyscope record --name build --size 120x40 -- make test
    """
    require_a_pty()
    from ...api._backend.recording import Privacy, index_run, record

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
        Privacy(keep_secrets, no_input),
        None if mark_key == "none" else mark_key,
        warn_in_raw_mode,
    )
    if recorded.failure:
        complain(recorded.failure)
        raise typer.Exit(recorded.exit_status or 2)
    if not quiet and sys.stderr.isatty():
        talk(f"recorded {recorded.run_id[:8]}; try: ptyscope audit last", "ptyscope: ", "dim")
    index_run(store.path, recorded)
    raise typer.Exit(recorded.exit_status)
