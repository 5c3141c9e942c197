import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..store.errors import PtyscopeError, RefusedError
from ..store.text import counted, printable
from .options import Json, StoreOptions, add_command, new_app
from .output import paint, print_json, talk

if TYPE_CHECKING:
    from ..api.stores import Store


def check(store: StoreOptions, json: Json = False) -> None:
    """Verify the log against its checksums, and the derived tables against a fresh replay.

    \b
    Example:
      ptyscope store check
    """
    from ..api import upkeep

    with _existing(store) as opened:
        runs, problems = upkeep.check(opened)
    if json:
        print_json({"passed": not problems, "runs": runs, "problems": problems})
    else:
        verdict = paint("FAIL", "red") if problems else paint("PASS", "green")
        print(*map(printable, problems), f"{verdict} {counted(runs, 'run')}", sep="\n")
    raise typer.Exit(1 if problems else 0)


def rebuild(store: StoreOptions) -> None:
    """Drop all derived tables, and compute them again from the log.

    \b
    Example:
      ptyscope store rebuild
    """
    from ..api import upkeep

    with _existing(store) as opened:
        talk(f"rebuilt {counted(upkeep.rebuild(opened), 'run')}")


def backup(target: Annotated[Path, typer.Argument(metavar="FILE")], store: StoreOptions) -> None:
    """Copy the store to a new file. It is safe while recording.

    \b
    Example:
      ptyscope store backup monday.db
    """
    from ..store import upkeep

    with _existing(store) as opened:
        upkeep.backup(opened.log, target)
    talk(f"wrote {target}")


def merge(
    sources: Annotated[list[Path], typer.Argument(metavar="STORE...")],
    store: StoreOptions,
    json: Json = False,
) -> None:
    """Add the runs of other stores to this one. Merging twice adds nothing.

    \b
    Example:
      ptyscope store merge ci/*/store.db
    """
    from ..api import upkeep

    for source in sources:
        upkeep.require_store(source)
    with store.open() as opened:
        results = [upkeep.merge(opened, source) for source in sources]
    counts = {
        "added": sum(len(merged.added) for merged in results),
        "extended": sum(len(merged.extended) for merged in results),
        "known": sum(merged.known for merged in results),
    }
    print_json(counts) if json else talk(
        "runs: " + ", ".join(f"{n} {k}" for k, n in counts.items())
    )


def prune(
    store: StoreOptions,
    runs: Annotated[list[str] | None, typer.Argument(metavar="[RUN]...")] = None,
    older_than: Annotated[
        str | None, typer.Option(metavar="AGE", help="Those stored longer ago than 12h, 30d or 2w.")
    ] = None,
    keep: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="All but the newest N.")
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
    json: Json = False,
) -> None:
    """Delete whole runs, and leave none of their text in the store's files.

    With no runs chosen it only compacts the file.

    \b
    Examples:
      ptyscope store prune last
      ptyscope store prune --older-than 30d --keep 10 --yes
    """
    from ..api.upkeep import choose_for_pruning
    from ..store import upkeep

    with _existing(store) as opened:
        opened.make_writable()
        chosen = choose_for_pruning(opened, runs or [], older_than, keep)
        if chosen and not yes:
            talk("\n".join(f"{run.id[:8]}  {printable(run.name or '')}" for run in chosen))
            print(
                f"Delete {counted(len(chosen), 'run')} for good? [y/N] ",
                end="",
                file=sys.stderr,
                flush=True,
            )
            answer = sys.stdin.readline()
            if not answer:
                raise PtyscopeError("there was no answer, so nothing was deleted; --yes needs none")
            if answer.strip().lower() not in ("y", "yes"):
                raise RefusedError("nothing was deleted")
        upkeep.prune(opened.log, chosen)
    print_json({"deleted": [run.id for run in chosen]}) if json else talk(
        f"deleted {counted(len(chosen), 'run')}"
    )


def _existing(store: StoreOptions) -> "Store":
    from ..api.upkeep import require_store

    require_store(store.path)
    return store.open()


app = new_app("Check, rebuild, back up, merge and prune a store.")
for function in (check, rebuild, backup, merge, prune):
    add_command(app, function.__name__, function)
