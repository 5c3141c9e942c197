"""The mechanisms by which a repaint leaves lines of the paint before it.

Output that really repeats looks the same in the end. So each of these says why the erase fell short.
"""

from itertools import islice, takewhile

from ...base.keys import TEXT
from ...base.wording import counted, quoted
from ...projection.identity import has_a_spinner, key_of, words_of
from ...projection.ledger.alignment import SHORTEST_PART
from ...projection.ledger.records import Copy
from ...projection.sequences import spell
from ..tolerances import TOLERANCES
from .printed_again import is_the_same_status
from .repaints import Repaint, Shown, is_a_footer
from .standing import Standing


def out_of_reach(repaint: Repaint) -> Shown | None:
    """It began at the top of the screen, with lines whose old copy is in history."""
    paint, restored = repaint.paint, repaint.restored
    if not (paint.from_top and repaint.erased and repaint.again):
        return None
    several = len({copy.key for copy in repaint.again if copy.key}) > 1
    if (
        len(restored) > 1
        or (several and (restored or repaint.resize))
        or (restored and paint.stopped_by)
    ):
        return _stale(repaint, repaint.again)
    return None


def stopped_by_the_top(repaint: Repaint) -> Shown | None:
    """The cursor could not climb to the first rows of the last paint, since they are in history."""
    paint = repaint.paint
    if not (paint.stopped_by and len(repaint.erased) > 1) or paint.wiped:
        return None
    top, last = paint.screen_top - paint.stopped_by, _rest_of_the_last_paint(repaint)
    is_its_own_count = last and last[0].row <= top + 1
    return _stale(repaint, [copy for copy in last if copy.row >= top]) if is_its_own_count else None


def counted_old_rows(repaint: Repaint) -> Shown | None:
    """A resize made the last paint take more rows, and the erase still counted the old ones."""
    if not (repaint.erased and repaint.last_resize):
        return None
    if repaint.resize and repaint.first_after_the_resize and not repaint.paint.from_top:
        several = len({copy.key for copy in repaint.again if copy.key}) > 1
        if several or (repaint.went_up > 0 and _of_the_region(repaint)):
            return _stale(repaint, repaint.again)
    if repaint.restored or not repaint.habits.redraws_all:
        return None
    if not any(copy.grown > 0 for copy in repaint.erased):
        return None
    left = _rest_of_the_last_paint(repaint)
    top = repaint.paint.top - sum(copy.grown for copy in (*left, *repaint.erased))
    return _stale(repaint, [copy for copy in left if copy.row >= top and copy.redrawn])


def cut_a_wrapped_line(repaint: Repaint) -> Shown | None:
    """The erase began in the middle of a wrapped line, and the line came again."""
    paint = repaint.paint
    if not (paint.remnants and repaint.erased) or paint.from_top:
        return None
    moves = paint.data.removesuffix(paint.data_from(paint.cause)) if paint.cause else b""
    if b"\b" in moves and b"\r" not in moves:
        return None  # it went back over a few cells, and not to the start of its line
    starts = {_first_word(new) for new in paint.printed[: TOLERANCES.lines_looked_past]}
    cut = [old for old in paint.remnants if _first_word(old) in starts]
    return _stale(repaint, cut and sorted({*repaint.again, *cut}, key=lambda copy: copy.row))


def left_the_head_of_a_line(repaint: Repaint) -> Shown | None:
    """The program had broken a line itself. It erased only the rest, and printed the whole line."""
    if not (repaint.erased and repaint.paint.printed) or repaint.paint.from_top:
        return None
    rest, whole = repaint.erased[0], repaint.paint.printed[0]
    head = next(repaint.ledger.upwards(rest.row), None)
    if head and head.paint == rest.paint and min(len(head.key), len(rest.key)) >= SHORTEST_PART:
        return _stale(repaint, [head]) if whole.key.startswith(head.key + rest.key) else None
    return None


def counted_lines_for_rows(repaint: Repaint) -> Shown | None:
    """A line wrapped, and the erase took it for one row."""
    paint = repaint.paint
    left = _of_the_region(repaint) if repaint.restored and not paint.from_top else []
    has_wrapped = left and any(copy.height > 1 for copy in (*left, *repaint.erased))
    return _stale(repaint, repaint.again) if has_wrapped else None


