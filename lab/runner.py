"""Plans the lab's runs, refusing before anything starts what cannot work, and carries them out."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from ..audit.configuration import Configuration
from ..audit.options import DEFAULTS, AuditOptions
from ..audit.rules.table import check_the_names
from ..audit.verdict import Audit
from ..base.errors import PtyscopeError
from ..base.files import write_private
from ..base.progress import Progress, silent
from ..base.validation import suggestion
from ..index import indexer
from ..index.stores import Store
from ..recorder.pty.programs import find_program
from ..recorder.session import why_no_resizing
from .assertions import require_the_snapshots
from .experiment import Conditions, Outcome, run_experiment
from .hosts.table import HOSTS, NO_WINDOW, WINDOW, host_named
from .providers import sample_agent
from .providers.installer import Program, locate, require_runtimes
from .providers.isolation import why_no_isolation
from .providers.profiles import ON_PATH, SAMPLE, Provider, choose, for_command, load_profiles
from .twin import twins_of
from .user_namespaces import chromium_keeps_its_sandbox

DEFAULT_PROVIDERS = ("codex", "claude")


@dataclass(frozen=True, slots=True)
class Choice:
    """Whom to run."""

    providers: Sequence[str] = ()
    command: Sequence[str] = ()
    mode: str | None = None
    name: str | None = None
    real: bool = False
    install: bool = False


class Result(NamedTuple):
    outcome: Outcome
    audit: Audit


def run_lab(
    choice: Choice,
    conditions: Conditions,
    configuration: Configuration,
    say: Callable[[str], None],
    progress: Progress = silent,
    chosen: AuditOptions = DEFAULTS,
) -> Iterator[Result]:
    check_the_names(chosen.ignore)
    planned = plan_runs(choice, conditions, configuration, say)
    for provider, program in planned:
        label = provider.label + (f"@{provider.version}" if provider.version else "")
        name = f"{choice.name}-{label}" if choice.name and planned[1:] else choice.name or label
        say(
            f"running {name}"
            if provider.profile.tried
            else f"running {name} (this profile is untried)"
        )
        wants_twins = "twin" in conditions.scenario.references
        twins = twins_of(provider, program, conditions) if wants_twins else ()
        outcome = run_experiment(
            provider,
            program,
            name,
            replace(conditions, twins=twins),
            lambda steps, name=name: progress(steps, len(steps), name),
            say,
        )
        if outcome.skipped:
            say(f"skipped, since the host lacks the move: {', '.join(outcome.skipped)}")
        if outcome.screenshot:
            picture = conditions.store.with_name(f"failed-{outcome.run_id[:8]}.png")
            write_private(picture, [outcome.screenshot])
            say(f"the app's window is in {picture}")
        with Store(conditions.store) as store:
            run = store.run(outcome.run_id)
            audit = run.judge(chosen)
            indexer.index_if_small(run.stored)
        yield Result(outcome, configuration.apply(audit))


def plan_runs(
    choice: Choice, conditions: Conditions, configuration: Configuration, say: Callable[[str], None]
) -> list[tuple[Provider, Program]]:
    profiles = load_profiles(configuration.providers)
    specs = choice.providers or (() if choice.command else DEFAULT_PROVIDERS)
    providers = [provider for spec in specs for provider in choose(spec, choice.mode, profiles)]
    if choice.command:
        find_program(choice.command, os.environ, None)
        providers.append(for_command(choice.command))
    _check_the_system(conditions, providers, say)
    _check_consent(choice, conditions, [p for p in providers if p.profile.account])
    hosts = HOSTS if os.name == "posix" else [NO_WINDOW]
    of_hosts = {fault: name for name in hosts for fault in host_named(name).faults}
    for fault in conditions.faults:
        known = [*sample_agent.FAULTS, *of_hosts]
        if fault not in known:
            raise PtyscopeError(f'unknown fault "{fault}"{suggestion(fault, known)}')
        if fault in of_hosts and fault not in host_named(conditions.host).faults:
            raise PtyscopeError(f"{fault} is a fault of the {of_hosts[fault]}, and there is none")
        if fault in sample_agent.FAULTS and any(p.profile.name != SAMPLE for p in providers):
            raise PtyscopeError(f"{fault} is a fault of the sample agent; use --provider {SAMPLE}")
    if not conditions.updates_snapshots:
        require_the_snapshots(conditions.scenario)
    elif providers[1:]:
        raise PtyscopeError(
            "--update-snapshots takes one provider, or each would write over the last"
        )
    moves = list(conditions.app.moves) if conditions.app else None
    for step in conditions.scenario.steps:
        if step.action == "move" and moves is not None and step.move not in moves:
            hint = suggestion(step.move or "", moves) if moves else ""
            raise PtyscopeError(f'the app has no move "{step.move}"{hint}')
    if "document" in conditions.scenario.references:
        for each in providers:
            if not (conditions.scripted if each.profile.account else each.profile.scripted):
                raise PtyscopeError(
                    f'the reference "document" needs the scripted model, which {each.label} is not on'
                )
    if conditions.scripted:  # all that is lacking is said before anything is fetched
        for each in providers:
            if each.profile.install and each.version != ON_PATH:
                require_runtimes(each.profile.name, each.profile.install)
    return [(p, locate(p, conditions.scripted, choice.install, say)) for p in providers]


def _check_the_system(
    conditions: Conditions, providers: list[Provider], say: Callable[[str], None]
) -> None:
    if os.name != "posix":
        if conditions.host != NO_WINDOW:
            raise PtyscopeError("on Windows the lab has no window; add --no-window, or use WSL")
        if conditions.scripted or any(each.profile.name == SAMPLE for each in providers):
            raise PtyscopeError(
                "the scripted model and the sample agent need Linux or macOS; on Windows, use WSL"
            )
    if reason := why_no_resizing():
        say(f"{reason}, so each step that resizes is skipped")
    has_our_browser = conditions.host == WINDOW or (
        conditions.app and conditions.app.uses_our_browser
    )
    if has_our_browser and not chromium_keeps_its_sandbox():
        say("Chromium runs without its own sandbox, since that refuses to run as root")


def _check_consent(choice: Choice, conditions: Conditions, with_accounts: list[Provider]) -> None:
    if choice.real and conditions.scripted:
        raise PtyscopeError("give --real or --scripted, not both")
    if not with_accounts:
        return
    if not (choice.real or conditions.scripted or os.environ.get("PTYSCOPE_REAL_PROVIDERS") == "1"):
        raise PtyscopeError(
            f"{with_accounts[0].profile.name} needs a model, so nothing was started. Choose one:\n"
            "  --scripted  the real CLI against a built-in model: no account, no cost, no network\n"
            "  --real      your own account, which may cost money (or PTYSCOPE_REAL_PROVIDERS=1)"
        )
    if not conditions.scripted:
        return
    for provider in with_accounts:
        if provider.profile.scripted is None:
            raise PtyscopeError(
                f"{provider.profile.name} has no [scripted] recipe; it needs --real"
            )
    if conditions.isolated and (reason := why_no_isolation()):
        raise PtyscopeError(
            f"the CLI cannot be kept from the network here, so nothing was started: {reason}. "
            "Or --allow-network accepts that it can reach the internet"
        )
