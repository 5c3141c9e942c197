import typer

from ..options import ConfigFile, Json, StoreOptions
from ..output import print_json, print_table


def command(store: StoreOptions, config: ConfigFile = None, json: Json = False) -> None:
    """Say what is missing on this machine, and how to get it.

    It exits with 1 only if something is missing that every command needs.

    \b
    Example:
      ptyscope doctor
    """
    from ...audit.configuration import load_configuration
    from ...lab.doctor import examine

    parts = list(examine(store.path, load_configuration(config)))
    if json:
        print_json([part._asdict() for part in parts])
    else:
        rows = [
            ("ok" if p.found else "missing", p.name, p.needed_for, p.found or p.remedy)
            for p in parts
        ]
        header = ("status", "part", "needed for", "what was found, or what to do")
        print_table(header, rows, {"ok": "green", "missing": "yellow"})
    raise typer.Exit(int(any(part.essential and not part.found for part in parts)))
