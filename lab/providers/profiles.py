"""A provider: how to install, start, clear and resume a program, as data."""

import re
from collections.abc import Iterable, Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from ...base.errors import PtyscopeError
from ...base.paths import has_suffix
from ...base.text_files import read_toml, toml_files
from ...base.validation import Pattern, Strict, explain, is_object, suggestion, validate
from ...base.versions import version_order

BUILT_IN = Path(__file__).parent
SAMPLE = "sample"
ON_PATH = "system"
_SPEC = re.compile(
    r"(?P<name>.+?)(?::(?P<mode>[\w-]+))?(?:@(?P<version>[^@:/]+))?(?::(?P<late>[\w-]+))?"
)


class Layer(Strict):
    """What a mode, a kind of run or a variant adds to the command."""

    arguments: tuple[str, ...] = ()
    environment: dict[str, str] = {}  # an empty value removes the variable
    files: dict[str, str] = {}  # by their path in the scratch folder, which is HOME when scripted
    values: dict[str, str] = {}  # for `${name}` anywhere in the profile


class Install(Strict):
    package: str
    version: str
    executable: str  # within node_modules
    node: str | None = None  # the oldest Node.js that it runs on
    bun: str | None = None  # likewise


class Tool(Strict):
    name: str
    arguments: dict[str, Any]


class Move(Strict):
    """Something that only some providers can do."""

    keys: tuple[str, ...] = ()
    wait_for: Pattern | None = None
    mode: str | None = None  # if it exists in only one


class VersionPart(BaseModel):
    """What differs in a range of versions. Its other keys are the profile's own."""

    model_config = ConfigDict(frozen=True, extra="allow", defer_build=True)

    since: str | None = Field(default=None, pattern=r"^\d")
    before: str | None = Field(default=None, pattern=r"^\d")
    without: tuple[str, ...] = ()  # keys to take away, such as "moves.transcript"

    def holds_for(self, version: str) -> bool:
        order = version_order(version)
        return (self.since is None or version_order(self.since) <= order) and (
            self.before is None or order < version_order(self.before)
        )

    def applied_to(self, profile: dict[str, Any]) -> dict[str, Any]:
        changed = _merged(deepcopy(profile), self.model_extra or {})
        for key in self.without:
            *path, last = key.split(".")
            table: Any = changed
            for name in path:
                table = table.get(name) if is_object(table) else None
            if is_object(table):
                table.pop(last, None)
        return changed


def _merged(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """Tables are merged key by key. Any other value, a list too, is replaced."""
    merged = dict(base)
    for key, value in changes.items():
        old = base.get(key)
        merged[key] = _merged(old, value) if is_object(old) and is_object(value) else value
    return merged


class Profile(Strict):
    name: str = Field(pattern=r"^[A-Za-z0-9][\w.-]*$")
    command: tuple[str, ...] = Field(min_length=1)
    resume: tuple[str, ...] | None = None
    clear: str | None = None
    ready: Pattern | None = None
    account: bool = True  # it talks to a model, so it needs --real or --scripted
    tried: bool = True
    model: str | None = None
    model_arguments: tuple[str, ...] = ()
    install: Install | None = None
    default_mode: str | None = None
    modes: dict[str, Layer] = {}
    real: Layer = Field(default_factory=Layer)
    scripted: Layer | None = None
    variants: dict[str, Layer] = {}
    tools: dict[str, Tool] = {}
    moves: dict[str, Move] = {}
    greetings: tuple[
        Move, ...
    ] = ()  # what may stand in the way at a start, and the keys against it
    echoes_while_working: bool = True
    takes_any_key: bool = False  # no key makes it do anything that a scenario would mind
    queues: bool = True  # a prompt that is submitted while it works waits its turn
    versions: tuple[VersionPart, ...] = ()

    def at(self, version: str | None) -> "Profile":
        """With the parts that hold for this version, in their order."""
        parts = [part for part in self.versions if version and part.holds_for(version)]
        return self._with(parts) if parts else self

    def _with(self, parts: Iterable[VersionPart]) -> "Profile":
        data = self.model_dump(exclude_unset=True, exclude={"versions"})
        for part in parts:
            data = part.applied_to(data)
        return Profile.model_validate(data)

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if self.default_mode is not None and self.default_mode not in self.modes:
            raise ValueError(f'default_mode "{self.default_mode}" is not among the modes')
        layers = (self.real, self.scripted, *self.modes.values(), *self.variants.values())
        for layer in filter(None, layers):
            for name in layer.files:
                if Path(name).is_absolute() or ".." in Path(name).parts:
                    raise ValueError(f'the file "{name}" is outside the scratch folder')
        for number, part in enumerate(self.versions, start=1):
            if not (part.since or part.before):
                raise ValueError(f'part {number} of "versions" needs "since" or "before"')
            try:
                self._with([part])
            except ValidationError as error:
                raise ValueError(f'part {number} of "versions": {explain(error)}') from None
        return self


class Provider(NamedTuple):
    profile: Profile
    mode: str | None = None
    version: str | None = None  # as it was asked for
    file: str | None = None  # of its profile, if it was named by that
    command: tuple[str, ...] = ()  # if it is only that

    @property
    def label(self) -> str:
        return "-".join(filter(None, (self.profile.name, self.mode)))


def load_profiles(places: Iterable[Path] = ()) -> dict[str, Profile]:
    """The built-in profiles, and the user's, which replace those of the same name."""
    profiles = (_load(path) for path in toml_files([BUILT_IN, *places]))
    return {profile.name: profile for profile in profiles}


def choose(spec: str, mode: str | None, profiles: dict[str, Profile]) -> list[Provider]:
    """NAME[:MODE][@VERSION], where NAME may be a profile's path and MODE may be "both"."""
    parts = _SPEC.fullmatch(spec.strip())
    name = parts["name"] if parts else spec
    if parts is None or not (name in profiles or has_suffix(name, ".toml")):
        raise PtyscopeError(f'unknown provider "{name}"{suggestion(name, list(profiles))}')
    profile = profiles[name] if name in profiles else _load(Path(name))
    version = parts["version"]
    known = profile.at(version if version and version[0].isdigit() else None)
    mode = parts["mode"] or parts["late"] or (mode if known.modes else None) or known.default_mode
    modes = list(known.modes) if mode == "both" else ["alt" if mode == "alternate" else mode]
    if modes[0] is not None and modes[0] not in known.modes:
        raise PtyscopeError(f'{name} has no mode "{mode}"{suggestion(modes[0], list(known.modes))}')
    return [Provider(profile, mode, version, None if name in profiles else name) for mode in modes]


def for_command(command: Sequence[str]) -> Provider:
    """Any program. Its words are taken as they are, so their dollar signs are escaped."""
    words = tuple(word.replace("${", "$${") for word in command)
    name = re.sub(r"[^A-Za-z0-9_.-]", "", Path(words[0]).name).lstrip("_.-") or "command"
    return Provider(Profile(name=name, command=words, account=False), command=tuple(command))


def _load(path: Path) -> Profile:
    return validate(Profile, {"name": path.stem} | read_toml(path), str(path))
