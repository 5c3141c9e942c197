"""Which of a scenario's steps a provider can take in a host."""

from .hosts.host import Ability, Host
from .providers.profiles import Provider
from .scenario import Scenario, Step

_NEEDS: dict[str, Ability] = {
    "resize": "resize",
    "burst": "resize",
    "submit-resizing": "resize",
    "maximize-card": "card",
    "restore-card": "card",
    "minimize": "window-state",
    "maximize": "window-state",
    "restore": "window-state",
    "scroll-top": "scroll",
    "submit-scrolled-back": "scroll",
    "submit-hidden": "hide",
    "hide": "hide",
    "show": "hide",
    "reattach": "reattach",
}


def steps_for(scenario: Scenario, provider: Provider) -> list[Step]:
    """Without those that need what the provider lacks."""
    profile = provider.profile
    moves = [name for name, move in profile.moves.items() if move.mode in (None, provider.mode)]
    has = {None: True, "shell": "shell" in profile.tools, "queue": profile.queues}
    return [
        step
        for step in scenario.steps
        if step.move in (None, *moves)
        and step.variant in (None, *profile.variants)
        and has[step.needs]
    ]


def can_take(host: Host, step: Step) -> bool:
    return step.action not in _NEEDS or _NEEDS[step.action] in host.abilities
