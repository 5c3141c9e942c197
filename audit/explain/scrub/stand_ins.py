"""Draws a stand-in for each class of characters."""

import os
import string
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator

from .passages import NO_NUMBER, Passage
from .tracer import Trace

_ASCII = {
    character: alphabet
    for alphabet in (string.ascii_lowercase, string.ascii_uppercase, string.digits)
    for character in alphabet
}
_NARROW, _WIDE = "αβγδεζηθικλμνξοπρστυφχψω", "".join(map(chr, range(0x4E00, 0x5000)))
_MARK, _WIDE_EMOJI, _NARROW_EMOJI = "\u0301", "\U0001f600", "\U0001f321"
_ALPHABETS = {*_ASCII.values(), _NARROW, _WIDE, _MARK, _WIDE_EMOJI, _NARROW_EMOJI}


class StandIns:
    """Is asked for each private character of a run in turn."""

    def __init__(self, traced: Trace, with_clues: bool = False) -> None:
        """Once clues have been used, `traced` keeps their effect."""
        self._traced, self._classes, self.with_clues = traced, traced.classes, with_clues
        self.requests, self.pictures = frozenset(traced.requests), traced.pictures
        self.applied = traced.applied
        self._fixed: dict[int, str] = {}  # by class
        self._chosen = array("I")
        self._draws = {alphabet: _drawn_from(alphabet) for alphabet in _ALPHABETS}
        if with_clues:
            classes = self._classes
            classes.join(traced.clues.same)
            self._fixed = {classes.oldest(n): classes.character(n) for n in traced.clues.plain}

    def next(self, characters: str, width: int) -> str:
        """For a run of ASCII, or one other character."""
        chosen, fixed, first = self._chosen, self._fixed, len(self._chosen)
        older = self._classes.older_members(first, first + len(characters))
        for number, (member, character) in enumerate(zip(older, characters, strict=True), first):
            if member != number:
                chosen.append(chosen[member])
            elif number in fixed:
                chosen.append(ord(fixed[number]))
            else:
                chosen.append(
                    next(self._draws[_ASCII.get(character) or _alphabet_of(character, width)])
                )
        return "".join(map(chr, chosen[first:]))

    def copy_from(self, pty: "StandIns") -> None:
        """The renderer's lines are copies of the PTY's, which have their stand-ins by now."""
        originals: dict[str, list[Passage]] = defaultdict(list)
        for passage in pty._traced.printed:
            originals[passage.text].append(passage)
        seen: Counter[str] = Counter()
        for copy in self._traced.printed:
            if same := originals.get(copy.text):
                original = same[seen[copy.text] % len(same)]
                seen[copy.text] += 1
                for number, its in zip(copy.numbers, original.numbers, strict=True):
                    if number != NO_NUMBER:
                        self._fixed[self._classes.oldest(number)] = chr(pty._chosen[its])


def _alphabet_of(character: str, width: int) -> str:
    if width == 0:
        return _MARK
    if "\U0001f000" < character < "\U00020000":  # an emoji, whose width is as much in dispute
        return _WIDE_EMOJI if width == 2 else _NARROW_EMOJI
    return _WIDE if width == 2 else _NARROW


def _drawn_from(alphabet: str) -> Iterator[int]:
    """Code points, from the system's randomness. Asking for each one takes ten times as long."""
    codes = [ord(character) for character in alphabet]
    while True:
        yield from [codes[number % len(codes)] for number in array("I", os.urandom(4096))]
