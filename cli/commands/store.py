import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ...base.errors import PtyscopeError, RefusedError
from ...base.wording import counted, printable
from ..options import Json, StoreOptions, add_command, new_app
from ..output import paint, print_json, talk, warn

if TYPE_CHECKING:
    from ...index.stores import Store
    from ...store.maintenance.copies import Merged
    from ...store.sqlite.stored_recording import StoredRecording


def check(store: StoreOptions, json: Json = False) -> None:
    """Verify the log against its checksums, and the derived tables against a fresh replay.

    \b
    Example:
      ptyscope store check
    """
    from ...index import maintenance

    with _existing(store) as opened:
        runs, problems, whole = maintenance.check(opened)
    if json:
        ids = [run.id for run in whole]
        print_json({"passed": not problems, "runs": runs, "problems": problems, "whole": ids})
    elif problems:
        print(*map(printable, problems), sep="\n")
        for run in whole:
            print("whole:", _described(run))
        print(paint("FAIL", "red"), f"{counted(runs, 'run')}, {len(whole)} whole")
        if whole:
            talk(f"to copy the whole runs out: ptyscope store merge {store.path} --store NEW.db")
    else:
        print(paint("PASS", "green"), counted(runs, "run"))
    raise typer.Exit(1 if problems else 0)


def rebuild(store: StoreOptions) -> None:
    """Drop all derived tables, and compute them again from the log.

    \b
    Example:
      ptyscope store rebuild
    """
    from ...index import maintenance

    with _existing(store) as opened:
        talk(f"rebuilt {counted(maintenance.rebuild(opened), 'run')}")


def backup(target: Annotated[Path, typer.Argument(metavar="FILE")], store: StoreOptions) -> None:
    """Copy the store to a new file. It is safe while recording.

    Of a damaged store it copies the runs that are whole.

    \b
    Example:
      ptyscope store backup monday.db
    """
    from ...store.maintenance import copies

    with _existing(store) as opened:
        salvaged = copies.backup(opened.log, target)
    if salvaged is None:
        talk(f"wrote {target}")
        return
    warn(f"{store.path} is damaged, so its runs were verified and copied one by one")
    talk(f"wrote {target}, with {counted(len(salvaged.added), 'run')}")
    _report_damage([(store.path, salvaged)])


def merge(
    sources: Annotated[list[Path], typer.Argument(metavar="STORE...")],
    store: StoreOptions,
    json: Json = False,
) -> None:
    """Add the runs of other stores to this one. Merging twice adds nothing.

    A damaged run is named and left out, and then it exits with 2.

    \b
    Example:
      ptyscope store merge ci/*/store.db
    """
    from ...index import maintenance

    for source in sources:
        maintenance.require_store(source)
    with store.open() as opened:
        results = [maintenance.merge(opened, source) for source in sources]
    counts = {
        "added": sum(len(merged.added) for merged in results),
        "extended": sum(len(merged.extended) for merged in results),
        "known": sum(merged.known for merged in results),
    }
    if json:
        print_json(counts)
    else:
        talk("runs: " + ", ".join(f"{count} {kind}" for kind, count in counts.items()))
    for source, merged in zip(sources, results, strict=True):
        for old, new in merged.renamed.items():
            warn(f"{source}: {old[:8]} is the id of a different run here, so it is now {new[:8]}")
    _report_damage(list(zip(sources, results, strict=True)))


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
    from ...index import maintenance

    with _existing(store) as opened:
        maintenance.require_writable(opened)
        chosen = maintenance.choose_for_pruning(opened, runs or [], older_than, keep)
        if chosen and not yes:
            talk("\n".join(map(_described, chosen)))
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
        rewritten = maintenance.prune(opened, chosen)
    if json:
        print_json({"deleted": [run.id for run in chosen]})
    else:
        talk(f"deleted {counted(len(chosen), 'run')}")
    if not rewritten:
        warn(
            "the file was not rewritten, and may keep stray fragments of deleted text; "
            "run `ptyscope store prune` with no runs while nothing is being recorded"
        )


def _described(run: "StoredRecording") -> str:
    return f"{run.id[:8]}  {printable(run.name or '')}".rstrip()


def _report_damage(results: list[tuple[Path, "Merged"]]) -> None:
    for source, merged in results:
        for verified in merged.damaged:
            fate = "copied unverified" if verified.can_be_copied else "left out"
            warn(f"{source}: {verified.run.label} was {fate}: {verified.problem}")
    if left_out := sum(len(merged.left_out) for _, merged in results):
        raise PtyscopeError(f"{counted(left_out, 'damaged run')} could not be copied")


def _existing(store: StoreOptions) -> "Store":
    from ...index.maintenance import require_store

    require_store(store.path)
    return store.open()


app = new_app("Check, rebuild, back up, merge and prune a store.")
for function in (check, rebuild, backup, merge, prune):
    add_command(app, function.__name__, function)
