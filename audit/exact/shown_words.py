"""Finds the model's words on the rows, also where a narrow column has cut one into pieces."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from .sent_words import WORD

_LETTERS = re.compile(r"[a-z]+")
_HEAD = re.compile(r"z[a-pr-y]*(?![a-z])")
_FURTHEST_PIECE = 2  # rows down, from one piece to the next
_SAME_COLUMN = 30  # characters; wide text and right-aligned cells move a piece sideways


class ShownWord(NamedTuple):
    row: int
    x: int  # in characters
    text: str
    is_whole: bool = True


def shown_words(rows: list[str], known: Collection[str]) -> list[ShownWord]:
    """In reading order. A cut word stands where its first piece does."""
    found = [
        ShownWord(y, match.start(), match[0])
        for y, row in enumerate(rows)
        for match in WORD.finditer(row)
        if match[0] in known
    ]
    wanted = set(known) - {word.text for word in found}
    beginnings = {word[:length] for word in wanted for length in range(1, len(word) + 1)}
    heads = [(y, head) for y, row in enumerate(rows) for head in _HEAD.finditer(row)]
    # A longer head leaves less doubt, so it chooses first.
    for y, head in sorted(heads, key=lambda each: -len(each[1][0])):
        ends_its_row = not _LETTERS.search(rows[y], head.end())
        joined = _joined(rows, y, head.start(), ends_its_row, head[0], beginnings)
        if word := next((word for word in joined if word in wanted), None):
            wanted.remove(word)
            found.append(ShownWord(y, head.start(), word, is_whole=False))
    return sorted(found)


def _joined(
    rows: list[str], y: int, x: int, ends_its_row: bool, start: str, beginnings: set[str]
) -> Iterator[str]:
    """Each way to go on with a word: down its column, or at the start of the next row."""
    if start not in beginnings:
        return
    if start.endswith("q"):
        yield start
        return
    for below in range(y + 1, min(y + 1 + _FURTHEST_PIECE, len(rows))):
        pieces = list(_LETTERS.finditer(rows[below]))
        for piece in sorted(pieces, key=lambda piece: abs(piece.start() - x)):
            if abs(piece.start() - x) <= _SAME_COLUMN or piece is pieces[0] or ends_its_row:
                more = piece[0][: piece[0].find("q") + 1 or None]
                is_last = piece is pieces[-1]
                yield from _joined(rows, below, piece.start(), is_last, start + more, beginnings)
