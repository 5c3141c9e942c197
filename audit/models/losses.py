"""Finds finished lines that were removed and have no successor.

A dialog or a status line is removed too, so a loss needs a mechanism: a scroll that saves nothing, a
wipe of history, or an erase that began above the live region and then drew that region again.
"""

from itertools import groupby, islice, takewhile

from ...base.wording import counted
from ...projection.identity import without_layout
from ...projection.ledger.records import Copy, Paint, Reflow
from ...projection.replay import Cause
from ...projection.sequences import spell
from ...store.events import Resize
from ..rule import Context
from ..tolerances import TOLERANCES
from ..verdict import Severity
from .appearance import looks_transient
from .commands import SIGNS_OF_PROMPTS, Commands
from .excuses import GUESSED, NEW_SCREEN, PAST_THE_LIMIT, UNTIMED, Excuses
from .faults import LOST, LOST_ITS_PLACE, WIPED, Fault, Faults
from .markers import Markers
from .painter import Painter, Repaint, size_of

_SEARCHED_FOR_A_COPY = 500  # lines
_NOT_AGAIN = "which the program did not print again."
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


class Losses:
    def __init__(self, context: Context) -> None:
        self._ledger, self._replay = context.ledger, context.replay
        self._commands, self._excuses = context.shared(Commands), context.shared(Excuses)
        self._faults, self._markers = context.shared(Faults), context.shared(Markers)
        self._keys_recorded = context.keys_recorded
        self._untimed = context.untimed
        if self._markers.given:  # a line that differs only in its number is then another line
            context.ledger.thorough = True
        self._newest: Copy | None = None  # the last line that pushed the live region down
        self._newest_since = 0
        self._page = 0  # the last paint that cleared the screen, and stayed within it
        context.shared(Painter).on_repaint.append(self._judge)
        context.ledger.on_reflow.append(self._judge_reflow)

    def _judge(self, repaint: Repaint) -> None:
        paint = repaint.paint
        if self._faults.waiting:
            self._strike_off(paint)
        missing = self._missing(repaint)
        excuse = PAST_THE_LIMIT if paint.overflowed else repaint.excuse
        if missing and excuse and not (excuse in GUESSED and self._named_by_the_user(missing)):
            self._excuses.note_skipped(excuse)
        elif missing:
            self._weigh(repaint, missing)
        if paint.cleared and self._ledger.screen_top <= paint.screen_top:
            self._page = paint.number
        if repaint.restored:
            first = paint.printed[0]
            if paint.successors[repaint.restored[0]].row > first.row:
                self._newest, self._newest_since = first, paint.began

    def _missing(self, repaint: Repaint) -> list[Copy]:
        if not self._markers.given:
            return [c for c in repaint.erased if self._is_gone(c, repaint) and _would_be_missed(c)]
        texts = [copy.text for copy in repaint.paint.printed]
        printed, rewrapped = set(self._markers.find_all(texts)), without_layout("".join(texts))
        missing: list[Copy] = []
        for copy in repaint.erased:
            markers = self._markers.find(copy.text)
            if not markers:
                is_gone = self._is_gone(copy, repaint) and _would_be_missed(copy)
            else:  # a narrow program may have cut the marker in two
                in_pieces = without_layout(markers[0]) in rewrapped
                is_gone = markers[0] not in printed and not in_pieces
            if is_gone:
                missing.append(copy)
        return missing

    def _named_by_the_user(self, copies: list[Copy]) -> list[Copy]:
        return [c for c in copies if self._markers.find(c.text)] if self._markers.given else []

    def _is_gone(self, copy: Copy, repaint: Repaint) -> bool:
        """A line from before the command is not the command's to edit, however much of it is left."""
        successor = repaint.paint.successors.get(copy)
        if successor and copy.ended_by == "overwrite" and self._commands.is_foreign(copy):
            return not successor.key.startswith(copy.key) and successor.key not in copy.key
        return successor is None

    def _weigh(self, repaint: Repaint, missing: list[Copy]) -> None:
        paint = repaint.paint
        if marked := self._named_by_the_user(missing):
            self._report(repaint, self._without_a_copy_left(marked), "error")
            return
        if self._untimed and not (paint.wiped or self._scrolled_off_the_top(missing[0], paint)):
            self._excuses.note_skipped(UNTIMED)
            return
        if scrolled := [c for c in missing if self._scrolled_off(c, paint)]:
            self._report(repaint, scrolled, "error")
            return
        above = set(takewhile(lambda copy: self._is_gone(copy, repaint), repaint.erased))
        head = [copy for copy in missing if copy in above]
        if paint.wiped:
            self._weigh_a_wipe(repaint, head)
        elif paint.cleared:
            self._weigh_a_clear(repaint, head)
        else:
            self._weigh_an_erase(repaint, head)

    def _without_a_copy_left(self, marked: list[Copy]) -> list[Copy]:
        """A repaint may take away a line that an earlier one had doubled."""
        nearby = islice(self._ledger.upwards(), _SEARCHED_FOR_A_COPY)
        standing = set(self._markers.find_all(copy.text for copy in nearby))
        return [copy for copy in marked if self._markers.find(copy.text)[0] not in standing]

    def _scrolled_off(self, copy: Copy, paint: Paint) -> bool:
        at_the_top = copy.ended_by == "delete" and paint.removed[0].row <= paint.screen_top
        return (copy.ended_by == "scroll" or at_the_top) and not copy.redrawn

    def _scrolled_off_the_top(self, copy: Copy, paint: Paint) -> bool:
        return self._scrolled_off(copy, paint) and copy.row <= paint.screen_top

    def _weigh_a_wipe(self, repaint: Repaint, head: list[Copy]) -> None:
        command = self._commands.running
        if not repaint.restored:
            head = [copy for copy in head if copy.ended_by == "wipe"]
        is_its_first_act = command and command.by_a_shell and not command.printed_before
        if not is_its_first_act and (
            len(repaint.restored) > 1 or (command and command.printed_before)
        ):
            self._report(repaint, head, "error")
        elif command:
            # The first thing that an entered command did. If it does no more, it was a `clear`.
            for fault in self._report(repaint, head, "warning"):
                fault.review = lambda lost: (lost or None) if command.lines_printed else None
        else:
            unasked = self._keys_recorded and not repaint.paint.keys
            self._report(repaint, head, "error" if unasked else "warning")

    def _weigh_a_clear(self, repaint: Repaint, head: list[Copy]) -> None:
        own = [copy for copy in repaint.restored if not self._commands.is_foreign(copy)]
        # What the last repaint drew is live, or a page that the next one replaces.
        outlived = self._ledger.outlived
        lost = [c for c in head if outlived(c) or not (c.redrawn or c.paint == self._page)]
        lost = [copy for copy in lost if not looks_transient(copy.text)]
        if own and (len(own) > 1 or len(lost) >= TOLERANCES.a_series):
            self._report(repaint, lost, "warning" if repaint.answers_a_control_key else "error")
        elif lost:
            self._excuses.note_skipped(NEW_SCREEN)

    def _weigh_an_erase(self, repaint: Repaint, head: list[Copy]) -> None:
        paint, commands, outlived = repaint.paint, self._commands, self._ledger.outlived
        its_own_line = commands.running.line if commands.running else None
        first_paint = paint.from_top and not repaint.restored
        foreign = [copy for copy in head if commands.is_foreign(copy)]
        finished = [
            c for c in head if (outlived(c) or not c.redrawn) and not looks_transient(c.text)
        ]
        left_alone = [
            copy for copy in finished if outlived(copy) and copy.row != paint.cursor_before.row
        ]
        replaced = bool(paint.printed) and paint.printed[0] not in paint.reprinted
        if foreign and first_paint:
            self._excuses.note_skipped(NEW_SCREEN)
        elif foreign and (repaint.restored or foreign != [its_own_line]):
            self._report(repaint, [c for c in head if c in foreign or c in left_alone], "error")
        elif repaint.restored and self._rows_shrank(repaint):
            self._report(repaint, finished, "error")
        elif left_alone and self._has_lost_its_place():
            self._report(repaint, left_alone, "error")
        elif left_alone and repaint.restored and repaint.redraws_all:
            doubtful = replaced or repaint.answers_a_control_key
            self._report(repaint, left_alone, "warning" if doubtful else "error")
        elif repaint.answers_a_control_key:
            return
        elif (
            left_alone
            and not replaced
            and (repaint.redrew_unchanged_lines or self._only_moved_up(repaint))
        ):
            self._report(repaint, left_alone, "warning")
        elif self._took_the_newest_line(repaint, head, finished):
            self._report(repaint, head, "warning")
        elif paint.from_top and len(finished) > 1:
            self._weigh_a_clear(repaint, finished)
        elif self._prompt_took_their_place(repaint, finished):
            self._report(repaint, finished, "warning")

    def _only_moved_up(self, repaint: Repaint) -> bool:
        """A shell answers a resize by drawing its prompt again, and has nothing to take away."""
        return repaint.first_after_the_resize and len(repaint.paint.printed) == len(
            repaint.restored
        )

    def _took_the_newest_line(
        self, repaint: Repaint, head: list[Copy], finished: list[Copy]
    ) -> bool:
        """The last paint put a line above the live region, and this one only moved that up again."""
        paint = repaint.paint
        if not (len(head) == 1 and repaint.restored and repaint.redraws_all):
            return False
        if paint.keys or looks_transient(head[0].text):
            return False
        above = next(self._ledger.upwards(paint.top), None)
        others_stayed = above is not None and not above.appended and not above.redrawn
        only_flashed = (
            head[0] is self._newest and paint.began - self._newest_since < TOLERANCES.grace
        )
        return (others_stayed and bool(finished)) or (
            only_flashed and len(paint.reprinted) == len(paint.printed)
        )

    def _rows_shrank(self, repaint: Repaint) -> bool:
        """A program that counts the rows that it printed then erases too many."""
        destroyed = repaint.resize is not None and bool(repaint.resize.cut_off)
        return destroyed or any(copy.grown < 0 for copy in repaint.restored)

    def _has_lost_its_place(self) -> bool:
        return any(fault.kind == LOST_ITS_PLACE for fault in self._faults.waiting)

    def _prompt_took_their_place(self, repaint: Repaint, lost: list[Copy]) -> bool:
        """Plain output was erased with no key pressed, and only a prompt was printed there."""
        printed = repaint.paint.printed
        is_a_prompt = len(printed) == 1 and printed[0].text[-1] in SIGNS_OF_PROMPTS
        return is_a_prompt and not repaint.paint.keys and all(copy.appended for copy in lost)

    def _report(self, repaint: Repaint, lost: list[Copy], severity: Severity) -> list[Fault]:
        """One fault for each way that the lines went, blamed on the sequence that took the first."""
        paint = repaint.paint
        if paint.cleared:  # it may have taken two copies of a line, and printed one
            printed = "".join(copy.key for copy in paint.printed)
            lost = [copy for copy in lost if copy.key not in printed]
        stale = {copy for fault in self._faults.recent() for copy in fault.copies}
        lost = [copy for copy in lost if copy not in stale]
        resize = repaint.resize or (repaint.last_resize if self._rows_shrank(repaint) else None)
        faults: list[Fault] = []
        for how, group in groupby(
            lost, lambda copy: "wipe" if paint.wiped else copy.ended_by or ""
        ):
            copies = list(group)
            cause = paint.wiped or min(copy.cause for copy in copies if copy.cause)
            explanation = self._explain(repaint, how, cause, copies, resize)
            if severity == "warning":
                explanation += " The program may have meant to remove them."
            rule = WIPED if paint.wiped else LOST
            fault = Fault(
                rule,
                how,
                severity,
                cause,
                copies,
                explanation,
                paint.last_seq,
                resize,
                review=_any_left,
            )
            self._faults.add(fault)
            faults.append(fault)
        return faults

    def _explain(
        self, repaint: Repaint, how: str, cause: Cause, lost: list[Copy], resize: Reflow | None
    ) -> str:
        when = f" after the resize to {size_of(resize.event)}" if resize else ""
        text = f"{spell(cause.piece)}{when} {_WHAT[how]}, {_NOT_AGAIN}"
        if how in ("erase", "overwrite") and repaint.went_up > 0:
            room = max(repaint.paint.cursor_before.row - lost[-1].row - lost[-1].height, 0)
            text += (
                f" The last paint took {counted(room + 1, 'row')} down to the cursor; "
                f"this erase went up {repaint.went_up}, and needed to go up {room}."
            )
        return text

    def _judge_reflow(self, reflow: Reflow) -> None:
        """Making a terminal shorter destroys the rows below its cursor."""
        event = reflow.event
        if not isinstance(event.payload, Resize) or self._replay.terminal.alternate:
            return
        if marked := [copy for copy in reflow.cut_off if self._markers.find(copy.text)]:
            cause = Cause(event.seq, 0, "", event.micros)
            text = f"The resize to {size_of(event)} destroyed {{lines}}, {_NOT_AGAIN}"
            self._faults.add(
                Fault(
                    LOST,
                    "resize",
                    "error",
                    cause,
                    marked,
                    text,
                    event.seq,
                    reflow,
                    review=_any_left,
                )
            )

    def _strike_off(self, paint: Paint) -> None:
        """What is printed again in time was never lost. A border is the same only on its own row."""
        new = [copy for copy in paint.printed if copy not in paint.reprinted]
        text, places = "".join(copy.key for copy in new), {(c.identity, c.row) for c in new}
        for fault in self._faults.waiting[-50:] if new else ():
            if fault.rule in (LOST, WIPED):
                fault.copies = [
                    copy
                    for copy in fault.copies
                    if not (copy.key in text if copy.key else (copy.identity, copy.row) in places)
                ]


def _any_left(lost: list[Copy]) -> list[Copy] | None:
    return lost or None


def _would_be_missed(copy: Copy) -> bool:
    return len(copy.key) >= TOLERANCES.fewest_letters