def erased_too_little(repaint: Repaint) -> Shown | None:
    """The erase began below the top of the live region, and the whole region came again."""
    left = _of_the_region(repaint) if repaint.erased and not repaint.paint.from_top else []
    if not left or repaint.may_follow_an_enter:
        return None
    if not any(copy.key or len(copy.text) >= SHORTEST_PART for copy in left):
        return None  # such as the fence that opens one block of code, above that which closes it
    live = [copy for copy in left if repaint.standing(copy) is Standing.LIVE]
    only_those = repaint.restored and len(repaint.new) == len(left)
    if live or (only_those and all(copy.born == repaint.erased[0].born for copy in left)):
        return _stale(repaint, live or left, is_doubtful=not (live and repaint.habits.redraws_all))
    above = islice(repaint.ledger.upwards(left[0].row), TOLERANCES.lines_looked_past)
    if repaint.restored and any(
        c in repaint.painter.known_stale and c.key == left[0].key for c in above
    ):
        return _stale(repaint, left)  # that it happens again settles it
    return None


def erased_nothing(repaint: Repaint) -> Shown | None:
    """A resize was answered below the old lines. Plain output goes on through a resize too."""
    if repaint.erased or not repaint.again or repaint.may_follow_an_enter:
        return None
    how = "It erased nothing first."
    if any(copy.key and copy.redrawn for copy in _of_the_region(repaint)):
        return _stale(repaint, repaint.again, how)
    printed = "".join(copy.key for copy in repaint.paint.printed)
    same = {copy.key for copy in repaint.again if copy.key in printed}
    is_rewrapped = repaint.went_up > 0 and same - {copy.key for copy in repaint.paint.printed}
    is_the_answer = repaint.first_after_the_resize or is_rewrapped
    if len(same) > 1 and is_the_answer and not repaint.paint.removed:
        # With no keys recorded, the user may have entered the same command again.
        return _stale(
            repaint, repaint.again, how, not (is_rewrapped or repaint.painter.keys_recorded)
        )
    return None


def drawn_beside(repaint: Repaint) -> Shown | None:
    """A paint of nothing but a status line, next to the one that it was to replace."""
    paint = repaint.paint
    if len(paint.printed) != 1 or not repaint.new or paint.keys.endswith(b"\r"):
        return None
    new, only_text = paint.printed[0], paint.keys and not paint.keys.strip(TEXT)
    for old in filter(None, map(repaint.ledger.copy_at, (new.row - 1, new.row + new.height))):
        is_typed_on = only_text and new.text[: -len(paint.keys)] == old.text
        has_turned = is_the_same_status(old, new) and has_a_spinner(old.text)
        if old.redrawn and (
            is_typed_on or has_turned or (paint.climbs and is_the_same_status(old, new))
        ):
            how = f"It drew the line 1 row {'below' if old.row < new.row else 'above'} its place."
            return _stale(repaint, [old], how, is_doubtful=not has_turned)
    return None


def drawn_a_row_low(repaint: Repaint) -> Shown | None:
    """The region's first line stands just above its new copy, which may have lost a mark or a hint."""
    paint, erased = repaint.paint, repaint.erased
    if not (erased and repaint.new[:1] == paint.printed[:1] != []) or paint.cleared:
        return None
    new, old = paint.printed[0], repaint.ledger.copy_at(paint.printed[0].row - 1)
    if old is None or not (old.redrawn or old.born == erased[0].born):
        return None  # a log line may well come twice, but it is never redrawn
    shorter, longer = sorted((old.key, new.key), key=len)
    moved = [(copy.row + 1, paint.successors.get(copy)) for copy in erased]
    if len(erased) > 1 and moved == [(copy.row, copy) for copy in paint.printed[1:]]:
        is_alike = longer.startswith(shorter) or longer[1:] == shorter
        is_alike = is_alike and len(shorter) >= TOLERANCES.fewest_letters
    elif repaint.may_follow_an_enter:  # a question is drawn again with its answer
        is_the_next = old.key != new.key and words_of(old.text) == words_of(new.text)
        is_alike = old.key[:SHORTEST_PART] == new.key[:SHORTEST_PART] and not is_the_next
        is_alike = is_alike and repaint.went_up > 0 and len(new.key) >= SHORTEST_PART
    else:
        is_alike = shorter == longer and len(repaint.new) == 1 and len(new.key) >= SHORTEST_PART
    return _stale(repaint, [old], is_doubtful=True) if is_alike else None


