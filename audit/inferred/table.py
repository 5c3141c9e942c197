"""What each mechanism means for a line of each standing. A standing that is not named is no fault.

In each group, the first mechanism that shows a fault is the one that is reported for the paint.
"""

from collections.abc import Callable
from typing import NamedTuple

from ..models.faults import BLANK_ROW, DUPLICATED, GARBLED, LEFT_BEHIND, LOST, LOST_ITS_PLACE, WIPED
from . import garbling, losses, shifts, stale_copies
from .repaints import Repaint, Shown
from .standing import Standing

FOREIGN, FINISHED, LIVE, UNKNOWN = Standing


class Entry(NamedTuple):
    mechanism: Callable[[Repaint], Shown | None]
    kind: str  # of the finding. For a loss it is what took the line
    rules: dict[Standing, str]


_UNLESS_LIVE = dict.fromkeys((FOREIGN, FINISHED, UNKNOWN), LOST)
_STALE = dict.fromkeys(Standing, DUPLICATED) | {LIVE: LEFT_BEHIND}
_LEFT = dict.fromkeys(Standing, LEFT_BEHIND)
_ANY = dict.fromkeys(Standing, GARBLED)

LOSSES = (
    Entry(losses.marker_gone, "", dict.fromkeys(Standing, LOST)),
    Entry(losses.scrolled_off, "", _UNLESS_LIVE),
    Entry(losses.wiped, "", dict.fromkeys(_UNLESS_LIVE, WIPED)),
    Entry(losses.cleared, "", _UNLESS_LIVE),
    Entry(losses.erased_above_the_command, "", {FOREIGN: LOST, FINISHED: LOST}),
    Entry(losses.erased_for_the_old_width, "", _UNLESS_LIVE),
    Entry(losses.erased_above_the_region, "", {FINISHED: LOST}),
    Entry(losses.erased_other_output, "", {UNKNOWN: LOST}),
    Entry(losses.erased_for_a_prompt, "", {UNKNOWN: LOST}),
    Entry(losses.drawn_a_row_high, "", {UNKNOWN: LOST}),
    Entry(losses.drawn_high_for_an_arrow, "", dict.fromkeys(Standing, LOST)),
)
STALE_COPIES = (
    Entry(stale_copies.out_of_reach, "out-of-reach", _STALE),
    Entry(stale_copies.counted_old_rows, "short-erase", _STALE),
    Entry(stale_copies.cut_a_wrapped_line, "short-erase", _LEFT),
    Entry(stale_copies.left_the_head_of_a_line, "short-erase", _LEFT),
    Entry(stale_copies.drawn_beside, "beside", _STALE),
    Entry(stale_copies.counted_lines_for_rows, "short-erase", _STALE),
    Entry(stale_copies.stopped_by_the_top, "out-of-reach", _STALE),
    Entry(stale_copies.erased_too_little, "short-erase", _LEFT),
    Entry(stale_copies.erased_nothing, "no-erase", _STALE),
    Entry(stale_copies.footer_scrolled_up, "footer", _LEFT),
    Entry(stale_copies.replayed, "replayed", dict.fromkeys(Standing, DUPLICATED)),
    Entry(stale_copies.drawn_a_row_low, "shifted", _LEFT),
)
GARBLING = (
    Entry(garbling.cut_sequence, "cut-sequence", _ANY),
    Entry(garbling.glued, "glued", _ANY),
    Entry(garbling.glued_to_a_frame, "glued", _ANY),
    Entry(garbling.tail_left, "tail", _ANY),
    Entry(garbling.gaps_skipped, "gaps", _ANY),
    Entry(garbling.staircase, "staircase", _ANY),
    Entry(garbling.padded_by_characters, "box-overflow", _ANY),
    Entry(shifts.took_a_blank_row, BLANK_ROW, dict.fromkeys(Standing, LOST)),
    Entry(shifts.left_a_blank_row, BLANK_ROW, _LEFT),
    Entry(garbling.lost_its_place, LOST_ITS_PLACE, _ANY),
)
