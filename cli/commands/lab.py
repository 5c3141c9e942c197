import codecs
from pathlib import Path
from typing import Annotated

import typer

from ...base.errors import PtyscopeError
from ...lab.hosts.table import HOSTS
from ..options import (
    ConfigFile,
    Ignore,
    Name,
    NewTerminal,
    OptionGroup,
    StoreOptions,
    Strict,
    XtermFolder,
    end_cleanly_on_signals,
    one_of,
)
from ..output import talk
from ..progress_bar import progress
from ..verdicts import VerdictOptions

TAKES_A_COMMAND = True


def _text(metavar: str, help: str) -> object:
    return typer.Option(metavar=metavar, help=help)


class SettingFlags(OptionGroup):
    def __init__(
        self,
        input: Annotated[str | None, _text("TEXT", "What to type.")] = None,
        marker: Annotated[str | None, _text("TEXT", "What ends the response.")] = None,
        submit: Annotated[str | None, _text("KEYS", r"What submits it. [default: \r]")] = None,
        size: Annotated[str | None, _text("CxR", "[default: 120x40]")] = None,
        narrow: Annotated[str | None, _text("CxR", "[default: 60x30]")] = None,
        wide: Annotated[str | None, _text("CxR", "[default: 160x45]")] = None,
        font: Annotated[str | None, _text("FAMILY", "The window's font.")] = None,
        font_size: Annotated[float | None, _text("PX", "[default: 14]")] = None,
        quiet_ms: Annotated[
            int | None, _text("MS", "Rows at rest this long. [default: 750]")
        ] = None,
        settle_timeout: Annotated[float | None, _text("SECONDS", "[default: 10]")] = None,
        response_timeout: Annotated[float | None, _text("SECONDS", "[default: 120]")] = None,
        resize_lag_ms: Annotated[int | None, _text("MS", "[default: 1000]")] = None,
        model: Annotated[str | None, _text("NAME", "The model, with --real.")] = None,
    ) -> None:
        self.given = {k: v for k, v in locals().items() if k != "self" and v is not None}
        if submit is not None:
            try:
                escaped = submit.replace("\\e", "\x1b").encode("latin-1", "backslashreplace")
                self.given["submit"] = codecs.decode(escaped, "unicode_escape")
            except UnicodeError:
                raise PtyscopeError(
                    r"--submit has a broken escape; write as in \r or \x1b"
                ) from None


