"""Finds the lines just above a paint that it has printed once more, however they are wrapped now."""

from collections.abc import Iterable
from itertools import islice

from ...projection.identity import numbers_in, words_of
from ...projection.ledger.alignment import SHORTEST_PART, align
from ...projection.ledger.records import Copy, Paint
from ..tolerances import TOLERANCES


def is_the_same_status(old: Copy, new: Copy) -> bool:
    """The same words, and the same numbers but for those that have been counting."""
    if not old.key or words_of(old.text) != words_of(new.text):
        return False
    pairs = enumerate(zip(numbers_in(old.text), numbers_in(new.text), strict=False))
    return all(
        a == b or n in old.varying or (not old.redrawn and "%" in old.text) for n, (a, b) in pairs
    )


def printed_again(paint: Paint, new: list[Copy], upwards: Iterable[Copy]) -> list[Copy]:
    """`new`: those of its lines that may be such. `upwards`: those above it that may be, nearest first."""
    above = list(islice(upwards, 2 * len(new) + TOLERANCES.lines_looked_past))
    successors = align(above[::-1], new, edits=False).successors
    matched = set(successors)
    near = new[: TOLERANCES.lines_looked_past]
    matched.update(c for c in above[: len(new) + 2] if any(is_the_same_status(c, n) for n in near))
    if above and len(above[0].key) >= SHORTEST_PART and above[0].key in paint.printed[0].key:
        matched.add(above[0])  # the first row of a paragraph, which is now joined to its rest
    # Of the stretches that end at the paint, take the one with most letters matched rather than not.
    score = best = reach = 0
    for distance, copy in enumerate(above, start=1):
        score += len(copy.identity) if copy in matched else -len(copy.identity)
        if score > best:
            best, reach = score, distance
    return _once_each([copy for copy in above[:reach] if copy in matched], successors)


def _once_each(upwards: list[Copy], successors: dict[Copy, Copy]) -> list[Copy]:
    """Earlier faults may have left more copies further up. Returns the nearest, top to bottom."""
    nearest: list[Copy] = []
    reached: Copy | None = None
    for copy in upwards:
        successor = successors.get(copy)
        if not (successor and reached and successor.row > reached.row):
            nearest.append(copy)
            reached = successor or reached
    return nearest[::-1]
