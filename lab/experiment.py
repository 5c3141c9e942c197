"""One provider's run through a scenario, from the first event to the last, however it ends."""

import shlex
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ..base.clock import now
from ..base.errors import PtyscopeError
from ..recorder.live_run import LiveRun
from ..store.events import (
    LabPlan,
    ModelRequest,
    RunStarted,
    Screenshot,
    StepEnded,
    StepStarted,
    TerminalOptions,
)
from ..store.recording import ListRecording, Recording
from ..store.sqlite.store_file import StoreFile
from .driver import Driver, MissedWaitError, headline
from .hosts.app_profile import AppProfile
from .hosts.host import Command, Host, HostError, HostSetup
from .hosts.page_host import PageHost
from .hosts.table import NO_WINDOW, WINDOW, host_named
from .model.scripted import ScriptedModel
from .plan import can_take, steps_for
from .providers import sample_agent
from .providers.installer import Program
from .providers.launch import Launch
from .providers.profiles import ON_PATH, Provider
from .recipe import for_others
from .references import Twin
from .scenario import Scenario, Step
from .settings import PREFIXES

COMPLETE = "the scenario is complete"


@dataclass(frozen=True, slots=True)
class Conditions:
    """What all the runs of one `lab` command share."""

    scenario: Scenario
    store: Path
    options: TerminalOptions = field(default_factory=TerminalOptions)
    scripted: bool = False
    isolated: bool = True
    host: str = WINDOW
    headed: bool = False
    xterm: Path | None = None
    faults: Sequence[str] = ()
    renderer: str = "dom"
    app: AppProfile | None = None
    twins: Sequence[Twin] = ()  # if they have been run already
    updates_snapshots: bool = False
    flags: Sequence[str] = ()  # that gave the terminal's options, or the app


class Outcome(NamedTuple):
    run_id: str
    failure: str | None  # why the run ended before its last state
    last_screen: str
    skipped: list[str]  # the states that need a move that the host lacks
    screenshot: bytes | None = None  # of a host that could not be brought up
    failed_at: str | None = None  # the state
    missed_a_wait: bool = False  # which its audit reports, with the screen


def run_experiment(
    provider: Provider,
    program: Program,
    name: str,
    conditions: Conditions,
    track: Callable[[list[Step]], Iterable[Step]] = iter,
    say: Callable[[str], None] = print,
) -> Outcome:
    profile, scenario = provider.profile, conditions.scenario
    settings, kind = scenario.settings, host_named(conditions.host)
    # The sample agent needs no model, and takes one where the scenario has replies.
    is_scripted = (
        conditions.scripted if profile.account else profile.scripted and scenario.has_replies
    )
    model = ScriptedModel(bool(profile.tools), settings.pace) if is_scripted else None
    isolated = conditions.isolated and profile.account
    switches = [f"--fault={fault}" for fault in conditions.faults if fault in sample_agent.FAULTS]
    with ExitStack() as stack:
        launch = Launch(provider, program, model, settings.model, isolated, switches)
        stack.callback(launch.close)
        profile = launch.profile
        wanted = steps_for(scenario, provider._replace(profile=profile), issubclass(kind, PageHost))
        plan = partial(_plan, provider, launch.version, conditions, model is not None)
        started = RunStarted(
            *settings.cells("size"),
            source="lab",
            options=conditions.options,
            command=shlex.join(profile.command),
            provider=profile.name,
            provider_version=launch.version,
            lab=plan(wanted, None),
        )
        setup = HostSetup(
            name=name,
            store=conditions.store,
            settings=settings,
            options=conditions.options,
            headed=conditions.headed,
            xterm=conditions.xterm,
            faults=conditions.faults,
            renderer=conditions.renderer,
            app=conditions.app,
            say=say,
        )
        try:
            host = kind(setup)
        except HostError as error:
            return _log_a_host_that_failed(error, started, setup, wanted[0])
        stack.callback(host.close)
        steps = [step for step in wanted if can_take(host, step)]
        command = Command(*launch.prepare(steps[0].variant), launch.cwd)
        host.start(command, replace(started, lab=plan(steps, host)))
        run = host.run
        if model:
            model.log_to(partial(_log_if_open, run))
        missed_a_wait = False
        failure, reason, state = None, "interrupted", steps[0].state
        try:
            driver = Driver(
                scenario.with_steps(steps),
                launch,
                host,
                model,
                conditions.twins,
                conditions.updates_snapshots,
            )
            for step in track(steps):
                state = step.state
                driver.take(step)
                if step is steps[0] and not step.variant:
                    _check_mode(provider, run)
            reason = COMPLETE
        except PtyscopeError as error:
            failure = reason = f"at {state}: {headline(error)}"
            missed_a_wait = isinstance(error, MissedWaitError)
        except SystemExit as leaving:
            reason = f"at {state}: interrupted by signal {int(leaving.code or 128) - 128}"
            raise
        finally:
            last_screen = run.screen(history=False).text.rstrip()
            run.close(reason)
    skipped = [step.state for step in wanted if step not in steps]
    return Outcome(
        run.run_id, failure, last_screen, skipped, None, failure and state, missed_a_wait
    )


