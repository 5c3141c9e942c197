from ..options import Json, StoreOptions
from ..output import print_json, print_table, talk


def command(store: StoreOptions, json: Json = False) -> None:
    """List the runs in the store, oldest first.

    \b
    Example:
      ptyscope runs --json
    """
    with store.open() as opened:
        runs = opened.runs()
    if json:
        print_json(runs)
    elif not runs:
        talk(f"{store.path} has no runs; try `ptyscope demo` or `ptyscope record -- CMD`")
    else:
        print_table(
            ("id", "name", "started", "seconds", "size", "events", "status", "program"),
            (
                (
                    run["id"][:8],
                    run["name"],
                    (run["started_at"] or "")[:19].replace("T", " "),
                    f"{run['seconds']:.1f}",
                    f"{run['columns']}x{run['rows']}",
                    run["last_seq"] + 1,
                    run["status"],
                    f"{run['provider']} {run['provider_version'] or ''}"
                    if run["provider"]
                    else (run["command"] or "")[:60],
                )
                for run in runs
            ),
            {"interrupted": "yellow", "recording": "cyan"},
        )
