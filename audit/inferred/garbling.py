"""The mechanisms by which new text is mixed with old, or stands where it does not belong."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise

from ...base.control_sequences import CSI
from ...base.wording import quoted
from ...projection.identity import words_of
from ...projection.ledger.alignment import SHORTEST_PART
from ...projection.ledger.records import Copy
from ...projection.sequences import plain_text
from ..models.appearance import looks_transient
from ..tolerances import TOLERANCES
from .repaints import Repaint, Shown, writes_single_cells

_STYLE = re.compile(rb"\x1b\[[0-9;:]*m")
_MOVE = re.compile(rf"{CSI}|[\r\n\b]".encode())
_WORDS_WITH_GAPS = re.compile(r"(?:[^\s\x1b]+\x1b\[(?:[12]?C|\d+G)){3,}[^\s\x1b]+")
_BARE_LINE_FEED = re.compile(rb"[^\r]\n(?:\x1b\[[0-9;:]*m)*([^\s\x1b]+)")
_CUT = re.compile(rb"(\[?\d*(?:;\d+)+m|\[\d+m)[^\x1b\r\n]+\x1b\[(?:0*|2[2-9]|[34]9)m")
_SIDES = "│┃║|"


def tail_left(repaint: Repaint) -> Shown | None:
    """A shorter line was written over a longer one, with no erase."""
    for old, new, data in _overwritten(repaint):
        pieces = (piece.decode(errors="replace") for piece in _MOVE.split(data))
        written = max(filter(new.text.startswith, pieces), key=len, default="")
        end, tail = len(written), new.text[len(written) :]
        is_a_border = tail.strip() in _SIDES  # or a scrollbar, which a program leaves standing
        if len(words_of(written)) < 2 or tail != old.text[end:] or is_a_border:
            continue
        if words_of(old.text) == words_of(new.text) and not (written[-1] + tail[:1]).isdigit():
            continue  # only a number was written, and its unit stays
        was_written_too = tail.strip()[:SHORTEST_PART] in plain_text(data).replace(written, "", 1)
        if was_written_too or repaint.habits.writes_single_cells or writes_single_cells(repaint):
            return None
        within_a_word = " " not in old.text[end - 1 : end + 1]
        is_a_phrase = sum(map(bool, map(words_of, written.split()))) > 1
        is_final = is_a_phrase and repaint.paint.cursor.row > new.row
        if within_a_word or is_final or end > SHORTEST_PART:  # "[ OK ]" is meant to go in front
            text = (
                f"{end} cells of new text were written over {len(old.text)} of old with no erase, "
                f"so {quoted(tail[:30])} is left after them."
            )
            return Shown([new], repaint.paint.find(written), text, not (within_a_word or is_final))
    return None


def gaps_skipped(repaint: Repaint) -> Shown | None:
    """A renderer also skips the cells that are right already, but it writes the spaces that it needs."""
    for old, new, data in _overwritten(repaint):
        if words_of(old.text) == words_of(new.text):
            continue
        for match in _WORDS_WITH_GAPS.finditer(data.decode(errors="replace")):
            words = re.split(r"\x1b\[\d*[CG]", match[0])[: TOLERANCES.lines_looked_past]
            shown = re.search("(.{1,2})".join(map(re.escape, words)), new.text)
            if not shown or " " not in old.text[shown.start() : shown.end()]:
                continue
            filled = sum(gap[0] != " " for gap in shown.groups())
            letters = len(words_of("".join(words)))
            if filled >= TOLERANCES.a_series and letters >= TOLERANCES.fewest_letters * len(
                shown.groups()
            ):
                text = (
                    "The gaps between words are made by moving the cursor, "
                    "so old letters show through in {lines}."
                )
                return Shown([new], repaint.paint.find(words[0]), text)
    return None


def glued(repaint: Repaint) -> Shown | None:
    """Other output went on where a live row ends. Fast frames run together with it in one paint."""
    paint = repaint.paint
    for old, new in repaint.in_place:
        words, added = words_of(old.text), new.text[len(old.text) :]
        if old.ended_by is None:
            is_other_output = added[:1].isalnum() and len(added.split()) > 1 and not paint.keys
            was_live = old.redrawn or repaint.ledger.outlived(old)
            is_glued = is_other_output and was_live and not old.text.endswith(("…", "..."))
        else:
            below = repaint.ledger.copy_at(new.row + new.height)
            comes_again = below in paint.printed and below and words_of(below.text) == words
            longer = words_of(new.text) if comes_again and words else ""
            is_glued = longer.startswith(words) and len(longer) >= len(words) + SHORTEST_PART
        if is_glued and paint.cursor.row > new.row and looks_transient(old.text):
            text = (
                "Other output was glued to the end of a live row, which is left behind in {lines}."
            )
            piece = "" if old.ended_by else added.split()[0]
            return Shown([new], paint.find(piece), text, is_doubtful=not old.varying)
    return None


def glued_to_a_frame(repaint: Repaint) -> Shown | None:
    """The next frame of a program that clears for each one came with no erase, where the last one ends."""
    paint, before = repaint.paint, repaint.before
    if not (before and before.cleared and paint.keys == b"\r") or repaint.terminal.cursor_visible:
        return None
    for old, new in repaint.in_place[:1]:
        seam = new.text[len(old.text) - 1 : len(old.text) + 1]
        if old.ended_by is None and old.paint == before.number and len(words_of(seam)) == 2:
            text = (
                "New text was glued to the end of the last frame, which was not erased, in {lines}."
            )
            return Shown([new], paint.find(new.text[len(old.text) :].split()[0]), text)
    return None


def staircase(repaint: Repaint) -> Shown | None:
    """Indented text looks the same, so the bytes must have the bare line feed."""
    paint, new, terminal = repaint.paint, repaint.new, repaint.terminal

    def starts_at_the_end_of(above: Copy, copy: Copy) -> bool:
        indent = len(copy.text) - len(copy.text.lstrip(" "))
        end = terminal.text_width(above.text) % terminal.columns
        return indent == end > 1 and len(copy.key) >= TOLERANCES.fewest_letters

    if not any(copy.text.startswith("  ") for copy in new):
        return None
    above = list(islice(repaint.ledger.upwards(new[0].row), 2))[::-1]
    steps = [b for a, b in pairwise([*above, *new]) if starts_at_the_end_of(a, b)]
    if not any(a.row + a.height == b.row for a, b in pairwise(steps)):
        return None
    before = (repaint.before or paint).data  # which may have ended in the line feed
    data = before[max(before.rfind(b"\n") - 1, 0) :] + paint.data
    words = tuple({word.decode(errors="replace") for word in _BARE_LINE_FEED.findall(data)})
    fresh = [c for c in steps if c.paint == paint.number and c.text.lstrip().startswith(words)]
    text = "A line feed came with no carriage return, so {lines} began where the one above ended."
    return Shown(steps, paint.find(fresh[0].text.split()[0]), text) if fresh else None


def padded_by_characters(repaint: Repaint) -> Shown | None:
    """A file may hold a ragged table. A program that draws one repaints it, or fits it to the width."""
    width, columns = repaint.terminal.text_width, repaint.terminal.columns
    for copy in repaint.new:
        text = copy.text
        if text[-1] not in _SIDES or text.lstrip()[0] not in _SIDES or width(text) == len(text):
            continue
        is_fitted = 0 <= columns - len(text) <= TOLERANCES.margin
        above = list(islice(repaint.ledger.upwards(copy.row), TOLERANCES.a_series))
        if text[-1] == "|" and not any("+-" in c.text for c in above):
            continue  # Markdown's source has no corners, and need not line up
        if (is_fitted or repaint.paint.cause) and any(width(c.text) == len(text) for c in above):
            wide = next(c for c in text if width(c) != 1)
            explanation = (
                f"The row is padded to {len(text)} characters, but takes {width(text)} cells, "
                f"because {quoted(f'{wide} (U+{ord(wide):04X})')} takes {width(wide)}."
            )
            return Shown([copy], repaint.paint.find(text[:4]), explanation, copy.height == 1)
    return None


def cut_sequence(repaint: Repaint) -> Shown | None:
    """The stream begins where the log did not see it start, and turns off a style that is not on."""
    paint = repaint.paint
    if repaint.before is None and paint.printed and (cut := _CUT.match(paint.data)):
        text = (
            f"{quoted(cut[1].decode())} is the tail of a control sequence, whose start was cut off."
        )
        return Shown(paint.printed[:1], paint.find(cut[1].decode()), text)
    return None


def lost_its_place(repaint: Repaint) -> Shown | None:
    slip = repaint.slip
    text = f"The cursor came to rest {slip.how}. What follows is drawn one row off." if slip else ""
    return slip and Shown([slip.line], slip.cause, text, is_doubtful=True)


def _overwritten(repaint: Repaint) -> Iterator[tuple[Copy, Copy, bytes]]:
    for old, new in repaint.in_place:
        if old.ended_by == "overwrite" and old.cause and old.text != new.text:
            yield old, new, _STYLE.sub(b"", repaint.paint.data_from(old.cause))
