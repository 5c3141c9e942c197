"""Finds a box's border that wide text has pushed aside. One screen shows that, with no reference.

The border runs down one column, and leaves it on rows that have wide text before it. A redraw or a
twin cannot find this, since the program draws it the same way each time.
"""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, pairwise
from statistics import mode
from typing import NamedTuple

from ...base.wording import counted, quoted
from ...projection.ledger.records import Copy, Paint
from ...projection.replay import Follower
from ...projection.row_cells import COVERED, cells_of
from ...projection.terminal import RowView
from ...store.events import Event, Input, Mark, ProcessEnded, Resize
from ..rule import Context
from .faults import GARBLED, Fault, Faults

_SIDES = "│┃║┆┇┊┋╎╏├┤┼┣┫╋╠╣╬┝┥┿┠┨╂╞╡╪╟╢╫┡┩╇┢┪╈"
_GO_DOWN = {*_SIDES, *"┌┐┬╭╮┏┓┳╔╗╦╒╕╤╓╖╥┍┑┯"}
_TOP_EDGE = re.compile("[┌╭┏╔][^┌╭┏╔│┃║]*?[┐╮┓╗]")
_ASCII_RULE = re.compile(r" *\+(?:[-=]+\+)+ *")
_FROM_ASCII = str.maketrans("+|", "┼│")
_BOTTOM_LEFT = "└╰┗╚"
_GO_UP = {*_SIDES, *"└┘┴╰╯┗┛┻╚╝╩╘╛╧╙╜╨┕┙┷"}


class PushedBorder(NamedTuple):
    y: int
    x: int  # where it belongs
    by: int  # columns
    wide: list[str]  # the cells before it that are not plain


class Borders(Follower):
    """A file may hold a ragged table, which `cat`, a pager or an editor only shows. Those leave the
    cursor in sight. So a box is judged if the cursor was hidden while it was drawn, or in the lab.
    """

    def __init__(self, context: Context) -> None:
        self._terminal, self._ledger = context.replay.terminal, context.ledger
        self._faults, self._in_the_lab = context.shared(Faults), context.plan is not None
        self._printed: dict[Copy, Paint] = {}  # the rows with wide text, since the last look
        self._reported: set[str] = set()
        context.ledger.on_paint.append(self._note_a_paint)

    def before(self, event: Event) -> None:
        if isinstance(event.payload, Mark | Resize | Input | ProcessEnded):
            self.paused()

    def finish(self) -> None:
        self.paused()

    def paused(self) -> None:
        if not self._printed or self._terminal.synchronized:
            return
        printed, self._printed = self._printed, {}
        terminal = self._terminal
        may_show_a_file = terminal.alternate and terminal.cursor_visible
        for pushed in pushed_borders(terminal.screen, terminal.text_width, not may_show_a_file):
            copy = self._ledger.copy_at(self._ledger.screen_top + pushed.y)
            if copy in printed and copy and copy.text not in self._reported:
                self._reported.add(copy.text)
                self._report(pushed, copy, printed[copy])

    def _note_a_paint(self, paint: Paint) -> None:
        if self._in_the_lab or not self._terminal.cursor_visible:
            for copy in paint.printed[-self._terminal.rows :]:
                if not copy.text.isascii() and self._terminal.text_width(copy.text) != len(
                    copy.text
                ):
                    self._printed[copy] = paint
            if len(self._printed) > 4 * self._terminal.rows:
                self._printed = {c: p for c, p in self._printed.items() if c.stands}

    def _report(self, pushed: PushedBorder, copy: Copy, paint: Paint) -> None:
        if any(copy in fault.copies for fault in self._faults.recent()):
            return
        side = "right" if pushed.by > 0 else "left"
        explanation = (
            f"A box's border stands {counted(abs(pushed.by), 'column')} to the {side} of the rest of "
            f"it, on a row with wide text such as {quoted(pushed.wide[0])}."
        )
        is_proved = all(map(_is_two_cells_everywhere, pushed.wide))
        if not is_proved:
            explanation += " Terminals differ on the width of such text."
        cause = paint.find(pushed.wide[0])
        severity = "error" if is_proved else "warning"
        fault = Fault(GARBLED, "border-aside", severity, cause, [copy], explanation, paint.last_seq)
        self._faults.add_confirmed(fault)


