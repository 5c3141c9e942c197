"""Masks what is left of replaced text in other forms.

Programs shorten a path to `~/…/payments` or `/srv/clients/pay…`, turn it into a file's name, and
print it in capitals. None of those matches the replacement, and each gives it away.
"""

import re
from collections.abc import Callable, Iterator, Sequence

from ...projection.identity import BORDERS
from ...projection.wrapped_text import Fragment, find_wrapped
from .privacy import COMMON_NAMES, Concern
from .replacements import Replacement

_SHORTEST = 3
_ELLIPSIS = r"(?:…|\.\.\.)"
_EDGE = rf"\s*(?:[{BORDERS}]\s*)?$"
_SLASHES = ("/", "\\")
_ORDINARY = COMMON_NAMES | {
    "home",
    "users",
    "usr",
    "var",
    "srv",
    "opt",
    "mnt",
    "private",
    "documents",
}
_AS_A_DASH = str.maketrans(dict.fromkeys("_/\\.", "-"))


def mask_remnants(
    lines: list[str], replacement: Replacement, width: Callable[[str], int]
) -> set[int]:
    """Turns their letters and digits into as many cells of "x". Returns the lines that it touched."""
    folded = [_fold(line) for line in lines]
    places: dict[int, set[int]] = {}
    for secret, only_in_a_path in _secrets(replacement):
        whole, cut = _whole(folded, secret), _cut(lines, folded, secret)
        for parts in (*whole, *cut):
            if not only_in_a_path or _touches_a_slash(lines, parts):
                for y, start, end in parts:
                    places.setdefault(y, set()).update(range(start, end))
    for y, indexes in places.items():
        lines[y] = "".join(
            "x" * width(character) if index in indexes and _is_telling(character) else character
            for index, character in enumerate(lines[y])
        )
    return set(places)


def find_words_of(lines: Sequence[str], replacements: Sequence[Replacement]) -> list[Concern]:
    """One word of a name such as "zorbo-payments" may be ordinary, so it is only pointed out."""
    words = {
        word
        for replacement in replacements
        for name, _ in _names_in_a_path(replacement)
        for word in re.findall(r"[^\W\d]{4,}", name)
        if word != name and word not in COMMON_NAMES
    }
    return [
        Concern("a word of a replaced path", number)
        for number, line in enumerate(lines, start=1)
        if words & set(re.findall(r"[^\W\d]+", _fold(line)))
    ]


def _secrets(replacement: Replacement) -> list[tuple[str, bool]]:
    """Each text to look for, and whether it counts only next to a slash."""
    old, names = _fold(replacement.old).strip("- "), _names_in_a_path(replacement)
    return [(old, False), *names] if len(old) >= _SHORTEST else names


def _names_in_a_path(replacement: Replacement) -> list[tuple[str, bool]]:
    """The last name counts anywhere. So does another, unless it is a plain word such as "clients"."""
    names, kept = (
        [_fold(name).strip("-") for name in re.split(r"[/\\]", text) if name]
        for text in (replacement.old, replacement.new)
    )
    if not any(slash in replacement.old for slash in _SLASHES):
        return []
    return [
        (name, name.isalpha() and index < len(names) - 1)
        for index, name in enumerate(names)
        if len(name) >= _SHORTEST and name not in {*kept, *_ORDINARY}
    ]


def _whole(folded: Sequence[str], secret: str) -> Iterator[list[Fragment]]:
    for parts in find_wrapped(folded, secret):
        (y, start, _), (last, _, end) = parts[0], parts[-1]
        if not (_goes_on(folded[y], start - 1) or _goes_on(folded[last], end)):
            yield parts


def _cut(lines: Sequence[str], folded: Sequence[str], secret: str) -> Iterator[list[Fragment]]:
    """A beginning that an ellipsis or the screen's edge ends, or an end that follows an ellipsis."""
    for y, line in enumerate(lines):
        for cut in re.finditer(rf" ?{_ELLIPSIS}|(?<=\w){_EDGE}", line):
            is_marked = bool(re.search(_ELLIPSIS, cut[0]))
            for length in range(min(len(secret) - 1, cut.start()), 0, -1):
                start = cut.start() - length
                if folded[y].startswith(secret[:length], start) and not _goes_on(line, start - 1):
                    in_a_path, is_long = line[start - 1 : start] in _SLASHES, length >= _SHORTEST
                    is_cut = (in_a_path or is_long) if is_marked else (in_a_path and is_long)
                    if is_cut and secret[:length].strip("-") not in _ORDINARY:
                        yield [(y, start, cut.start())]
                    break
            for length in range(len(secret) - 1, _SHORTEST - 1, -1) if is_marked else ():
                end = cut.end() + length
                if folded[y].startswith(secret[-length:], cut.end()) and not _goes_on(line, end):
                    yield [(y, cut.end(), end)]
                    break


def _touches_a_slash(lines: Sequence[str], parts: list[Fragment]) -> bool:
    (y, start, _), (last, _, end) = parts[0], parts[-1]
    return lines[y][start - 1 : start] in _SLASHES or lines[last][end : end + 1] in _SLASHES


def _goes_on(line: str, index: int) -> bool:
    """Whether the word goes on there. Scripts without spaces have no such thing as a whole word."""
    return 0 <= index < len(line) and line[index].isalnum() and line[index] < "\u2e80"


def _is_telling(character: str) -> bool:
    return character.isalnum() or not character.isascii()


def _fold(text: str) -> str:
    """Of the same length, in small letters, with one sign for all that joins words."""
    return "".join(character.lower()[0] for character in text).translate(_AS_A_DASH)
