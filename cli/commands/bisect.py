import shlex
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from ...base.errors import PtyscopeError
from ...base.wording import printable
from ..detection import DetectorOptions
from ..differences import difference_json, print_difference
from ..options import Json, StoreOptions, end_cleanly_on_signals, require_posix
from ..output import paint, print_json, talk
from ..progress_bar import progress

_COLORS = {"good": "green", "bad": "red", "skipped": "yellow"}
_ROWS_OF_EACH_STATE = 6


def command(
    provider: Annotated[str, typer.Option(metavar="NAME[:MODE]", help="Such as claude:inline.")],
    good: Annotated[str, typer.Option(metavar="VERSION", help="A release without the fault.")],
    bad: Annotated[
        str, typer.Option(metavar="VERSION", help='One that has it, or a tag such as "latest".')
    ],
    store: StoreOptions,
    detection: DetectorOptions,
    rule: Annotated[
        str | None, typer.Option(metavar="NAME", help="The fault is that this rule fails or warns.")
    ] = None,
    detect: Annotated[
        bool, typer.Option("--detect", help="The fault is that the detector misreads a screen.")
    ] = False,
    scenario: Annotated[
        str | None,
        typer.Option(metavar="NAME|FILE", help="[default: resize, or corpus with --detect]"),
    ] = None,
    window: Annotated[
        bool, typer.Option("--window", help="Run in the window, for a rule that needs one.")
    ] = False,
    fresh: Annotated[bool, typer.Option("--fresh", help="Do not reuse earlier runs.")] = False,
    allow_network: Annotated[
        bool, typer.Option("--allow-network", help="Run with no sandbox for the network.")
    ] = False,
    json: Json = False,
) -> None:
    """Find the first release of a CLI that has a fault.

    It installs releases from npm and runs each in the lab, on the scripted model. Every run is
    kept, so the same command goes on where it was stopped. If --good is the newer release, it
    finds the one that fixed the fault.

    \b
    Examples:
      ptyscope bisect --provider claude:inline --good 2.1.100 --bad latest --rule rows-duplicated
      ptyscope bisect --provider codex --good 0.160.0 --bad latest --detect
    """
    require_posix("`bisect`")
    from ...audit.explain.diff import diff
    from ...lab.bisect import Bisector, by_detector, by_rule
    from ...lab.experiment import Conditions
    from ...lab.hosts.table import NO_WINDOW, WINDOW
    from ...lab.scenario import load_scenario
    from ...projection.identity import CLOCKS_AND_SPINNERS

    if bool(rule) == detect:
        raise PtyscopeError("name the fault with either --rule NAME or --detect")
    if detection.detector and not detect:
        raise PtyscopeError("--detector goes with --detect")
    configuration = detection.configuration
    conditions = Conditions(
        load_scenario(scenario or ("corpus" if detect else "resize"), configuration.lab),
        Path(store.path),
        scripted=True,
        isolated=not allow_network,
        host=WINDOW if window else NO_WINDOW,
    )
    judged = by_rule(rule) if rule else by_detector(detection.tools(), conditions.scenario)
    bisector = Bisector(provider, conditions, judged, configuration, not fresh, talk, progress)
    bisection = bisector.releases(good, bad)
    end_cleanly_on_signals()
    for trial in bisector.search(bisection):
        source = " (from an earlier run)" if trial.reused else ""
        talk(
            f" {trial.version}{source}: {trial.reason}",
            f"{trial.verdict:7}",
            _COLORS[trial.verdict],
        )
    before, after = bisection.last_good, bisection.first_bad
    with store.open() as opened:
        runs = [opened.run(trial.run or "") for trial in (before, after)]
        found = diff(runs[0], runs[1], CLOCKS_AND_SPINNERS)
    if json:
        ends = {"last_good": before.version, "first_bad": after.version}
        trials = [asdict(trial) for trial in bisection.trials.values()]
        print_json(
            ends
            | {
                "skipped_between": bisection.between,
                "trials": trials,
                "diff": difference_json(found),
            }
        )
        return
    print_difference(found, _ROWS_OF_EACH_STATE)
    named = ["--store", str(store.named)] if store.named else []
    whole = shlex.join(
        ["ptyscope", "diff", *(run.name or "" for run in runs), "--ignore-clocks", *named]
    )
    print(f"All of it: {printable(whole)}\n")
    print(paint("good", "green"), before.version)
    print(paint("bad ", "red"), printable(f"{after.version}, {after.reason}"))
    if bisection.between:
        print(
            f"The change may be in one of those that were skipped: {', '.join(bisection.between)}"
        )