def _is_two_cells_everywhere(cell: str) -> bool:
    """Not so an emoji with a variation selector, a joiner or a skin tone."""
    is_a_skin_tone = "\U0001f3fb" <= cell <= "\U0001f3ff"
    return len(cell) == 1 and not is_a_skin_tone and unicodedata.east_asian_width(cell) in "WF"


def pushed_borders(
    rows: Sequence[RowView], width: Callable[[str], int], in_ascii_too: bool
) -> Iterator[PushedBorder]:
    texts = [row.text for row in rows]
    # A row that is too long makes the next one a wrapped row, and so `whole` keeps those.
    whole = [cells_of(text, width) for text in (_as_boxes(texts) if in_ascii_too else texts)]
    grid = [[] if row.wrapped else cells for row, cells in zip(rows, whole, strict=True)]
    found: set[int] = set()
    for top, cells in enumerate(grid):
        downs = [x for x, cell in enumerate(cells) if cell in _GO_DOWN]
        edges = _TOP_EDGE.finditer("".join(cell[:1] or " " for cell in cells))
        boxes = [_moved_rows(whole, top, edge.start(), len(edge[0]) - 1) for edge in edges]
        gaps = [_gap_below(grid, top, left, x) for left, x in pairwise(downs)]
        for pushed in chain(*boxes, *gaps):
            if pushed.y not in found:
                found.add(pushed.y)
                yield pushed


def _as_boxes(rows: list[str]) -> Iterator[str]:
    """A grid of `+--+` and `|` becomes a box. A Markdown table has no such rule, and may be ragged."""
    in_a_grid = False
    for row in rows:
        in_a_grid = bool(_ASCII_RULE.fullmatch(row)) or (in_a_grid and row.lstrip()[:1] == "|")
        yield row.translate(_FROM_ASCII) if in_a_grid else row


def _moved_rows(grid: list[list[str]], top: int, left: int, width: int) -> list[PushedBorder]:
    """The rows on which both sides of a box have moved, as a dialog's do over wide text."""
    lefts = {top: left}
    for y, cells in enumerate(grid[top + 1 :], start=top + 1):
        sides = [x for x, cell in enumerate(cells) if {cell, _at(cells, x + width)} <= _GO_UP]
        if not sides:
            return []
        lefts[y] = min(sides, key=lambda x: abs(x - left))
        if cells[lefts[y]] in _BOTTOM_LEFT:
            break
    else:
        return []
    wide = {y: _wide_in(grid[y][:x]) for y, x in lefts.items()}
    due = mode([x for y, x in lefts.items() if not wide[y]] or lefts.values())
    moved = [PushedBorder(y, due, x - due, wide[y]) for y, x in lefts.items() if x != due]
    return moved if all(abs(each.by) <= len(each.wide) for each in moved) else []


def _gap_below(grid: list[list[str]], top: int, left: int, x: int) -> list[PushedBorder]:
    """The rows below `top` on which the box's left side goes on, and its right side is elsewhere."""
    gap: list[PushedBorder] = []
    for y, cells in enumerate(grid[top + 1 :], start=top + 1):
        if _at(cells, left) not in _GO_UP:
            break
        if _at(cells, x) in _GO_UP:
            return gap
        side = next((n for n in range(left + 1, len(cells)) if cells[n] in _GO_UP), None)
        wide = _wide_in(cells[left:side])
        if side is None or abs(side - x) > len(wide):
            break
        gap.append(PushedBorder(y, x, side - x, wide))
    return []


def _at(cells: list[str], x: int) -> str:
    return cells[x] if x < len(cells) else " "


def _wide_in(cells: list[str]) -> list[str]:
    pairs = zip(cells, [*cells[1:], " "], strict=False)
    return [cell for cell, following in pairs if following == COVERED or len(cell) > 1]
