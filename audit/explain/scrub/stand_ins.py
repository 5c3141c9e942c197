"""Draws a stand-in for each class of characters."""

import random
import string
from array import array
from collections import Counter, defaultdict

from .passages import NO_NUMBER, Passage
from .tracer import Trace

_ASCII = {
    character: alphabet
    for alphabet in (string.ascii_lowercase, string.ascii_uppercase, string.digits)
    for character in alphabet
}
_NARROW, _WIDE = "αβγδεζηθικλμνξοπρστυφχψω", "".join(map(chr, range(0x4E00, 0x5000)))


class StandIns:
    """Is asked for each private character of a run in turn."""

    def __init__(self, traced: Trace, with_clues: bool = False) -> None:
        """Once clues have been used, `traced` keeps their effect."""
        self._traced, self._classes, self.with_clues = traced, traced.classes, with_clues
        self.requests, self.pictures = frozenset(traced.requests), traced.pictures
        self._fixed: dict[int, str] = {}  # by class
        self._chosen = array("I")
        self._choice = random.SystemRandom().choice
        if with_clues:
            classes = self._classes
            classes.join(traced.clues.same)
            self._fixed = {classes.oldest(n): classes.character(n) for n in traced.clues.plain}

    def next(self, character: str, width: int) -> str:
        number = len(self._chosen)
        oldest = self._classes.oldest(number)
        if oldest != number:
            stand_in = chr(self._chosen[oldest])
        else:
            stand_in = self._fixed.get(number) or self._choice(_alphabet_of(character, width))
        self._chosen.append(ord(stand_in))
        return stand_in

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
    if character in _ASCII:
        return _ASCII[character]
    if width == 0:
        return "\u0301"
    if "\U0001f000" < character < "\U00020000":  # an emoji, whose width is as much in dispute
        return "\U0001f600" if width == 2 else "\U0001f321"
    return _WIDE if width == 2 else _NARROW
