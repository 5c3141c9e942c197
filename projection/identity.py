"""When two texts are the same, although they were wrapped, framed or padded differently.

There are three degrees, each leaving out more than the one before:

- `without_layout` drops spaces and borders. It is for text that the user names.
- `letters` keeps letters and digits alone, so bullets and quotation marks go too.
- `key_of` is a line's identity: its letters, with each number kept whole.
"""

import re
from difflib import SequenceMatcher
from functools import lru_cache

BORDERS = "\u2500-\u259f"  # box drawing and blocks, for a character class
CLOCKS_AND_SPINNERS = (
    r"\b\d{1,2}:\d\d(:\d\d)?( ?[AP]M)?\b",
    r"<?\b(\d+(\.\d+)?(ms|[hms])\b ?)+",
    r"[⠁-⣿◐-◓✢✳✶✻✽⬝■]+",
)
_layout = re.compile(rf"[\s\0{BORDERS}]+")
_not_a_letter = re.compile(r"[\W_]+")
_not_of_a_key = re.compile(r"[^\w\0]+|_+")
_number = re.compile(r"\d+")
_after_a_number = re.compile(r"(?<=\d)(?!\d)").split
_repeats = re.compile(r"(.)\1+")
_spinner = re.compile("[\u2801-\u28ff◐-◓◜-◟◴-◷✢✳✶✻✽]")
_few_signs = re.compile(r" *[!-~]{1,4}").fullmatch


def without_layout(text: str) -> str:
    return _layout.sub("", text)


def letters(text: str) -> str:
    return _not_a_letter.sub("", text)


@lru_cache(maxsize=4096)
def key_of(text: str) -> str:
    """Each number gets an end, so that "line 1" is not found in "line 12".

    A line of a few signs, such as "```" or "}", goes by those. A rule or a spinner has no key.
    """
    key = _not_of_a_key.sub("", "\0".join(_after_a_number(text)))
    return key or (text.strip() if _few_signs(text) else "")


def alike(one: str, other: str) -> bool:
    """Whether two keys may be one line, edited."""
    if one.startswith(other[:-1] or other) or other.startswith(one[:-1] or one):
        return True
    matcher = SequenceMatcher(None, one[:200], other[:200], autojunk=False)
    return matcher.quick_ratio() > 0.7 and matcher.ratio() > 0.7


@lru_cache(maxsize=256)
def outline_of(text: str) -> str:
    """The identity of a line with no letters, such as a border: its signs, at any width."""
    return _repeats.sub(r"\1", _spinner.sub("*", _number.sub("", "".join(text.split()))))


@lru_cache(maxsize=4096)
def words_of(text: str) -> str:
    """What stays the same while a status line counts and spins."""
    return "".join(filter(str.isalpha, text))


def numbers_in(text: str) -> list[str]:
    return _number.findall(text)


def has_a_spinner(text: str) -> bool:
    return _spinner.search(text) is not None
