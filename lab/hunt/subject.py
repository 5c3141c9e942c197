"""What a hunt starts from: one provider, and a first scenario."""

from collections.abc import Callable
from typing import Any

from ...audit.configuration import Configuration
from ...base.errors import PtyscopeError
from ...base.validation import validate
from ..experiment import Conditions
from ..providers.profiles import choose, load_profiles
from ..runner import Choice, plan_runs
from ..scenario import Scenario, Step, load_scenario
from ..settings import Settings
from .trial import Subject


def first_scenario(name: str | None, settings: dict[str, Any], of_an_agent: bool) -> Scenario:
    if name or of_an_agent:
        given = load_scenario(name or "document", settings)
        # What a step expects holds at its own size, and the hunt tries others.
        return given.with_steps(step.without_assertions() for step in given.steps)
    checked = validate(Settings, settings, "the lab's settings")
    start = Step(state="step-1", action="start")
    return Scenario(name="hunt", settings=checked, look_back=False, steps=(start,))


def subject_of(
    choice: Choice, conditions: Conditions, configuration: Configuration, say: Callable[[str], None]
) -> Subject:
    for spec in choice.providers:
        provider, *others = choose(spec, None, load_profiles(configuration.providers))
        if others:
            raise PtyscopeError("a hunt takes one mode at a time; give NAME:inline or NAME:alt")
        if provider.profile.account and not conditions.scripted:
            raise PtyscopeError(
                f"{provider.profile.name} needs a model, and a hunt never uses your account; add --scripted"
            )
    ((provider, program),) = plan_runs(choice, conditions, configuration, say)
    return Subject(provider, program, conditions, configuration)
