"""Which of a scenario's steps a provider can take in a host."""

import os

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


def steps_for(scenario: Scenario, provider: Provider, in_a_page: bool) -> list[Step]:
    """Without those that need what the provider lacks."""
    profile = provider.profile
    moves = [name for name, move in profile.moves.items() if move.mode in (None, provider.mode)]
    has = {None: True, "shell": "shell" in profile.tools, "queue": profile.queues}
    has["any-key"] = profile.takes_any_key and in_a_page
    return [
        each
        for step in scenario.steps
        if (step.move in (None, *moves) or step.action == "move")
        and step.variant in (None, *profile.variants)
        and has["shell" if step.approve else step.needs]
        for each in _through_its_dialog(step, "approve" in moves)
    ]


def _through_its_dialog(step: Step, has_a_dialog: bool) -> list[Step]:
    """A step that approves a tool is two: one to the dialog, and one from there to the end."""
    until = step.until or "finished"
    if not (step.approve and has_a_dialog):
        return [step.model_copy(update={"until": until}) if step.approve else step]
    to_the_dialog = Step(
        state=f"{step.state}-dialog",
        action=step.action,
        text=step.text,
        reply=step.reply,
        until="asked",
        move="permission",
    )
    approval = {"action": "keys", "move": "approve", "text": None, "reply": None, "until": until}
    return [to_the_dialog, step.model_copy(update=approval)]


def can_take(host: Host, step: Step) -> bool:
    if step.action == "move":
        return step.move in host.moves
    if step.action in ("pause", "resume"):
        return os.name == "posix"
    return step.action not in _NEEDS or _NEEDS[step.action] in host.abilities
