"""Finds rows in which new text is mixed with old, or stands where it does not belong."""

import re
from itertools import islice, pairwise

from ...base.control_sequences import CSI
from ...projection.identity import words_of
from ...projection.ledger.alignment import SHORTEST_PART
from ...projection.ledger.records import Copy, Paint
from ...projection.sequences import plain_text
from ..rule import Context
from ..tolerances import TOLERANCES
from ..verdict import Severity
from .appearance import looks_transient
from .commands import Command, Commands
from .faults import GARBLED, Fault, Faults, still_standing
from .painter import Painter, Repaint

_STYLE = re.compile(rb"\x1b\[[0-9;:]*m")
_MOVE = re.compile(rf"{CSI}|[\r\n\b]".encode())
_WORDS_WITH_GAPS = re.compile(r"(?:[^\s\x1b]+\x1b\[(?:[12]?C|\d+G)){3,}[^\s\x1b]+")
_BARE_LINE_FEED = re.compile(rb"[^\r]\n(?:\x1b\[[0-9;:]*m)*([^\s\x1b]+)")
_SIDES = "│┃║|"


class Garbling:
    def __init__(self, context: Context) -> None:
        self._ledger, self._terminal = context.ledger, context.replay.terminal
        self._faults, self._commands = context.shared(Faults), context.shared(Commands)
        self._command: Command | None = None
        self._writes_single_cells = False
        self._untimed = context.untimed
        self._last_paint: Paint | None = None
        context.shared(Painter).on_repaint.append(self._judge)

    def _judge(self, repaint: Repaint) -> None:
        paint, before, self._last_paint = repaint.paint, self._last_paint, repaint.paint
        if self._commands.running is not self._command:
            self._command, self._writes_single_cells = self._commands.running, False
        if repaint.excuse:
            return
        by_row = {copy.row: copy for copy in paint.printed}
        for old in paint.removed:
            new = by_row.get(old.row)
            if new is None:
                continue
            if old.ended_by is None:
                self._judge_gluing(paint, old, new)
            elif self._is_glued_within(old, new, by_row):
                self._report_gluing(paint, old, new, "")
            elif old.ended_by == "overwrite":
                self._judge_overwriting(paint, old, new)
        new_lines = [copy for copy in paint.printed if copy not in paint.reprinted]
        if new_lines:
            self._judge_steps(paint, before, new_lines)
            for copy in new_lines:
                if copy.text[-1] in _SIDES:
                    self._judge_a_row_of_a_box(paint, copy)

    def _judge_overwriting(self, paint: Paint, old: Copy, new: Copy) -> None:
        assert old.cause
        if not new.text.startswith(old.cause.piece.rstrip(" ")):
            self._writes_single_cells = True  # so it means to keep the cells that it does not write
        if words_of(old.text) == words_of(new.text):
            return
        data = _STYLE.sub(b"", paint.data_from(old.cause))
        if not self._writes_single_cells:
            self._judge_a_tail(paint, old, new, data)
        for match in _WORDS_WITH_GAPS.finditer(data.decode(errors="replace")):
            words = re.split(r"\x1b\[\d*[CG]", match[0])[:50]
            shown = re.search("(.{1,2})".join(map(re.escape, words)), new.text)
            if shown and _shows_through(shown, old.text):
                text = (
                    "The gaps between words are made by moving the cursor, "
                    "so old letters show through in {lines}."
                )
                self._report(paint, "gaps", "error", [new], text, words[0])

    def _judge_a_tail(self, paint: Paint, old: Copy, new: Copy, data: bytes) -> None:
        pieces = (piece.decode(errors="replace") for piece in _MOVE.split(data))
        written = max(
            (piece for piece in pieces if new.text.startswith(piece)), key=len, default=""
        )
        end, tail = len(written), new.text[len(written) :]
        is_a_border = tail.strip() in _SIDES  # or a scrollbar, which a program leaves standing
        if len(words_of(written)) < 2 or tail != old.text[end:] or is_a_border:
            return
        if tail.strip()[:8] in plain_text(data).replace(written, "", 1):  # it was written too
            return
        within_a_word = " " not in old.text[end - 1 : end + 1]
        if within_a_word or end > 8:
            text = (
                f"{end} cells of new text were written over {len(old.text)} of old with no erase, "
                f'so "{tail[:30]}" is left after them.'
            )
            fault = self._report(
                paint, "tail", "error" if within_a_word else "warning", [new], text, written
            )
            fault.review = lambda copies: self._with_the_tail(copies, tail)

    def _with_the_tail(self, copies: list[Copy], tail: str) -> list[Copy] | None:
        """The row may have been redrawn since, and still end in the same rest."""
        now = copies[0] if copies[0].stands else self._ledger.copy_at(copies[0].row)
        return [now] if now and now.text.endswith(tail[-8:]) else None

    def _judge_gluing(self, paint: Paint, old: Copy, new: Copy) -> None:
        added = new.text[len(old.text) :]
        is_live = (old.redrawn or self._ledger.outlived(old)) and looks_transient(old.text)
        is_other_output = (
            added[:1].isalnum() and len(added.split()) > 1 and paint.cursor.row > new.row
        )
        if is_live and is_other_output and not (paint.keys or old.text.endswith(("…", "..."))):
            self._report_gluing(paint, old, new, added.split()[0])

    def _is_glued_within(self, old: Copy, new: Copy, by_row: dict[int, Copy]) -> bool:
        """Fast frames run together, so one paint may draw a bar, glue to it, and draw it again below."""
        below, words = by_row.get(new.row + new.height), words_of(old.text)
        if not (below and len(words) >= TOLERANCES.fewest_letters):
            return False
        longer = words_of(new.text)
        glued = longer.startswith(words) and len(longer) >= len(words) + SHORTEST_PART
        return glued and words_of(below.text) == words and looks_transient(below.text)

    def _report_gluing(self, paint: Paint, old: Copy, new: Copy, piece: str) -> None:
        text = "Other output was glued to the end of a live row, which is left behind in {lines}."
        self._report(paint, "glued", "error" if old.varying else "warning", [new], text, piece)

    def _judge_steps(self, paint: Paint, before: Paint | None, new_lines: list[Copy]) -> None:
        if not any(copy.text.startswith("  ") for copy in new_lines):
            return
        above = list(islice(self._ledger.upwards(new_lines[0].row), 2))[::-1]
        steps = [b for a, b in pairwise([*above, *new_lines]) if self._starts_at_the_end_of(a, b)]
        if not any(a.row + a.height == b.row for a, b in pairwise(steps)):
            return
        # Indented text looks the same. The line feed may have ended the paint before.
        data = (before.data[-16:] if before else b"") + paint.data
        words = tuple({word.decode(errors="replace") for word in _BARE_LINE_FEED.findall(data)})
        fresh = [c for c in steps if c.paint == paint.number and c.text.lstrip().startswith(words)]
        if fresh:
            text = "A line feed came with no carriage return, so {lines} began where the one above ended."
            self._report(paint, "staircase", "error", steps, text, fresh[0].text.split()[0])

    def _starts_at_the_end_of(self, above: Copy, copy: Copy) -> bool:
        indent = len(copy.text) - len(copy.text.lstrip(" "))
        end = self._terminal.text_width(above.text) % self._terminal.columns
        return indent == end > 1 and len(copy.key) >= TOLERANCES.fewest_letters

    def _judge_a_row_of_a_box(self, paint: Paint, copy: Copy) -> None:
        text, width = copy.text, self._terminal.text_width
        if text.lstrip()[0] not in _SIDES or width(text) == len(text):
            return
        # A file may hold a ragged table. A program that draws one repaints it, or fits it to the width.
        fitted = text[-1] != "|" and 0 <= self._terminal.columns - len(text) <= TOLERANCES.margin
        if not (fitted or paint.cause):
            return
        for other in islice(self._ledger.upwards(copy.row), 3):
            if width(other.text) == len(text):
                wide = next(c for c in text if width(c) != 1)
                explanation = (
                    f"The row is padded to {len(text)} characters, but takes {width(text)} cells, "
                    f'because "{wide} (U+{ord(wide):04X})" takes {width(wide)}.'
                )
                severity = "error" if copy.height > 1 else "warning"
                self._report(paint, "box-overflow", severity, [copy], explanation, text[:4])
                return

    def _report(
        self, paint: Paint, kind: str, severity: Severity, copies: list[Copy], text: str, piece: str
    ) -> Fault:
        if self._untimed:  # raw output does not say that a terminal got it as it is, at this size
            severity = "warning"
        fault = Fault(GARBLED, kind, severity, paint.find(piece), copies, text, paint.last_seq)
        fault.review = still_standing
        self._faults.add(fault)
        return fault


def _shows_through(shown: re.Match[str], old: str) -> bool:
    """A renderer also skips the cells that are right already, but it writes the spaces that it needs."""
    filled = sum(gap[0] != " " for gap in shown.groups())
    written = len(shown[0]) - sum(map(len, shown.groups()))
    is_prose = (
        len(words_of(shown[0])) > 0.7 * len(shown[0]) and " " in old[shown.start() : shown.end()]
    )
    return filled >= TOLERANCES.a_series and written >= 3 * len(shown.groups()) and is_prose
