"""Points out what looks private. It names the kind and the line, never the text."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from ...projection.wrapping import find_wrapped, unwrapped

CREDENTIAL = "a credential"
_PATTERNS = {
    CREDENTIAL: (
        r"(?<![A-Za-z0-9])(?:sk-[\w-]*[A-Za-z0-9]{16}|sk-(?:ant|proj|or)-[\w-]{8}|[sr]k_(?:live|test)_\w{12}"
        r"|gh[pousr]_[A-Za-z0-9]{20}|github_pat_\w{20}|glpat-[\w-]{16}|xox[abprs]-[\w-]{10}"
        r"|(?:AKIA|ASIA)[A-Z0-9]{16}|AIza[\w-]{30}|ya29\.[\w-]{20}|(?:npm|hf|gsk)_[A-Za-z0-9]{28}"
        r"|xai-[A-Za-z0-9]{20}|eyJ[\w-]{8,}\.[\w-]{8,}\.)"
        r"|-----BEGIN [A-Z ]*PRIVATE KEY"
        r"|[Bb]earer (?=[\w.~+/-]*\d)[\w.~+/-]{16}"
        r"|://[^\s/:@<]+:[^\s/@<*]{3,}@"
        r"|(?i:api[_-]?key|secret(?:[_-]?access)?(?:[_-]?key)?|token|passw(?:or)?d)[\"']?\s?[=:]\s?[\"']?"
        r"(?=[\w/+-]*\d)(?=[\w/+-]*[A-Za-z])[\w/+-]{12}"
    ),
    "a home path": (
        r"(?<![\w~.-])/(?:home|Users)/(?![<$\[{X]{1}[^a-z]|Shared\b)[\w.-]+|(?<![\w~.-])/root/"
        r"|[A-Za-z]:\\+Users\\+(?![<%])\w|/mnt/\w/Users/\w|(?<!\w)-(?:home|Users)-\w+-"
    ),
    "an e-mail address": r"[\w.+-]{1,64}@(?!example\.)[A-Za-z][\w-]*(?:\.[\w-]+)*\.[A-Za-z]{2,}",
    "a token counter": r"(?i)\d[\d.,]*[km]?\s?tokens\b|\btokens?(?: used)?: ?\d|[↑↓] ?\d[\d.]*k?\b",
    "a quota counter": r"(?i)\d+(?:\.\d+)?% ?(?:context|left|used|remaining|of|/)"
    r"|(?:limit|quota|context|usage)\D{0,20}\d+%",
    "an elapsed-time counter": r"(?<![\w.])(?:\d+h ?)?(?:\d+m ?)?\d+(?:\.\d)?s\b|\b\d+h ?\d+m\b",
}
_REFUSED = {CREDENTIAL, "a home path", "the account's name", "the repository's name"}
# As bare words these say nothing about anyone, and stand on many screens.
_COMMON = {"root", "user", "admin", "test", "runner", "ubuntu", "dev", "node", "app", "agent", "ci"}
_COMMON.update({"main", "master", "work", "src", "repo", "code", "demo", "project", "workspace"})
_COMMON.update({"corpus", "localhost", "tmp", "claude", "codex", "gemini", "opencode", "pi"})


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
    joined, ends = unwrapped(text)
    for what, pattern in _PATTERNS.items():
        for match in re.finditer(pattern, text):
            yield Concern(what, text.count("\n", 0, match.start()) + 1)
        if "counter" in what:  # joining two lines could make one up
            continue
        for match in re.finditer(pattern, joined):
            yield Concern(what, bisect_right(ends, match.start()) + 1)


def _by_name(lines: list[str], identity: Identity) -> Iterator[Concern]:
    lowered = [line.lower() if len(line.lower()) == len(line) else line for line in lines]
    for what, names in (
        ("the account's name", identity.accounts),
        ("the host's name", identity.hosts),
        ("the repository's name", identity.repositories),
        ("a home path", identity.homes),
    ):
        for name in {name.lower() for name in names if len(name) > 2}:
            for parts in find_wrapped(lowered, name):
                (y, start, _), (last, _, end) = parts[0], parts[-1]
                before, after = lowered[y][start - 1 : start], lowered[last][end : end + 1]
                whole = not (before.isalnum() or after.isalnum())
                if whole and (name not in _COMMON or after == "@"):
                    yield Concern(what, y + 1)
