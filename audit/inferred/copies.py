"""Exactly which rows hold the old and the new copy of a stale passage. No verdict rests on this."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from itertools import accumulate

from ...projection.ledger.alignment import SHORTEST_PART, align
from ...projection.ledger.records import Copy, Paint
from ..tolerances import TOLERANCES
from .repaints import Repaint


def new_copies_of(stale: list[Copy], paint: Paint) -> list[Copy]:
    """A line that replaces an erased one is seldom the copy of a stale one too, so those come last."""
    added = align(stale, [copy for copy in paint.printed if copy not in paint.reprinted])
    rest = [copy for copy in stale if copy not in added.successors]
    others = align(rest, [copy for copy in paint.printed if copy not in added.reprinted])
    return [copy for copy in paint.printed if copy in added.reprinted or copy in others.reprinted]


def nearest_copies(
    upwards: Iterable[Copy], printed: list[Copy], top: int
) -> tuple[list[Copy], list[Copy]]:
    """The old lines from a row down that a paint printed again, and the lines that it made of them.

    Earlier faults may have left more copies. So both are read backwards, and each letter of the paint
    is matched once, with the nearest old line that has it, however either was wrapped.
    """
    keys = [copy.key for copy in printed]
    text, ends = "".join(keys), list(accumulate(map(len, keys)))
    old, new = list[Copy](), set[int]()
    limit = len(text)
    for copy in upwards:
        key = copy.key
        if copy.row < top or not limit:
            break
        if old and key and (text.endswith(key, 0, limit) or key.endswith(text[:limit])):
            start, end = max(limit - len(key), 0), limit  # the paint may begin within this line
        elif key and (len(key) >= SHORTEST_PART or key in keys):
            start = text.rfind(key, 0, limit)
            end = start + len(key)
        else:
            continue
        if start >= 0:
            old.append(copy)
            new.update(range(bisect_right(ends, start), bisect_left(ends, end) + 1))
            limit = start
    return old[::-1], [printed[index] for index in sorted(new)]


def doubled_markers(repaint: Repaint) -> list[Copy]:
    """The nearest old copy of each marker line that a paint added, in the paint's order."""
    find_all, printed = repaint.painter.markers.find_all, repaint.paint.printed
    replaced = set(find_all(copy.text for copy in repaint.erased))
    added = [marker for marker in find_all(c.text for c in printed) if marker not in replaced]
    nearest: dict[str, Copy] = {}
    lines_to_read, missing = TOLERANCES.lines_looked_past * len(added), set(added)
    for copy in repaint.ledger.upwards(printed[0].row):
        if not (lines_to_read and missing):
            break
        if copy not in repaint.painter.known_stale:
            lines_to_read -= 1
        for marker in missing.intersection(repaint.painter.markers.find(copy.text)):
            nearest[marker] = copy
            missing.remove(marker)
    return list(dict.fromkeys(nearest[marker] for marker in added if marker in nearest))