def footer_scrolled_up(repaint: Repaint) -> Shown | None:
    """The program draws a line on the screen's last row, and the last one has moved up with the text."""
    old, new = repaint.habits.footer, repaint.new[-1:]
    if old and new and old.stands and old.row < new[0].row and is_a_footer(new[0], repaint):
        how = "The screen scrolled while the footer stood on its last row."
        is_the_same = words_of(old.text) == words_of(new[0].text) and len(old.key) >= SHORTEST_PART
        return _stale(repaint, [old], how) if is_the_same else None
    return None


def replayed(repaint: Repaint) -> Shown | None:
    """All that the terminal holds came once more. A program does not print the command that started it."""
    paint = repaint.paint
    if repaint.erased or paint.keys or len(paint.printed) <= TOLERANCES.a_series:
        return None
    if not repaint.habits.command:
        return None
    above = list(islice(repaint.ledger.upwards(paint.printed[0].row), len(paint.printed) + 1))[::-1]
    is_all = TOLERANCES.a_series <= len({copy.key for copy in above}) and len(above) <= len(
        paint.printed
    )
    is_the_same = is_all and all(
        key_of(a.text) == b.key for a, b in zip(above, paint.printed, strict=False)
    )
    if is_the_same and any(repaint.standing(copy) is Standing.FOREIGN for copy in above):
        text = "{lines}, all that the terminal held, came again with no erase and no key."
        return Shown(above, paint.find(""), text)
    return None


def _first_word(copy: Copy) -> str:
    words = (words_of(part) for part in copy.text.split())
    return next((word for word in words if word), copy.text[:1])


def _of_the_region(repaint: Repaint) -> list[Copy]:
    return [copy for copy in repaint.again if not repaint.ledger.outlived(copy)]


def _rest_of_the_last_paint(repaint: Repaint) -> list[Copy]:
    number, above = repaint.erased[0].paint, repaint.ledger.upwards(repaint.erased[0].row)
    return list(takewhile(lambda copy: copy.paint == number, above))[::-1]


def _stale(
    repaint: Repaint, lines: list[Copy], how: str = "", is_doubtful: bool = False
) -> Shown | None:
    if not lines:
        return None
    cause = repaint.paint.cause or repaint.paint.find("")
    start = f" that starts with {spell(cause.piece)}" if cause.piece else ""
    text = f"The repaint{start}{repaint.when} {{did}}. {how or _in_numbers(repaint, lines)}"
    return Shown(lines, cause, text, is_doubtful)


def _in_numbers(repaint: Repaint, lines: list[Copy]) -> str:
    paint, terminal = repaint.paint, repaint.terminal
    if lines[0].row < paint.screen_top and paint.from_top:
        rows = counted(paint.screen_top - lines[0].row, "row")
        return f"The old copy begins {rows} above the screen, where no erase can reach."
    needed = paint.cursor_before.row - lines[0].row
    text = (
        f"The last paint took {counted(needed + 1, 'row')} down to the cursor"
        f"{' after the resize' * bool(repaint.provoked_by)}; "
        f"this erase went up {repaint.went_up}, and needed to go up {needed}."
    )
    for copy in (*lines, *repaint.erased, *paint.printed[:1]):  # a stale copy may have been cut
        wide = next((c for c in copy.text if terminal.text_width(c) == 2), None)
        if wide and copy.height > 1 and len(copy.text) <= terminal.columns:
            row = " ".join(copy.text.split())[:40]
            glyph = quoted(f"{wide} (U+{ord(wide):04X})")
            return f"{text} The row {quoted(row)} wraps, because {glyph} takes two cells."
    return text
