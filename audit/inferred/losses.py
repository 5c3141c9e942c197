"""The mechanisms by which lines go and do not come back.

A dialog or a status line goes too. So each of these says which bytes took the lines, and the table
leaves out those that were live.
"""

from itertools import islice

from ...base.wording import counted
from ...projection.ledger.records import Copy
from ...projection.sequences import spell
from ..models.commands import SIGNS_OF_PROMPTS
from ..tolerances import TOLERANCES
from .cursor import DOWN_KEYS, UP_KEYS
from .repaints import Repaint, Shown
from .standing import Standing

NOT_AGAIN = "which the program did not print again."
_WHAT = {
    "scroll": "scrolled {lines} off the top without saving to history",
    "delete": "deleted {lines} without saving to history",
    "push": "pushed {lines} off the bottom",
    "clear": "erased the screen, with {lines} that had not reached history",
    "reset": "reset the terminal, with {lines} that had not reached history",
    "erase": "erased {lines}",
    "overwrite": "overwrote {lines}",
    "wipe": "erased history, with {lines}",
}


def marker_gone(repaint: Repaint) -> Shown | None:
    """A line that the user has named must stay, unless an earlier repaint had doubled it."""
    markers = repaint.painter.markers
    named = [copy for copy in repaint.gone if markers.find(copy.text)] if markers.given else []
    nearby = islice(repaint.ledger.upwards(), TOLERANCES.lines_searched if named else 0)
    standing = set(markers.find_all(copy.text for copy in nearby))
    return _lost(repaint, [copy for copy in named if markers.find(copy.text)[0] not in standing])


def scrolled_off(repaint: Repaint) -> Shown | None:
    """A scroll saved nothing to history. But above a footer it is that of a pane, if there is a header
    too, or if the program began with a clear and has never let a line go to history."""
    ledger, lines = (
        repaint.ledger,
        [copy for copy in repaint.gone if copy.ended_by in ("scroll", "delete")],
    )
    above = next(ledger.upwards(repaint.erased[0].row), None) if lines else None
    owns_the_screen = repaint.habits.cleared_at == ledger.screen_top
    if lines and (owns_the_screen or (above and above.row >= repaint.paint.screen_top)):
        last_row = ledger.screen_top + repaint.terminal.rows - 1
        below = repaint.new[0].row + 1 if repaint.new else last_row
        is_a_pane = any(copy.row >= below for copy in islice(ledger.upwards(), 1))
        lines = [copy for copy in lines if copy.ended_by == "scroll" and not is_a_pane]
    return _lost(repaint, lines)


def wiped(repaint: Repaint) -> Shown | None:
    """History was erased. A command that starts so, a key, or the end of a tall list may have meant it."""
    paint, command = repaint.paint, repaint.habits.command
    if not paint.wiped:
        return None
    lines = [copy for copy in _unprinted(repaint) if repaint.restored or copy.ended_by == "wipe"]
    if command:
        is_proved = command.printed_before or (len(repaint.restored) > 1 and not command.by_a_shell)
    else:
        is_proved = len(repaint.restored) > 1 or (repaint.painter.keys_recorded and not paint.keys)
    last = repaint.before
    is_its_frame = last and repaint.habits.hides_the_cursor and set(lines) <= set(last.printed)
    return None if is_its_frame and not is_proved else _lost(repaint, lines, not is_proved)


def cleared(repaint: Repaint) -> Shown | None:
    """The screen was erased from its top, and only the live region came back."""
    paint = repaint.paint
    if paint.wiped or not (paint.cleared and repaint.head):
        return None
    own = [copy for copy in repaint.restored if repaint.standing(copy) is not Standing.FOREIGN]
    lines = _unprinted(repaint)
    if len(own) > 1 or (own and len(lines) >= TOLERANCES.a_series):
        return _lost(repaint, lines, is_doubtful=repaint.answers_a_control_key)
    return None


def erased_above_the_command(repaint: Repaint) -> Shown | None:
    """A first paint may cover the shell, and a program may take its own command line."""
    lines, command = _erased_head(repaint), repaint.habits.command
    length = TOLERANCES.same_start
    rewritten = {
        old for old, new in repaint.in_place if lines and old.key[:length] == new.key[:length]
    }
    lines = [copy for copy in lines if copy not in rewritten]
    may_be_meant = repaint.paint.from_top or (command and lines[:1] == [command.line])
    takes_them = any(repaint.standing(copy) is Standing.FOREIGN for copy in lines)
    return _lost(repaint, lines) if takes_them and (repaint.restored or not may_be_meant) else None


def erased_for_the_old_width(repaint: Repaint) -> Shown | None:
    """A resize made the last paint take fewer rows, and the erase still counted the old ones."""
    lines = _erased_head(repaint)
    was_cut_off = repaint.restored and repaint.resize and repaint.resize.cut_off
    own = (
        [copy for copy in repaint.erased if repaint.standing(copy) is Standing.LIVE]
        if lines
        else []
    )
    if was_cut_off or any(copy.grown < 0 for copy in (*repaint.restored, *own)):
        return _lost(repaint, [copy for copy in lines if repaint.restored or copy not in own])
    return None


