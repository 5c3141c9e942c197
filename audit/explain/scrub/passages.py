"""Which characters of a new copy are the same as which of an old one."""

import re
from array import array
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import accumulate, compress
from typing import NamedTuple

from ....projection.ledger.alignment import SHORTEST_PART

NO_NUMBER = -1
Pairs = Iterator[tuple[int, int]]

_tokens = re.compile(r"\d+\0|.", re.DOTALL).findall  # a number is the same only as a whole
_SHORTEST_BLOCK = 3
_MOST_TOKENS = 400
_SEARCHED_AHEAD = 20_000


class Passage(NamedTuple):
    """A line's private characters and their numbers. NUL ends each run of digits."""

    text: str
    numbers: "array[int]"


class Line(NamedTuple):
    """A line as it is shown, with the number of each character."""

    text: str
    numbers: list[int]

    def passage(self) -> Passage:
        if not _has_a_digit(self.text):  # the same, in a fifth of the time
            is_private = [number != NO_NUMBER for number in self.numbers]
            private = array("i", compress(self.numbers, is_private))
            return Passage("".join(compress(self.text, is_private)), private)
        text, numbers = list[str](), array("i")
        for character, number in zip(f"{self.text} ", [*self.numbers, NO_NUMBER], strict=True):
            if text and text[-1].isdigit() and not character.isdigit():
                text.append("\0")
                numbers.append(NO_NUMBER)
            if number != NO_NUMBER:
                text.append(character)
                numbers.append(number)
        return Passage("".join(text), numbers)


def _has_a_digit(text: str) -> bool:
    return any(map(str.isdigit, text))


def same_places(pairs: Sequence[tuple[Passage, Passage]], others: Sequence[Passage]) -> Pairs:
    """For old passages with their successors. `others` are new ones that hold the rest of those."""
    changed = [(old, new) for old, new in pairs if old.text != new.text]
    for old, new in pairs:
        if old.text == new.text:
            yield from _side_by_side(old, 0, new, 0, len(old.text))
    olds = [old for old, _ in changed]
    news = {id(new): new for new in (*(new for _, new in changed), *others)}.values()
    news = sorted((new for new in news if new.text), key=lambda new: max(new.numbers))
    found: set[int] = set()
    for parts, whole in ((olds, _joined(news)), (news, _joined(olds))):
        for part, start in _found_in(parts, whole.text):
            found.add(id(part))
            yield from _side_by_side(part, 0, whole, start, len(part.text))
    for old, new in changed:
        if id(old) not in found and id(new) not in found:
            yield from of_an_edit(old, new)


def of_an_edit(old: Passage, new: Passage) -> Pairs:
    shorter, longer = sorted((old.text, new.text), key=len)
    if longer.startswith(shorter.removesuffix("\0")):
        yield from _side_by_side(old, 0, new, 0, len(shorter))
        return
    before, after = _tokens(old.text)[:_MOST_TOKENS], _tokens(new.text)[:_MOST_TOKENS]
    old_starts, new_starts = ([0, *accumulate(map(len, tokens))] for tokens in (before, after))
    if _without_numbers(before) == _without_numbers(after):
        places = enumerate(zip(before, after, strict=True))
        blocks = [(index, index, 1) for index, (one, other) in places if one == other]
    else:
        blocks = SequenceMatcher(None, before, after, autojunk=False).get_matching_blocks()
        blocks = [block for block in blocks if block[2] >= _SHORTEST_BLOCK or block[:2] == (0, 0)]
    for a, b, size in blocks:
        length = old_starts[a + size] - old_starts[a]
        yield from _side_by_side(old, old_starts[a], new, new_starts[b], length)


def _without_numbers(tokens: list[str]) -> list[str]:
    return [token[-1] for token in tokens]


def _joined(passages: Sequence[Passage]) -> Passage:
    numbers = array("i")
    for passage in passages:
        numbers += passage.numbers
    return Passage("".join(passage.text for passage in passages), numbers)


def _found_in(parts: Sequence[Passage], whole: str) -> Iterator[tuple[Passage, int]]:
    """As the ledger finds a rewrapped line: a short part counts only right after the one before."""
    end, follows = 0, True
    for part in parts:
        start = -1
        if follows and whole.startswith(part.text, end):
            start = end
        elif len(part.text) >= SHORTEST_PART:
            start = whole.find(part.text, end, end + len(part.text) + _SEARCHED_AHEAD)
            if start < 0:
                start = whole.find(part.text, max(end - _SEARCHED_AHEAD, 0), end + len(part.text))
        if follows := start >= 0:
            end = start + len(part.text)
            yield part, start


def _side_by_side(one: Passage, at: int, other: Passage, other_at: int, length: int) -> Pairs:
    ones, others = one.numbers[at : at + length], other.numbers[other_at : other_at + length]
    return (pair for pair in zip(ones, others, strict=False) if NO_NUMBER not in pair)
