"""The detector's rules, which are data: one TOML file for each agent."""

import re
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from pathlib import Path, PurePath
from typing import Self

from pydantic import Field, model_validator

from ...base.errors import PtyscopeError
from ...base.text_files import read_toml, toml_files
from ...base.validation import Pattern, Strict, suggestion, validate
from .activity import Activity, Reason, check_the_reason
from .dialogs import DialogForm, DialogText
from .patterns import GuardedPattern, compile_pattern

BUILT_IN = Path(__file__).parent / "agents"
GENERAL, SHARED = "general", "shared"
LISTED = (
    *("pi", "omp", "claude", "codex", "gemini", "cursor-agent", "cline", "opencode", "copilot"),
    *("kimi", "droid", "amp", "qodercli", "qwen", "grok", "devin", "trae", "antigravity"),
    *("aider", "continue", "kilo"),
)
_INTERPRETER = re.compile(r"node|bun|deno|python[\d.]*|(ba|da|z)?sh")


class DetectorRule(Strict):
    name: str
    state: Activity
    reason: Reason | None = None
    priority: int = 0
    region: str = Field(
        default="screen",
        pattern=r"^(screen|composer|notice|dialog|(above|below|bottom)(:[1-9]\d{0,3})?)$",
    )
    composer: bool | None = None  # whether the input box must be there, or must not
    flat: bool = False  # line breaks and borders read as spaces, and a space in a pattern as any
    ignore_case: bool = False
    all: tuple[Pattern, ...] = ()
    any: tuple[GuardedPattern, ...] = ()
    none: tuple[Pattern, ...] = ()
    footer: tuple[Pattern, ...] = ()  # all must match below the composer, whatever the region
    dialog: bool = True  # false if a list of choices on this screen would be a quoted one
    enabled: bool = True

    @model_validator(mode="after")
    def _tests_something(self) -> Self:
        if self.enabled and not (self.all or self.any or self.footer or self.composer):
            raise ValueError(f'the rule "{self.name}" needs `all`, `any` or `composer = true`')
        check_the_reason(self.state, self.reason)
        for pattern in (*self.all, *(each.pattern for each in self.any), *self.none):
            try:
                compile_pattern(pattern, self.flat)
            except re.error as error:
                raise ValueError(f"a pattern does not work with `flat`: {error}") from None
        return self


class AgentRules(Strict):
    agent: str = Field(pattern=r"^[a-z0-9][a-z0-9_-]*$")
    lines: int = Field(default=24, ge=0)  # non-empty ones in the detector input; 0 is all
    composer: tuple[GuardedPattern, ...] = ()
    notice: tuple[GuardedPattern, ...] = ()  # the CLI's own last words on a turn that went wrong
    title: dict[Activity, Pattern] = {}  # what the window's title says
    commands: tuple[str, ...] = ()  # what its program is called, if not as the agent is
    like: str | None = None  # an agent whose rules it starts from
    replace: bool = False
    rules: tuple[DetectorRule, ...] = ()
    reasons: tuple[DetectorRule, ...] = ()  # for a state whose rule gives none
    dialog: DialogText = Field(default_factory=DialogText)
    choices: tuple[DialogForm, ...] = ()

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        for kind in (self.rules, self.reasons, self.choices):
            names = [each.name for each in kind]
            if twice := next((name for name in names if names.count(name) > 1), None):
                raise ValueError(f'two rules are named "{twice}"')
        if early := next((rule for rule in self.rules if rule.region == "dialog"), None):
            raise ValueError(
                f'the rule "{early.name}" has the region "dialog", which is for `reasons`'
            )
        return self

    @cached_property
    def by_priority(self) -> list[DetectorRule]:
        return _by_priority(self.rules)

    @cached_property
    def reasons_by_priority(self) -> list[DetectorRule]:
        return _by_priority(self.reasons)

    def on_top_of(self, known: "AgentRules") -> "AgentRules":
        """These rules are added to the known ones, and replace those of the same name."""
        fields = {
            key: getattr(each, key) for each in (known, self) for key in each.model_fields_set
        }
        for key in ("rules", "reasons", "choices"):
            both = (*getattr(known, key), *getattr(self, key))
            fields[key] = tuple({each.name: each for each in both}.values())
        own = {key: getattr(self.dialog, key) for key in self.dialog.model_fields_set}
        return AgentRules.model_construct(
            None, **fields | {"dialog": known.dialog.model_copy(update=own)}
        )

    def said_by(self, title: str) -> Activity | None:
        said: list[Activity] = [key for key, each in self.title.items() if re.search(each, title)]
        return said[0] if said else None


def _by_priority(rules: Iterable[DetectorRule]) -> list[DetectorRule]:
    return sorted((rule for rule in rules if rule.enabled), key=lambda rule: -rule.priority)


class RuleBook:
    """A user's file adds to the agent's rules, and replaces those of the same name."""

    def __init__(self, places: Iterable[Path] = ()) -> None:
        self._agents = dict(_built_in())
        for path in toml_files(places):
            added = _load(path)
            if added.like:
                added = _like(added, self[added.like])
            known = self._agents.get(added.agent)
            if known and not (added.replace or added.like):
                added = added.on_top_of(known)
            elif known and "lines" not in added.model_fields_set:
                added = added.model_copy(update={"lines": known.lines})
            self._agents[added.agent] = added

    def agent_of(self, command: Sequence[str]) -> str | None:
        """By the program's name, or by that of the script that an interpreter is running."""
        names = [PurePath(word).name for word in command[:2]]
        is_interpreted = bool(names and _INTERPRETER.fullmatch(names[0]))
        for name in names if is_interpreted else names[:1]:
            for agent, rules in self._agents.items():
                if re.sub(r"^\.|\.(exe|[cm]?js)$", "", name) in (rules.commands or [agent]):
                    return agent
        return None

    def __contains__(self, agent: str) -> bool:
        return agent in self._agents

    def __getitem__(self, agent: str) -> AgentRules:
        self.require(agent)
        return self._agents[agent]

    def require(self, agent: str) -> None:
        if agent not in self._agents:
            raise PtyscopeError(f'unknown agent "{agent}"{suggestion(agent, list(self._agents))}')

    def reduce(self, agent: str, screen_text: str) -> str:
        """The detector input: from the n-th non-empty line from the bottom, blank lines included."""
        lines, wanted = screen_text.split("\n"), self[agent].lines
        filled = [index for index, line in enumerate(lines) if line.strip()]
        return "\n".join(lines[filled[-wanted] :]) if 0 < wanted <= len(filled) else screen_text


@cache
def _built_in() -> dict[str, AgentRules]:
    files = {path.stem: _load(path) for path in toml_files([BUILT_IN])}
    files = {name: _like(own, files[own.like]) if own.like else own for name, own in files.items()}
    return {name: files.get(name, files[GENERAL]).on_top_of(files[SHARED]) for name in LISTED}


def _like(own: AgentRules, other: AgentRules) -> AgentRules:
    return own.on_top_of(other).model_copy(update={"commands": own.commands})


def _load(path: Path) -> AgentRules:
    return validate(AgentRules, {"agent": path.stem} | read_toml(path), str(path))
