"""The detector's rules, which are data: one TOML file for each agent."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self

from pydantic import Field, model_validator

from ...store.base.errors import FormatError, PtyscopeError
from ...store.base.reading import read_toml, toml_files
from ...store.base.validation import Pattern, Strict, suggestion, validate
from .activity import Activity

BUILT_IN = Path(__file__).parent / "agents"
GENERAL = "general"
LISTED = (
    *("pi", "omp", "claude", "codex", "gemini", "cursor-agent", "cline", "opencode", "copilot"),
    *("kimi", "droid", "amp", "qodercli", "qwen", "grok", "devin", "trae", "antigravity"),
)


class Rule(Strict):
    name: str
    state: Activity
    priority: int = 0
    region: str = Field(
        default="screen", pattern=r"^(screen|composer|below|(above|bottom)(:[1-9]\d{0,3})?)$"
    )
    composer: bool | None = None  # whether the input box must be there, or must not
    flat: bool = False  # line breaks and borders read as spaces, and a space in a pattern as any
    all: tuple[Pattern, ...] = ()
    any: tuple[Pattern, ...] = ()
    none: tuple[Pattern, ...] = ()
    enabled: bool = True

    @model_validator(mode="after")
    def _tests_something(self) -> Self:
        if self.enabled and not (self.all or self.any or self.composer):
            raise ValueError(f'the rule "{self.name}" needs `all`, `any` or `composer = true`')
        for pattern in (*self.all, *self.any, *self.none):
            try:
                compile_pattern(pattern, self.flat)
            except re.error as error:
                raise ValueError(f"a pattern does not work with `flat`: {error}") from None
        return self


class RuleFile(Strict):
    agent: str = Field(pattern=r"^[a-z0-9][a-z0-9_-]*$")
    lines: int = Field(default=24, ge=0)  # non-empty ones in the detector input; 0 is all
    composer: tuple[Pattern, ...] = ()
    title: dict[Activity, Pattern] = {}  # what the window's title says; only the timeline reads it
    replace: bool = False
    rules: tuple[Rule, ...] = ()


def compile_pattern(pattern: str, flat: bool = False) -> re.Pattern[str]:
    return re.compile(pattern.replace(" ", r"\s*") if flat else pattern, re.MULTILINE)


class RuleBook:
    """A user's file adds to the agent's rules, and replaces those of the same name."""

    def __init__(self, places: Iterable[Path] = ()) -> None:
        self._agents = {path.stem: _load(path) for path in toml_files([BUILT_IN])}
        general = self._agents.pop(GENERAL)
        self._agents = {name: self._agents.get(name, general) for name in LISTED}
        for path in toml_files(places):
            added = _load(path)
            known = self._agents.get(added.agent)
            if known and not added.replace:
                rules = {rule.name: rule for rule in (*known.rules, *added.rules)}
                given: dict[str, Any] = {key: getattr(added, key) for key in added.model_fields_set}
                added = known.model_copy(update=given | {"rules": tuple(rules.values())})
            elif known and "lines" not in added.model_fields_set:
                added = added.model_copy(update={"lines": known.lines})
            self._agents[added.agent] = added

    def __contains__(self, agent: str) -> bool:
        return agent in self._agents

    def __getitem__(self, agent: str) -> RuleFile:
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


def _load(path: Path) -> RuleFile:
    loaded = validate(RuleFile, {"agent": path.stem} | read_toml(path), str(path))
    names = [rule.name for rule in loaded.rules]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise FormatError(str(path), None, f'two rules are named "{twice}"')
    return loaded