def erased_above_the_region(repaint: Repaint) -> Shown | None:
    """The erase went further up than the repaints before, and then drew the same region."""
    paint, lines = repaint.paint, _erased_head(repaint)
    if not (lines and repaint.restored) or _rolls_on(repaint):
        return None
    is_replaced = paint.printed[0] not in paint.reprinted
    is_doubtful = is_replaced or repaint.answers_a_control_key
    if repaint.habits.redraws_all:
        return _lost(repaint, lines, is_doubtful)
    if b"\r" in paint.keys or is_replaced:
        return None
    only_a_status = len(paint.printed) == len(repaint.restored) and not repaint.habits.skips_rows
    if not (repaint.painter.keys_recorded or (only_a_status and repaint.went_up > 0)):
        return None  # Enter may have closed a menu, or sent the line that the cursor was on
    return _lost(repaint, lines, is_doubtful or not only_a_status or lines[0].redrawn > 0)


def erased_other_output(repaint: Repaint) -> Shown | None:
    """Output below the live region moved the cursor, so the erase took it in place of the region."""
    lines = [copy for copy in _erased_head(repaint) if copy.appended]
    if (
        lines
        and lines[0].cause
        and any(copy.redrawn for copy in repaint.again)
        and not repaint.paint.keys
    ):
        text = (
            f"{spell(lines[0].cause.piece)} erased {{lines}} of other output, which was printed "
            "below the live region and so moved the cursor."
        )
        return Shown(lines, lines[0].cause, text)
    return None


def erased_for_a_prompt(repaint: Repaint) -> Shown | None:
    """Plain output was erased with no key pressed, and only a prompt was printed there."""
    paint, lines = repaint.paint, _erased_head(repaint)
    is_a_prompt = len(paint.printed) == 1 and paint.printed[0].text[-1] in SIGNS_OF_PROMPTS
    is_plain = all(copy.appended for copy in lines)
    return (
        _lost(repaint, lines, is_doubtful=True)
        if is_a_prompt and is_plain and not paint.keys
        else None
    )


def drawn_a_row_high(repaint: Repaint) -> Shown | None:
    """The region came again as it was, and took the line that the last paint had put above it."""
    paint = repaint.paint
    is_a_notice = repaint.before and paint.began - repaint.before.began > TOLERANCES.grace
    return None if paint.keys or is_a_notice or repaint.resize else _taken_by_a_shift(repaint)


def drawn_high_for_an_arrow(repaint: Repaint) -> Shown | None:
    """An arrow moves a selection. It takes no line away, unless another comes in its place."""
    return _taken_by_a_shift(repaint) if repaint.paint.keys in UP_KEYS + DOWN_KEYS else None


def _taken_by_a_shift(repaint: Repaint) -> Shown | None:
    paint, lines, restored = repaint.paint, _erased_head(repaint), repaint.restored
    if len(lines) != 1 or not restored or repaint.new or paint.interrupted:
        return None
    has_moved = paint.successors[restored[0]].row == restored[0].row - 1
    return _lost(repaint, lines, is_doubtful=True) if has_moved else None


def _rolls_on(repaint: Repaint) -> bool:
    """A pane drops lines at its top as it adds as many further down."""
    paint, new = repaint.paint, repaint.new
    kept = paint.successors[repaint.restored[0]]
    below = sum(copy.height for copy in new if copy.row > kept.row)
    if repaint.habits.redraws_all and not repaint.erased[0].redrawn:
        return False  # the pane's own lines would have been redrawn
    stays_as_tall = paint.printed[-1].row == repaint.erased[-1].row
    return (
        kept is paint.printed[0]
        and below == repaint.restored[0].row - kept.row > 0
        and stays_as_tall
    )


def _unprinted(repaint: Repaint) -> list[Copy]:
    """A full repaint may take two copies of a line, and print one."""
    printed = "".join(copy.key for copy in repaint.paint.printed)
    return [copy for copy in repaint.head if copy.key not in printed]


def _erased_head(repaint: Repaint) -> list[Copy]:
    if repaint.paint.wiped or repaint.paint.cleared:
        return []
    return [copy for copy in repaint.head if copy.ended_by in ("erase", "overwrite")]


def _lost(repaint: Repaint, lines: list[Copy], is_doubtful: bool = False) -> Shown | None:
    if not lines:
        return None
    paint = repaint.paint
    how = "wipe" if paint.wiped else lines[0].ended_by or ""
    cause = paint.wiped or min(copy.cause for copy in lines if copy.cause)
    text = f"{spell(cause.piece)}{repaint.when} {_WHAT[how]}, {NOT_AGAIN}"
    if how in ("erase", "overwrite") and repaint.went_up > 0:
        room = max(paint.cursor_before.row - lines[-1].row - lines[-1].height, 0)
        text += (
            f" The last paint took {counted(room + 1, 'row')} down to the cursor; "
            f"this erase went up {repaint.went_up}, and needed to go up {room}."
        )
    meant = " The program may have meant to remove them." * is_doubtful
    return Shown(lines, cause, text + meant, is_doubtful)
