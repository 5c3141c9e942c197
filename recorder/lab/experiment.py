"""One provider's run through a scenario, from the first event to the last, however it ends."""

import shlex
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from ...store.base.errors import PtyscopeError
from ...store.events import LabPlan, RunStarted, TerminalOptions
from .. import sample_agent
from ..session import Session
from .driver import Driver, headline, steps_for
from .hosts import window
from .hosts.host import NoWindow
from .model.scripted import ScriptedModel
from .providers.installing import Program
from .providers.launching import Launch
from .providers.profiles import Provider
from .scenario import Scenario, Step
from .settings import PREFIXES


@dataclass(frozen=True, slots=True)
class Conditions:
    """What all the runs of one `lab` command share."""

    scenario: Scenario
    store: Path
    options: TerminalOptions = field(default_factory=TerminalOptions)
    scripted: bool = False
    isolated: bool = True
    window: bool = True
    headed: bool = False
    xterm: Path | None = None
    faults: Sequence[str] = ()


class Outcome(NamedTuple):
    run_id: str
    failure: str | None  # why the run ended before its last state
    last_screen: str


def run_experiment(
    provider: Provider,
    program: Program,
    name: str,
    conditions: Conditions,
    track: Callable[[list[Step]], Iterable[Step]] = iter,
) -> Outcome:
    profile, scenario = provider.profile, conditions.scenario
    settings, steps = scenario.settings, steps_for(scenario, provider)
    size = settings.cells("size")
    model = ScriptedModel() if conditions.scripted and profile.account else None
    switches = [f"--fault={fault}" for fault in conditions.faults if fault in sample_agent.FAULTS]
    with ExitStack() as stack:
        launch = Launch(provider, program, model, settings.model, conditions.isolated, switches)
        stack.callback(launch.close)
        page = None
        if conditions.window:
            page = window.Window(
                name,
                settings,
                conditions.options,
                conditions.headed,
                conditions.xterm,
                conditions.faults,
            )
            stack.callback(page.close)
        numbered = "${prefix}" in settings.input
        plan = LabPlan(
            scenario=scenario.name,
            mode=provider.mode,
            scripted=model is not None,
            window=conditions.window,
            states=tuple(step.state for step in steps),
            marker_pattern=rf"\b(?:{'|'.join(PREFIXES)})-\d{{3}}\b" if numbered else None,
            quiet_ms=settings.quiet_ms,
            settle_timeout_ms=round(settings.settle_timeout * 1000),
            resize_lag_ms=settings.resize_lag_ms,
            settings=settings.model_dump(mode="json") | {"faults": list(conditions.faults)},
        )
        started = RunStarted(
            *size,
            *(page.pixels if page else (0, 0)),
            source="lab",
            options=conditions.options,
            command=shlex.join(profile.command),
            provider=profile.name,
            provider_version=launch.version(),
            lab=plan,
        )
        command, environment = launch.prepare(steps[0].variant)
        session = Session(
            command,
            store=conditions.store,
            name=name,
            size=size,
            env=environment,
            cwd=launch.cwd,
            started=started,
            host=page,
        )
        failure, reason, state = None, "interrupted", steps[0].state
        try:
            driver = Driver(
                scenario, profile, launch, session, page or NoWindow(session, size), model
            )
            for step in track(steps):
                state = step.state
                driver.take(step)
                if step is steps[0] and not step.variant:
                    _check_mode(provider, session)
            reason = "the scenario is complete"
        except PtyscopeError as error:
            failure = reason = f"at {state}: {headline(error)}"
        except SystemExit as leaving:
            reason = f"at {state}: interrupted by signal {int(leaving.code or 128) - 128}"
            raise
        finally:
            last_screen = session.screen(history=False).text.rstrip()
            session.close(reason)
    return Outcome(session.run_id, failure, last_screen)


def _check_mode(provider: Provider, session: Session) -> None:
    """A run must not bear the name of a mode that the program is not in."""
    buffer = session.screen(history=False).buffer
    if {"inline": "normal", "alt": "alternate"}.get(provider.mode or "", buffer) != buffer:
        raise PtyscopeError(f"{provider.mode} mode was asked for, and it is on the {buffer} screen")
