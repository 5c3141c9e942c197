"""Points out what looks private. It names the kind and the line, never the text."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from ...base.credentials import KNOWN_KEY
from ...projection.wrapped_text import find_wrapped, unwrapped

CREDENTIAL, HOME_PATH, EMAIL_ADDRESS = "a credential", "a home path", "an e-mail address"
_PATTERNS = {
    CREDENTIAL: (
        rf"{KNOWN_KEY}|-----BEGIN [A-Z ]*PRIVATE KEY"
        r"|[Bb]earer (?=[\w.~+/-]*\d)[\w.~+/-]{16}"
        r"|://[^\s/:@<]+:[^\s/@<*]{3,}@"
        r"|(?i:api[_-]?key|secret(?:[_-]?access)?(?:[_-]?key)?|token|passw(?:or)?d)[\"']?\s?[=:]\s?[\"']?"
        r"(?=[\w/+-]*\d)(?=[\w/+-]*[A-Za-z])[\w/+-]{12}"
    ),
    HOME_PATH: (
        r"(?<![\w~.-])/(?:home|Users)/(?![<$\[{X]{1}[^a-z]|Shared\b|x+\b)[\w.-]+|(?<![\w~.-])/root/"
        r"|[A-Za-z]:\\+Users\\+(?![<%])\w|/mnt/\w/Users/\w|(?<!\w)-(?:home|Users)-\w+-"
    ),
    EMAIL_ADDRESS: r"[\w.+-]{1,64}@(?!example\.)[A-Za-z][\w-]*(?:\.[\w-]+)*\.[A-Za-z]{2,}",
    "a token counter": r"(?i)\d[\d.,]*[km]?\s?tokens\b|\btokens?(?: used)?: ?\d|[↑↓] ?\d[\d.]*k?\b",
    "a quota counter": r"(?i)\d+(?:\.\d+)?% ?(?:context|left|used|remaining|of|/)"
    r"|(?:limit|quota|context|usage)\D{0,20}\d+%",
    "an elapsed-time counter": r"(?<![\w.])(?:\d+h ?)?(?:\d+m ?)?\d+(?:\.\d)?s\b|\b\d+h ?\d+m\b",
}
_PLACEHOLDER_HOMES = [
    f"{sign}{folder}{sign}{name}"
    for sign in "/\\-"
    for folder in ("home", "Users")
    for name in ("usr", "user", "username")
]
_REFUSED = {CREDENTIAL, HOME_PATH, "the account's name", "the repository's name"}
# As bare words these say nothing about anyone, and stand on many screens.
COMMON_NAMES = {
    "root",
    "user",
    "admin",
    "test",
    "runner",
    "ubuntu",
    "dev",
    "node",
    "app",
    "agent",
    "ci",
}
COMMON_NAMES.update(
    {"main", "master", "work", "src", "repo", "code", "demo", "project", "workspace"}
)
COMMON_NAMES.update({"corpus", "localhost", "tmp", "claude", "codex", "gemini", "opencode", "pi"})


@dataclass(frozen=True, slots=True)
class Identity:
    """Whose machine this is."""

    accounts: tuple[str, ...] = ()
    hosts: tuple[str, ...] = ()
    repositories: tuple[str, ...] = ()
    homes: tuple[str, ...] = ()


class Concern(NamedTuple):
    what: str
    line: int

    @property
    def refused(self) -> bool:
        return self.what in _REFUSED


def find_concerns(text: str, identity: Identity | None = None) -> list[Concern]:
    found = {*_by_pattern(text), *_by_name(text.split("\n"), identity or Identity())}
    return sorted(found, key=lambda concern: (concern.line, concern.what))


def _by_pattern(text: str) -> Iterator[Concern]:
    text = _without_placeholders(text)
    joined, ends = unwrapped(text)
    for what, pattern in _PATTERNS.items():
        lines = {text.count("\n", 0, match.start()) + 1 for match in re.finditer(pattern, text)}
        yield from (Concern(what, line) for line in lines)
        if "counter" in what:  # joining two lines could make one up
            continue
        for match in re.finditer(pattern, joined):
            if bisect_right(ends, match.end() - 1) + 1 not in lines:
                yield Concern(what, bisect_right(ends, match.start()) + 1)


def _without_placeholders(text: str) -> str:
    lines = text.split("\n")
    squeezed = re.sub(r"[^A-Za-z/\\-]", "", text)
    for placeholder in (each for each in _PLACEHOLDER_HOMES if each in squeezed):
        for parts in list(find_wrapped(lines, placeholder)):
            last, _, end = parts[-1]
            if not re.match(r"\w|\.\w" if "-" in placeholder else r"[.-]?\w", lines[last][end:]):
                for y, start, end in parts:
                    lines[y] = lines[y][:start] + "~" * (end - start) + lines[y][end:]
    return "\n".join(lines)


def _by_name(lines: list[str], identity: Identity) -> Iterator[Concern]:
    lowered = [line.lower() if len(line.lower()) == len(line) else line for line in lines]
    for what, names in (
        ("the account's name", identity.accounts),
        ("the host's name", identity.hosts),
        ("the repository's name", identity.repositories),
        (HOME_PATH, identity.homes),
    ):
        for name in {name.lower() for name in names if len(name) > 2}:
            for parts in find_wrapped(lowered, name):
                (y, start, _), (last, _, end) = parts[0], parts[-1]
                before, after = lowered[y][start - 1 : start], lowered[last][end : end + 1]
                whole = not (before.isalnum() or after.isalnum())
                if whole and (name not in COMMON_NAMES or after == "@"):
                    yield Concern(what, y + 1)
