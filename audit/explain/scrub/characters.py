"""The printed characters that may be private. Each has a number, in the order of the output."""

import re
from array import array
from collections.abc import Iterable

_KEPT = (
    " -/:-@[-`{-~\xa0\xb7\u2010-\u2027\u2030-\u205e\u2190-\u245f\u2500-\u2bff\u3000-\u3002\ufffd"
)
# A run of ASCII, which is quick to handle as one, or any other single character.
PRIVATE = re.compile(f"[A-Za-z0-9]+|[^{_KEPT}]")


class Classes:
    """Characters that must get the same stand-in. A class goes by its oldest member."""

    def __init__(self) -> None:
        self._older = array("i")
        self._characters = array("I")

    def __len__(self) -> int:
        return len(self._older)

    def add(self, characters: str) -> None:
        first = len(self._older)
        self._older.extend(range(first, first + len(characters)))
        self._characters.extend(map(ord, characters))

    def character(self, number: int) -> str:
        return chr(self._characters[number])

    def characters(self, numbers: list[int], others: str) -> str:
        """With one of `others` wherever a number is negative."""
        known = self._characters
        return "".join(
            [c if n < 0 else chr(known[n]) for c, n in zip(others, numbers, strict=True)]
        )

    def older_members(self, first: int, end: int) -> "array[int]":
        """For each of these, one of its class that came before it, or else itself."""
        return self._older[first:end]

    def oldest(self, number: int) -> int:
        older = self._older
        while older[number] != number:
            older[number] = older[older[number]]
            number = older[number]
        return number

    def join(self, pairs: Iterable[tuple[int, int]]) -> None:
        for one, other in pairs:
            if one != other and self._characters[one] == self._characters[other]:
                one, other = self.oldest(one), self.oldest(other)
                self._older[max(one, other)] = min(one, other)
