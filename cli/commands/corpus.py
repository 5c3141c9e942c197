from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from ...base.errors import PtyscopeError
from ...base.wording import counted, printable
from ..detection import DetectorOptions
from ..options import (
    Json,
    StoreOptions,
    add_command,
    end_cleanly_on_signals,
    new_app,
    require_posix,
)
from ..output import complain, paint, print_json, talk, warn
from ..progress_bar import progress

Root = Annotated[Path, typer.Argument(metavar="DIR", help="The corpus's root.")]


def check(
    root: Root,
    detection: DetectorOptions,
    detect: Annotated[bool, typer.Option(help="Without it, only the format is checked.")] = True,
    json: Json = False,
) -> None:
    """Check a corpus's format, and a detector against it.

    \b
    Examples:
      ptyscope corpus check screens
      ptyscope corpus check screens --detector myapp.agents:detect
    """
    if detection.detector and not detect:
        raise PtyscopeError("give --detector or --no-detect, not both")
    result = detection.tools().check(root, detect)
    if json:
        print_json({"passed": result.passed, **asdict(result)})
    else:
        problems = [
            (fixture.path, problem) for fixture in result.fixtures for problem in fixture.problems
        ]
        for path, problem in problems:
            print(printable(f"{path}: {problem}"))
        for fixture in result.fixtures:
            for warning in fixture.warnings:
                warn(f"{fixture.path}: {warning}")
        for older in result.may_retire:
            print(
                printable(
                    f"note: {older['path']} may be retired, unless its shape differs from {older['newer']}"
                )
            )
        verdict = paint("PASS", "green") if result.passed else paint("FAIL", "red")
        print(
            verdict,
            f"{counted(len(result.fixtures), 'fixture')}, {counted(len(problems), 'problem')}",
        )
    raise typer.Exit(0 if result.passed else 1)


def capture(
    root: Root,
    provider: Annotated[str, typer.Option(metavar="A,B@VERSION", help="Such as claude@latest.")],
    store: StoreOptions,
    detection: DetectorOptions,
    issue: Annotated[
        str | None, typer.Option(metavar="ID|URL", help="Quarantine what the detector misreads.")
    ] = None,
    json: Json = False,
) -> None:
    """Add a CLI release to a corpus.

    It installs the CLI, runs the lab's corpus scenario on the scripted model, wide in one screen
    mode and narrow in the other, and files a fixture for each state.

    \b
    Example:
      ptyscope corpus capture screens --provider claude@latest
    """
    require_posix("capturing a corpus")
    from ...lab.corpus_capture import capture_corpus

    end_cleanly_on_signals()
    added: list[str] = []
    problems: list[str] = []
    specs, configuration = provider.split(","), detection.configuration
    for result in capture_corpus(
        root, specs, store.path, detection.tools(), configuration, issue, talk, progress
    ):
        if result.path is None:
            problems.append(result.problem or "")
            complain(problems[-1])
            continue
        added.append(str(result.path))
        if not json:
            print(result.path, flush=True)
    if json:
        print_json({"added": added, "problems": problems})
    raise typer.Exit(1 if problems else 0)


app = new_app("Check and grow a corpus of screen fixtures.")
for function in (check, capture):
    add_command(app, function.__name__, function)
