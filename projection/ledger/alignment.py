"""Pairs old copies with the new ones that succeed them, at a cost that the two lists bound."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from ..identity import alike, outline_of, words_of
from .records import Copy

SHORTEST_PART = 8  # a shorter key would be found inside other words
_SEARCHED_AHEAD = 20_000  # letters, from where the last rewrapped line was found
_MOST_COMPARISONS = 2000


class Alignment(NamedTuple):
    successors: dict[Copy, Copy]
    reprinted: set[Copy]


def align(old: Sequence[Copy], new: Sequence[Copy], edits: bool = True) -> Alignment:
    """First the lines that are the same, then those that were rewrapped, then the edited ones."""
    found = Alignment({}, set())
    if len(old) == len(new) == 1 and edits and _is_edited(old[0], new[0]):
        _pair(found, old[0], new[0])  # a spinner's frame, which is most paints
    elif old and new:
        _pair_the_same(found, old, new)
        if len(found.successors) < len(old) or len(found.reprinted) < len(new):
            _pair_the_rewrapped(found, old, new)
        if edits:
            _pair_the_edited(found, old, new)
    return found


def _pair(found: Alignment, old: Copy, new: Copy) -> None:
    found.successors.setdefault(old, new)
    found.reprinted.add(new)


def _pair_the_same(found: Alignment, old: Sequence[Copy], new: Sequence[Copy]) -> None:
    """From the bottom up, since a live region keeps its foot while its head comes and goes."""
    waiting: dict[str, list[Copy]] = defaultdict(list)
    for copy in new:
        waiting[copy.identity].append(copy)
    for copy in reversed(old):
        if same := waiting.get(copy.identity):
            _pair(found, copy, same.pop())


def _pair_the_rewrapped(found: Alignment, old: Sequence[Copy], new: Sequence[Copy]) -> None:
    old = [copy for copy in old if copy not in found.successors and copy.key]
    new = [copy for copy in new if copy not in found.reprinted and copy.key]
    for part, wholes in _find_in(old, new):
        for whole in wholes:
            _pair(found, part, whole)
    for part, wholes in _find_in(new, old):
        for whole in wholes:
            _pair(found, whole, part)


def _find_in(parts: list[Copy], lines: list[Copy]) -> list[tuple[Copy, list[Copy]]]:
    """Each part that is in the lines, read as one text, with the lines that it spans."""
    keys = [line.key for line in lines]
    joined, ends = "".join(keys), list(accumulate(map(len, keys)))
    spans: list[tuple[Copy, list[Copy]]] = []
    position = -1  # where the part before this one ended, if it was found
    last_end = 0
    for part in parts:
        key = part.key
        if position >= 0 and joined.startswith(key, position):
            start = position  # even the short last row of a paragraph
        elif len(key) >= SHORTEST_PART:
            start = joined.find(key, last_end, last_end + len(key) + _SEARCHED_AHEAD)
            if start < 0:
                start = joined.find(key, max(last_end - _SEARCHED_AHEAD, 0), last_end + len(key))
        else:
            start = -1
        position = start + len(key) if start >= 0 else -1
        if start >= 0:
            last_end = position
            spans.append((part, lines[bisect_right(ends, start) : bisect_left(ends, position) + 1]))
    return spans


def _pair_the_edited(found: Alignment, old: Sequence[Copy], new: Sequence[Copy]) -> None:
    """Only between the same two pairs, or any numbered line would pass for an edit of another."""
    place = {copy: index for index, copy in enumerate(new)}
    floors: list[int] = []  # for each old copy, the place of the last successor above it
    floor = -1
    for copy in old:
        floors.append(floor)
        if copy in found.successors:
            floor = place[found.successors[copy]]
    ceiling, budget = len(new), _MOST_COMPARISONS
    for copy, floor in zip(reversed(old), reversed(floors), strict=True):
        if copy not in found.successors and budget > 0:
            free = [other for other in new[floor + 1 : ceiling] if other not in found.reprinted]
            budget -= max(ceiling - floor, 1)
            if edited := next((other for other in reversed(free) if _is_edited(copy, other)), None):
                _pair(found, copy, edited)
        if copy in found.successors:
            ceiling = place[found.successors[copy]]


def _is_edited(old: Copy, new: Copy) -> bool:
    """Its numbers or its spinner changed, it grew or was cut, or most of its letters stayed."""
    if old.ended_by == "scroll":
        return False
    before, after = words_of(old.text), words_of(new.text)
    if before and after:
        return before == after or alike(before, after)
    if before or after:  # a prompt with no letters, and the same with something typed after it
        shorter, longer = sorted((old.text, new.text), key=lambda text: len(words_of(text)))
        return old.row == new.row and longer.startswith(shorter.split("  ")[0])
    return old.row == new.row or outline_of(old.text) == outline_of(new.text)
