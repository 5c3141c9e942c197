import typer

from ...base.wording import printable
from ..options import ConfigFile, Json, StoreOptions
from ..output import print_json, print_table
from ..progress_bar import progress


def command(store: StoreOptions, config: ConfigFile = None, json: Json = False) -> None:
    """Try each part on this machine, and say how to mend what fails.

    It starts the browser, makes the sandbox, asks each installed CLI for its version in there, and
    takes a PTY through output, input and a resize.
    It exits with 1 only if something is amiss that every command needs.

    \b
    Example:
      ptyscope doctor
    """
    from ...audit.configuration import load_configuration
    from ...lab.doctor import examine

    parts = examine(store.path, load_configuration(config), progress)
    if json:
        print_json([part._asdict() for part in parts])
    else:
        rows = [
            (part.status, part.name, part.needed_for, printable(part.found or part.remedy))
            for part in parts
        ]
        header = ("status", "part", "needed for", "what was found, or what to do")
        print_table(header, rows, {"ok": "green", "missing": "yellow", "failed": "red"})
    raise typer.Exit(int(any(part.essential and not part.found for part in parts)))
