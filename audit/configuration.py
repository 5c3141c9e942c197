"""ptyscope.toml: accepted faults, the lab's settings, and the user's own profiles and rules."""

from pathlib import Path
from typing import Any

from pydantic import field_validator

from ..base.paths import expand_home
from ..base.text_files import read_toml
from ..base.validation import Strict, suggestion, validate
from .rules.table import NAMES
from .verdict import Audit

FILE_NAME = "ptyscope.toml"


class Accepted(Strict):
    """A known fault. What is left out matches any run."""

    rule: str
    provider: str | None = None
    mode: str | None = None
    version: str | None = None
    reason: str = ""

    @field_validator("rule")
    @classmethod
    def _is_a_rule(cls, rule: str) -> str:
        if rule not in NAMES:
            raise ValueError(f'unknown rule "{rule}"{suggestion(rule, NAMES)}')
        return rule


class Configuration(Strict):
    accept: tuple[Accepted, ...] = ()
    lab: dict[str, Any] = {}
    providers: tuple[Path, ...] = ()
    detector_rules: tuple[Path, ...] = ()

    def accepted_in(self, audit: Audit) -> list[Accepted]:
        return [
            known
            for known in self.accept
            if known.provider in (None, audit.provider)
            and known.mode in (None, audit.mode)
            and known.version in (None, audit.provider_version)
        ]

    def apply(self, audit: Audit) -> Audit:
        """Flag what is accepted. It stays in the audit, and no longer fails it."""
        rules = {known.rule for known in self.accepted_in(audit)}
        for check in audit.checks:
            check.accepted = check.rule in rules and check.outcome in ("fail", "warn")
        for found in audit.findings:
            found.accepted = found.rule in rules
        return audit


def load_configuration(path: Path | None = None) -> Configuration:
    """The file at `path`, or the nearest ptyscope.toml in this folder or above it."""
    nearby = (folder / FILE_NAME for folder in (Path.cwd(), *Path.cwd().parents))
    path = path or next((candidate for candidate in nearby if candidate.is_file()), None)
    if path is None:
        return Configuration()
    loaded = validate(Configuration, read_toml(path), str(path))
    places = {
        key: tuple(path.parent / expand_home(place) for place in getattr(loaded, key))
        for key in ("providers", "detector_rules")
    }
    return loaded.model_copy(update=places)
