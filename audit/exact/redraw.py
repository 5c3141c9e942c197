"""Holds the alternate screen to what the program draws after one column wider and back.

A redraw that heals corrects a few cells, a border or a gap. But a program may also answer a resize by
scrolling, by dropping a message, or with newer data, and none of that is a fault. So:

- A scrollbar may come, go or move.
- The last row is a message line, unless a border is at stake there. The row above it may get longer,
  since a pager ends its page where it wrapped that line at an earlier width.
- A row whose numbers have changed, or that a second redraw changes again, is live.
- If many rows are live, only borders are judged. If many rows have other text, if most text has
  gone, or if text has moved, the program has chosen another view, and nothing is. But text that
  only moves up into blank rows below other text has closed a gap.
"""

import re
from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import Literal

from ...base.wording import counted
from ...projection.identity import has_a_spinner, numbers_in
from ...projection.row_cells import cells_of
from ..models.faults import GARBLED
from .mismatch import NOTHING, Comparison, Mismatch, excerpt

Change = Literal["border", "stale", "gap", "text"]
_BORDER = re.compile("[\u2500-\u257f]")  # with no blocks, which are scrollbars and meters
_CORNER = re.compile("[\u250c-\u254b\u2552-\u2570]")
_BLOCK = re.compile("[\u2580-\u259f]")
_WORD = re.compile(r"\w{2,}")
_MOST_LIVE_ROWS = 2
_MOST_ROWS_OF_OTHER_TEXT = 3
_SAME_FOR_EACH_OTHER = 2  # rows that stay, for each row of other text


def compare_with_the_redraw(
    before: Sequence[str], redrawn: Sequence[Sequence[str]], width: Callable[[str], int]
) -> Comparison:
    """`redrawn` has the rows after each redraw."""
    after = redrawn[0]
    passed = {GARBLED: "a redraw changes nothing that should have been there"}
    differing = [y for y, row in enumerate(before) if row != after[y]]
    live = {y for y, row in enumerate(after) if any(row != again[y] for again in redrawn)}
    old, new = ([cells_of(row, width) for row in rows] for rows in (before, after))
    of_boxes = {x for row in (*old, *new) for x, cell in enumerate(row) if _CORNER.match(cell)}
    changes = {y: _changes(old[y], new[y], of_boxes) for y in differing}
    live |= {y for y in differing if _counts_or_spins(before[y], after[y])}
    if len(live) > _MOST_LIVE_ROWS:
        changes = {y: kinds for y, kinds in changes.items() if kinds == {"border"}}
    last = len(before) - 1
    if (
        last
        and before[-2]
        and after[-2].startswith(before[-2])
        and changes.get(last - 1) == {"gap"}
    ):
        del changes[last - 1]
    wrong = [
        y
        for y, kinds in changes.items()
        if kinds and y not in live and (y < last or "border" in kinds)
    ]
    if not wrong:
        return Comparison([], passed)
    closes_a_gap = _closes_a_gap(before, after)
    if len(redrawn) < 2 or (not closes_a_gap and _is_another_view(before, after, wrong, changes)):
        return NOTHING
    kinds = {"gap"} if closes_a_gap else set[Change]().union(*(changes[y] for y in wrong))
    kind = next(each for each in ("border", "stale", "gap", "text") if each in kinds)
    what = {
        "border": "a border that is stale or broken",
        "stale": "cells that were never erased",
        "gap": "a gap where text belongs",
        "text": "old text",
    }[kind]
    mismatch = Mismatch(
        GARBLED,
        "stale-cells",
        f"The screen has {what}: made one column wider and back, the program corrects "
        f"{counted(len(wrong), 'row')}.",
        lines=[before[y] for y in wrong],
        needles=[],
        rows=wrong,
        shown=excerpt(list(before), wrong),
        expected=excerpt(list(after), wrong),
    )
    return Comparison([mismatch], passed)


def _changes(old: list[str], new: list[str], of_boxes: set[int]) -> set[Change]:
    """`of_boxes`: the columns in which a box has a corner. A bar in any other is a scrollbar."""
    found: set[Change] = set()
    for x, (one, other) in enumerate(zip_longest(old, new, fillvalue=" ")):
        is_a_scrollbar = (one + other).strip() in ("│", "┃") and x not in of_boxes
        if one == other or is_a_scrollbar or _BLOCK.search(one + other):
            continue
        if _BORDER.search(one + other):
            found.add("border")
        else:
            found.add("stale" if not other.strip() else "gap" if not one.strip() else "text")
    return found


def _counts_or_spins(old: str, new: str) -> bool:
    numbers, others = numbers_in(old), numbers_in(new)
    return bool(numbers and others and numbers != others) or has_a_spinner(old + new)


def _closes_a_gap(before: Sequence[str], after: Sequence[str]) -> bool:
    """Not so if the last row moves: a program may keep its prompt low until it is resized."""
    old, new = ([y for y, row in enumerate(rows) if row] for rows in (before, after))
    if not old or [before[y] for y in old] != [after[y] for y in new]:
        return False
    moves_up = all(to <= was for was, to in zip(old, new, strict=True))
    return moves_up and old[0] == new[0] and before[-1] == after[-1]


def _is_another_view(
    before: Sequence[str], after: Sequence[str], wrong: list[int], changes: dict[int, set[Change]]
) -> bool:
    old_letters, new_letters = (
        len("".join(_WORD.findall("\n".join(rows)))) for rows in (before, after)
    )
    if 2 * new_letters < old_letters:
        return True
    with_text = [y for y in wrong if "text" in changes[y]]
    same = sum(old == new != "" for old, new in zip(before, after, strict=True))
    if len(with_text) > min(_MOST_ROWS_OF_OTHER_TEXT, same // _SAME_FOR_EACH_OTHER):
        return True

    def placed(rows: Sequence[str]) -> set[tuple[str, int, int]]:
        return {(m[0], y, m.start()) for y, row in enumerate(rows) for m in _WORD.finditer(row)}

    old, new = placed(before), placed(after)
    went, came = ({word for word, _, _ in only} for only in (old - new, new - old))
    return bool(went & came)