def run_apart(
    provider: Provider, program: Program, conditions: Conditions
) -> tuple[Outcome, Recording]:
    """A run that is in no store afterwards."""
    with tempfile.TemporaryDirectory(prefix="trial-") as folder:
        path = Path(folder, "store.db")
        apart = replace(conditions, store=path)
        outcome = run_experiment(provider, program, provider.label, apart, say=lambda _: None)
        with closing(StoreFile(path)) as store:
            return outcome, ListRecording(store.recordings()[0].events(), provider.label)


def _log_if_open(run: LiveRun, request: ModelRequest) -> None:
    with suppress(PtyscopeError):  # a request may outlive its program
        run.append(request)


def _log_a_host_that_failed(
    error: HostError, started: RunStarted, setup: HostSetup, first: Step
) -> Outcome:
    run = LiveRun(replace(started, started_at=now()), setup.store, setup.name)
    run.begin_committing()
    run.append(StepStarted(first.state, first.action))
    run.append(StepEnded(first.state, str(error)))
    if error.screenshot:
        run.append(Screenshot(error.screenshot, first.state))
    run.mark(first.state)
    reason = f"at {first.state}: {error}"
    run.close(reason)
    return Outcome(run.run_id, reason, "", [], error.screenshot)


def _plan(
    provider: Provider,
    version: str | None,
    conditions: Conditions,
    scripted: bool,
    steps: list[Step],
    host: Host | None,
) -> LabPlan:
    settings, abilities = conditions.scenario.settings, host.abilities if host else ()
    numbered = "${prefix}" in settings.input
    return LabPlan(
        scenario=conditions.scenario.name,
        mode=provider.mode,
        scripted=scripted,
        window="observations" in abilities,
        states=tuple(step.state for step in steps),
        marker_pattern=rf"\b(?:{'|'.join(PREFIXES)})-\d{{3}}\b" if numbered else None,
        quiet_ms=settings.quiet_ms,
        settle_timeout_ms=round(settings.settle_timeout * 1000),
        resize_lag_ms=settings.resize_lag_ms,
        settings=settings.model_dump(mode="json")
        | {"faults": list(conditions.faults), "steps": conditions.scenario.digest},
        host=conditions.host,
        abilities=abilities,
        host_keeps=host.keeps if host else None,
        written=for_others(conditions.scenario),
        arguments=tuple(_arguments(provider, version, conditions)),
    )


def _arguments(provider: Provider, version: str | None, conditions: Conditions) -> Iterator[str]:
    """Those of `ptyscope lab`. They never have --real: that is for each user to give."""
    is_installed = conditions.scripted and bool(provider.profile.install)
    switches = {
        "--scripted": conditions.scripted,
        "--install": is_installed and provider.version != ON_PATH,
        "--allow-network": not conditions.isolated,
        "--no-window": conditions.host == NO_WINDOW,
        f"--renderer={conditions.renderer}": conditions.renderer != "dom",
    }
    yield from (flag for flag, is_on in switches.items() if is_on)
    yield from conditions.flags
    yield from (f"--fault={fault}" for fault in conditions.faults)
    if provider.command:
        yield from ("--", *provider.command)
        return
    version = version if switches["--install"] else provider.version
    name = ":".join(filter(None, (provider.file or provider.profile.name, provider.mode)))
    yield from ("--provider", "@".join(filter(None, (name, version))))


def _check_mode(provider: Provider, run: LiveRun) -> None:
    """A run must not bear the name of a mode that the program is not in."""
    buffer = run.screen(history=False).buffer
    if {"inline": "normal", "alt": "alternate"}.get(provider.mode or "", buffer) != buffer:
        raise PtyscopeError(f"{provider.mode} mode was asked for, and it is on the {buffer} screen")
