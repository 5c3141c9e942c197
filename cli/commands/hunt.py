import shlex
from pathlib import Path
from typing import Annotated

import typer

from ...base.errors import PtyscopeError
from ...base.wording import counted
from ..hunts import report_a_hunt, seconds_of, write_the_summary
from ..options import (
    ConfigFile,
    Json,
    NewTerminal,
    Size,
    StoreOptions,
    end_cleanly_on_signals,
)
from ..output import talk
from ..progress_bar import progress

TAKES_A_COMMAND = True
_USUAL_SECONDS = 60


def command(
    store: StoreOptions,
    terminal: NewTerminal,
    program: Annotated[
        list[str] | None, typer.Argument(metavar="[-- CMD...]", help="Any program.")
    ] = None,
    provider: Annotated[
        str | None, typer.Option(metavar="NAME[:MODE][@VERSION]", help="An agent, in place of CMD.")
    ] = None,
    scenario: Annotated[
        str | None, typer.Option(metavar="NAME|FILE", help="Your keys. It varies all else.")
    ] = None,
    size: Size = None,
    time: Annotated[
        str | None, typer.Option(metavar="90s|5m", help="For the search. [default: 60s]")
    ] = None,
    trials: Annotated[int | None, typer.Option(min=1, metavar="N", help="At most so many.")] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="Another one gives other trials.")] = 0,
    jobs: Annotated[
        int | None, typer.Option(min=1, max=256, metavar="N", help="[default: one for each core]")
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="DIR", help="For what it finds. [default: beside the store]"
        ),
    ] = None,
    scripted: Annotated[bool, typer.Option("--scripted", help="Use the built-in model.")] = False,
    install: Annotated[bool, typer.Option("--install", help="Fetch a missing CLI.")] = False,
    allow_network: Annotated[
        bool,
        typer.Option("--allow-network", help="Run --scripted with no sandbox for the network."),
    ] = False,
    window: Annotated[bool, typer.Option(help="Run in xterm.js in Chromium.")] = False,
    app: Annotated[
        Path | None, typer.Option(metavar="FILE.toml", help="Run in your own app.")
    ] = None,
    fault: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Switch on a fault, as in `lab`.")
    ] = None,
    junit: Annotated[Path | None, typer.Option(metavar="FILE", help="Write JUnit XML.")] = None,
    json: Json = False,
    config: ConfigFile = None,
) -> None:
    """Search for rendering faults, and shrink each to a scenario that shows it.

    It runs the program many times, at other sizes and with resizes, and holds each run to what
    should be on screen. It exits with 1 if there is a fault, and with 2 if no trial could be run.

    \b
    Examples:
      ptyscope hunt -- python progress.py
      ptyscope hunt --scenario keys.toml --time 5m -- node app.mjs
      ptyscope hunt --provider codex:inline --scripted --install
      ptyscope hunt --app app.toml --provider sample
    """
    from ...audit.configuration import load_configuration
    from ...base.processes import usable_cores
    from ...lab.experiment import Conditions
    from ...lab.hosts.app_profile import load_app
    from ...lab.hosts.table import APP, NO_WINDOW, WINDOW
    from ...lab.hunt.reports import keep
    from ...lab.hunt.search import Budget, Hunt
    from ...lab.hunt.subject import first_scenario, subject_of
    from ...lab.runner import Choice

    if bool(program) == bool(provider):
        raise PtyscopeError("name what to hunt in: either --provider NAME, or a command after --")
    if app and (window or terminal.is_given):
        raise PtyscopeError("an app brings its own window and terminal options")
    folder = output or store.path.with_name("hunts")
    if folder.exists() and not folder.is_dir():
        raise PtyscopeError(f"{folder} is a file; -o names a folder for the scenarios")
    seconds = seconds_of(time) if time else None if trials else _USUAL_SECONDS
    configuration = load_configuration(config)
    settings = configuration.lab | ({"size": size} if size else {})
    conditions = Conditions(
        scenario=first_scenario(scenario, settings, of_an_agent=bool(provider)),
        store=store.path,
        options=terminal.options,
        scripted=scripted,
        isolated=not allow_network,
        host=APP if app else WINDOW if window else NO_WINDOW,
        app=load_app(app, None, None) if app else None,
        faults=[name for names in fault or [] for name in names.split(",")],
        flags=[*terminal.as_flags, *(["--app", str(app)] if app else [])],
    )
    choice = Choice([provider] if provider else (), program or (), install=install)
    subject = subject_of(choice, conditions, configuration, talk)
    with store.open() as opened:
        opened.make_writable()  # or the findings would have nowhere to go
    has_its_own_app = not (conditions.app and not conditions.app.command)
    budget = Budget(seed, trials, seconds, jobs or (usable_cores() if has_its_own_app else 1))
    name = shlex.join(program) if program else subject.provider.label
    limits = [f"{seconds:g} s" if seconds else "", counted(trials, "trial") if trials else ""]
    talk(
        f"this runs {name} many times, {budget.jobs} at once, for {' or '.join(filter(None, limits))}"
    )

    hunt, interrupted = Hunt(subject, scenario is not None, budget, talk, progress), None
    end_cleanly_on_signals()
    try:
        hunt.run()
    except SystemExit as signalled:
        interrupted = signalled
        talk("interrupted; these are the findings so far")

    found = hunt.findings
    with store.open() as opened:
        kept = list(keep(found.faults, opened, folder))
    write_the_summary(name, found, kept, folder)
    report_a_hunt(name, found, kept, junit, json)
    if any(not each.fault.finding.accepted for each in kept):
        raise typer.Exit(1)
    if interrupted:
        raise interrupted
    if found.discarded == found.trials:
        raise PtyscopeError(
            f"no trial could be taken to its end. The first stopped {found.why_discarded}"
        )