def command(
    store: StoreOptions,
    settings: SettingFlags,
    terminal: NewTerminal,
    verdicts: VerdictOptions,
    program: Annotated[
        list[str] | None, typer.Argument(metavar="[-- CMD...]", help="Any other program.")
    ] = None,
    provider: Annotated[
        list[str] | None,
        typer.Option(
            metavar="A,B:MODE@VERSION", help="Names or TOML files. [default: codex,claude]"
        ),
    ] = None,
    mode: Annotated[str | None, _text("inline|alt|both", "[default: each CLI's own]")] = None,
    scripted: Annotated[bool, typer.Option("--scripted", help="Use the built-in model.")] = False,
    real: Annotated[bool, typer.Option("--real", help="Use your own account.")] = False,
    install: Annotated[bool, typer.Option("--install", help="Fetch a missing CLI.")] = False,
    allow_network: Annotated[
        bool,
        typer.Option("--allow-network", help="Run --scripted with no sandbox for the network."),
    ] = False,
    scenario: Annotated[
        str, _text("NAME|FILE", "default, resize, document, or your own.")
    ] = "default",
    window: Annotated[bool, typer.Option(help="--no-window is --host projection.")] = True,
    host: Annotated[
        str | None, one_of(HOSTS, "The terminal to run it in. [default: window]")
    ] = None,
    headed: Annotated[bool, typer.Option("--headed", help="Show the window.")] = False,
    xterm: XtermFolder = None,
    renderer: Annotated[
        str | None, one_of(["dom", "webgl"], "How the window draws. [default: dom]")
    ] = None,
    app: Annotated[
        Path | None, _text("FILE.toml", "Start your own app, and run it in that.")
    ] = None,
    url: Annotated[str | None, _text("URL", "The page of an app that is running.")] = None,
    attach: Annotated[
        str | None, _text("URL", "The DevTools port of an app that is running.")
    ] = None,
    fault: Annotated[
        list[str] | None, _text("NAME", "Switch on a fault of the sample agent or the page.")
    ] = None,
    update_snapshots: Annotated[
        bool, typer.Option("--update-snapshots", help="Write the scenario's snapshots anew.")
    ] = False,
    name: Name = None,
    config: ConfigFile = None,
    ignore: Ignore = None,
    strict: Strict = False,
) -> None:
    """Drive a program through all that users do to a terminal, and audit it.

    The providers are aider, antigravity, claude, cline, codex, continue, copilot, gemini, kilo,
    kimi, omp, opencode, pi, qwen and sample. All but the sample agent and a command after -- need
    --scripted or --real.

    \b
    Examples:
      ptyscope lab --scripted --install
      ptyscope lab --scripted --install --provider claude:inline@latest --junit lab.xml
      ptyscope lab --provider sample --fault duplicate-rows --no-window
      ptyscope lab --app app.toml --provider sample
      ptyscope lab --input 'seq 9950 10000; echo END' --marker END -- bash
    """
    from ...audit.configuration import load_configuration
    from ...audit.options import AuditOptions
    from ...lab.experiment import Conditions
    from ...lab.hosts.app_profile import load_app
    from ...lab.hosts.table import APP, NO_WINDOW, WINDOW
    from ...lab.runner import Choice, run_lab
    from ...lab.scenario import load_scenario

    if not window and host not in (None, NO_WINDOW):
        raise PtyscopeError("give --host or --no-window, not both")
    in_an_app = bool(app or url or attach)
    host = host or (NO_WINDOW if not window else APP if in_an_app else WINDOW)
    if in_an_app != (host == APP):
        raise PtyscopeError("--app, --url and --attach go with --host app, and with no other")
    if host == NO_WINDOW and (headed or xterm or renderer):
        raise PtyscopeError(
            "--headed, --xterm and --renderer are about the window, so not for --no-window"
        )
    if in_an_app and (
        xterm or renderer or terminal.is_given or {"font", "font_size"} & {*settings.given}
    ):
        raise PtyscopeError("an app brings its own xterm.js, renderer, font and terminal options")
    configuration = load_configuration(config)
    providers = [spec for specs in provider or [] for spec in specs.split(",")]
    places = {"app": app, "url": url, "attach": attach, "xterm": xterm}
    conditions = Conditions(
        scenario=load_scenario(scenario, configuration.lab | settings.given),
        store=Path(store.path),
        options=terminal.options,
        scripted=scripted,
        isolated=not allow_network,
        host=host,
        headed=headed,
        xterm=xterm,
        renderer=renderer or "dom",
        app=load_app(app, url, attach) if in_an_app else None,
        faults=[name for names in fault or [] for name in names.split(",")],
        updates_snapshots=update_snapshots,
        flags=[
            *terminal.as_flags,
            *(f"--{flag}={value}" for flag, value in places.items() if value),
        ],
    )
    choice = Choice(providers, program or (), mode, name, real, install)
    end_cleanly_on_signals()
    chosen = AuditOptions(ignore=tuple(ignore or ()), strict=strict)
    for outcome, audit in run_lab(choice, conditions, configuration, talk, progress, chosen):
        if outcome.failure:
            screen = f". Its last screen:\n{outcome.last_screen}" if outcome.last_screen else ""
            screen *= not outcome.missed_a_wait
            talk(f"{audit.name} ended early, {outcome.failure}{screen}")
        verdicts.add(audit)
    verdicts.conclude()
