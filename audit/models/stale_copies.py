"""Finds lines that a paint left standing, although it printed their successors below.

Output that really repeats looks the same in the end. So a copy counts only if the paint began by
printing again what stands just above it, and something explains why its erase fell short.
"""

from collections.abc import Container
from dataclasses import replace
from itertools import islice, takewhile

from ...base.keys import TEXT
from ...base.wording import counted
from ...projection.identity import has_a_spinner, key_of, numbers_in, words_of
from ...projection.ledger.alignment import align
from ...projection.ledger.records import Copy, Paint
from ...projection.sequences import spell
from ..rule import Context
from ..tolerances import TOLERANCES
from ..verdict import Severity
from .appearance import is_an_open_box, looks_transient, offers_choices
from .commands import Commands
from .copies import nearest_copies, new_copies_of
from .faults import DUPLICATED, LEFT_BEHIND, LOST, Fault, Faults, still_standing
from .markers import Markers
from .painter import Painter, Repaint, size_of

_LOOK_PAST = 20  # lines above a repaint that it did not print again, such as an old footer


class StaleCopies:
    def __init__(self, context: Context) -> None:
        self._ledger, self._terminal = context.ledger, context.replay.terminal
        self._faults, self._markers = context.shared(Faults), context.shared(Markers)
        self._commands = context.shared(Commands)
        self._untimed = context.untimed
        self._series = False  # each paint so far has printed these lines once more
        self._cursor_was_hidden = False
        self._known_stale: set[Copy] = set()
        context.shared(Painter).on_repaint.append(self._judge)

    def _judge(self, repaint: Repaint) -> None:
        paint = repaint.paint
        if not paint.printed or repaint.excuse:
            return
        if twins := self._twins(paint):
            self._report_a_twin(repaint, twins)
        elif repaint.erased or repaint.resize:
            if stale := self._find(repaint) or self._find_past_earlier_faults(repaint):
                self._weigh(repaint, stale)
            else:
                self._series = False
                self._judge_what_has_no_successor(repaint)
        elif len(paint.printed) > TOLERANCES.a_series and not paint.keys:
            self._judge_a_replay(repaint)
        self._cursor_was_hidden = not self._terminal.cursor_visible

    def _twins(self, paint: Paint) -> list[Copy]:
        """A paint of nothing but a status line, next to the one that it was to replace."""
        new = paint.printed[0]
        if len(paint.printed) > 1 or new in paint.reprinted or paint.keys.endswith(b"\r"):
            return []
        beside = filter(None, map(self._ledger.copy_at, (new.row - 1, new.row + new.height)))
        return [
            old
            for old in beside
            if old.redrawn
            and (_is_typed_on(old, new, paint) or _is_the_next_frame(old, new, paint))
        ][:1]

    def _report_a_twin(self, repaint: Repaint, twins: list[Copy]) -> None:
        if not has_a_spinner(twins[0].text):
            self._report(repaint, twins, "beside", "warning")
            return
        fault = self._report(repaint, twins, "beside")
        # A later paint may erase both, and so hide it. What follows is one row off all the same.
        fault.slip = replace(fault, severity="warning")

    def _find_past_earlier_faults(self, repaint: Repaint) -> list[Copy]:
        """The program does not know of the stale copies that it has left. So after a resize, the
        lines that it takes to be just above the screen may stand above all of those."""
        if not (repaint.resize and self._known_stale):
            return []
        return self._find(repaint, passing_over=self._known_stale)

    def _find(self, repaint: Repaint, passing_over: Container[Copy] = ()) -> list[Copy]:
        """The lines just above a paint that it printed again."""
        paint = repaint.paint
        cut = [copy for copy in paint.remnants if self._is_printed_again(copy, paint)]
        new = list(takewhile(lambda copy: copy not in paint.reprinted, paint.printed))
        if repaint.from_the_top_or_for_a_resize:
            new = [copy for copy in paint.printed if copy not in paint.reprinted]
        if not (new or cut):
            return self._heads_of_rewrapped_lines(repaint)
        patient = repaint.from_the_top_or_for_a_resize
        if not (patient or self._may_be_stale(paint, new)):
            return []
        upwards = (c for c in self._ledger.upwards(paint.printed[0].row) if c not in passing_over)
        above = list(islice(upwards, 2 * len(new) + _LOOK_PAST))
        successors = align(above[::-1], new, edits=False).successors
        matched = {*cut, *successors}
        matched.update(self._heads_of_rewrapped_lines(repaint))
        for old in above[: len(new) + 2]:
            if any(_is_the_same_status(old, other) for other in new[:_LOOK_PAST]):
                matched.add(old)
        # Of the stretches that end at the paint, take the one with most letters matched rather than not.
        score = best = reach = 0
        for distance, copy in enumerate(above, start=1):
            score += len(copy.identity) if copy in matched else -len(copy.identity)
            if score > best:
                best, reach = score, distance
            elif not patient and self._is_finished(copy):
                break
        return _once_each([copy for copy in above[:reach] if copy in matched], successors)

    def _is_finished(self, copy: Copy) -> bool:
        return not copy.redrawn and self._ledger.outlived(copy) > 0

    def _may_be_stale(self, paint: Paint, new: list[Copy]) -> bool:
        """Most paints stand below a finished line that is none of theirs. That is quick to see."""
        nearest = next(self._ledger.upwards(paint.printed[0].row), None)
        if nearest is None or not self._is_finished(nearest):
            return nearest is not None
        words = words_of(nearest.text)
        return words in "".join(words_of(copy.text) for copy in new)

    def _is_printed_again(self, remnant: Copy, paint: Paint) -> bool:
        start = words_of(remnant.text)[:20] or remnant.text[:1]
        return any((words_of(new.text) or new.text).startswith(start) for new in paint.printed[:50])

    def _heads_of_rewrapped_lines(self, repaint: Repaint) -> list[Copy]:
        """A paragraph's first row is left, and the paint prints it joined to the erased rest."""
        first = repaint.paint.printed[0]
        above = next(self._ledger.upwards(first.row), None)
        erased = "".join(copy.key for copy in repaint.erased[:5])
        if above and len(above.key) > 7 and above.key in first.key and above.key not in erased:
            return [above]
        return []

    def _weigh(self, repaint: Repaint, stale: list[Copy]) -> None:
        paint, outlived = repaint.paint, self._ledger.outlived
        restored = bool(repaint.restored)
        several = len({copy.key for copy in stale if copy.key}) > 1
        in_the_region = [copy for copy in stale if not outlived(copy)]
        live = [copy for copy in in_the_region if copy.redrawn]
        wrapped = any(copy.height > 1 for copy in (*in_the_region, *repaint.erased))
        answers_the_resize = repaint.resize and repaint.first_after_the_resize
        by_the_resize = answers_the_resize and (several or (in_the_region and repaint.went_up > 0))
        if not repaint.erased:
            self._weigh_with_no_erase(repaint, stale, live)
        elif paint.from_top:
            if (
                len(repaint.restored) > 1
                or (several and (restored or repaint.resize))
                or (restored and paint.stopped_by)
            ):
                self._report(repaint, stale, "out-of-reach")
        elif (
            by_the_resize
            or any(copy.cut for copy in stale)
            or (in_the_region and restored and wrapped)
        ):
            self._report(repaint, stale, "short-erase")
        elif repaint.may_follow_an_enter_at(stale[-1]):
            return
        elif live:
            self._report(
                repaint,
                live,
                "short-erase",
                "error" if repaint.redraws_all else "warning",
            )
            self._note_interleaved_output(repaint)
        elif in_the_region and restored:
            self._weigh_lines_printed_once(repaint, in_the_region)

    def _weigh_with_no_erase(self, repaint: Repaint, stale: list[Copy], live: list[Copy]) -> None:
        """Plain output goes on through a resize too, and its lines may differ only in a number."""
        printed = "".join(copy.key for copy in repaint.paint.printed)
        same = {copy.key for copy in stale if copy.key in printed}
        if any(copy.key for copy in live):  # a border may be the foot of a finished box
            self._report(repaint, stale, "no-erase")
        elif len(same) > 1 and repaint.first_after_the_resize and not repaint.paint.removed:
            # With no keys recorded, the user may have entered the same command again.
            self._report(
                repaint, stale, "no-erase", "error" if repaint.keys_recorded else "warning"
            )

    def _weigh_lines_printed_once(self, repaint: Repaint, stale: list[Copy]) -> None:
        texts = [copy.text for copy in stale]
        only_those = len(repaint.paint.printed) - len(repaint.paint.reprinted) == len(stale)
        if any(map(looks_transient, texts)) or is_an_open_box(texts):
            self._report(
                repaint, stale, "short-erase", "error" if repaint.redraws_all else "warning"
            )
        elif self._series or (only_those and all(copy.appended for copy in stale)):
            # They came with the first paint. If they come with the next one too, that settles it.
            severity = "error" if self._series else "warning"
            self._report(repaint, stale, "short-erase", severity).rule = LEFT_BEHIND
            self._series = True

    def _note_interleaved_output(self, repaint: Repaint) -> None:
        """Output that was printed below the live region pushed the erase down, and was erased by it."""
        paint = repaint.paint
        lost = [c for c in repaint.erased if c.appended and c not in paint.successors]
        if lost and lost[0].cause:
            text = (
                f"{spell(lost[0].cause.piece)} erased {{lines}} of other output, which was printed "
                "below the live region and so moved the cursor."
            )
            self._faults.add(
                Fault(LOST, "erase", "error", lost[0].cause, lost, text, paint.last_seq)
            )

    def _judge_what_has_no_successor(self, repaint: Repaint) -> None:
        """The top of the last paint is left, and it is plainly not meant to stay."""
        if not repaint.erased:
            return
        paint, born = repaint.paint, repaint.erased[0].paint
        above = islice(self._ledger.upwards(min(paint.top, paint.printed[0].row)), _LOOK_PAST)
        left = list(takewhile(lambda copy: copy.paint == born, above))[::-1]
        texts = [copy.text for copy in left]
        new = [copy.text for copy in paint.printed]
        if not left:
            return
        if is_an_open_box(texts) and is_an_open_box(new[:1]):
            self._report(repaint, left, "short-erase")
        elif (
            repaint.redraws_all
            and looks_transient(texts[-1])
            and left[-1].varying
            and (
                any(copy.key for copy in repaint.erased)  # not only a shell's mark for an open line
            )
        ):
            self._report(repaint, left[-1:], "short-erase", "warning")
        elif (
            b"\r" in paint.keys
            and self._cursor_was_hidden
            and not repaint.restored
            and any(map(offers_choices, texts))
        ):
            self._report(repaint, left, "short-erase", "warning").rule = LEFT_BEHIND

    def _judge_a_replay(self, repaint: Repaint) -> None:
        """All that the terminal holds is printed once more, as when a host reconnects."""
        paint = repaint.paint
        above = list(islice(self._ledger.upwards(paint.printed[0].row), len(paint.printed) + 1))[
            ::-1
        ]
        if not TOLERANCES.a_series <= len({copy.key for copy in above}) or len(above) > len(
            paint.printed
        ):
            return
        # A program may print the same twice. It does not print the command that started it.
        if not any(map(self._commands.is_foreign, above)):
            return
        if all(key_of(old.text) == new.key for old, new in zip(above, paint.printed, strict=False)):
            text = "{lines}, all that the terminal held, came again with no erase and no key."
            fault = Fault(
                DUPLICATED, "replayed", "error", paint.find(""), above, text, paint.last_seq
            )
            fault.party, fault.review = "unknown", still_standing
            fault.again = paint.printed[: len(above)]
            self._faults.add(fault)

    def _report(
        self, repaint: Repaint, stale: list[Copy], kind: str, severity: Severity = "error"
    ) -> Fault:
        paint = repaint.paint
        cause = paint.cause or paint.find("")
        if any(self._markers.could_learn_from(copy.text) for copy in stale):
            self._markers.learn(copy.text for copy in stale)
        marked = [copy for copy in stale if self._markers.find(copy.text)]
        if marked:
            marked = self._all_doubled_markers(repaint) or marked
        texts = [copy.text for copy in stale]
        live = all(
            c.redrawn or not c.key or looks_transient(c.text) for c in stale
        ) or is_an_open_box(texts)
        rule = LEFT_BEHIND if live and not marked else DUPLICATED
        reflowed = any(copy.grown for copy in (*stale, *repaint.erased))
        resize = repaint.resize or (repaint.last_resize if reflowed else None)
        when = f" after the resize to {size_of(resize.event)}" if resize else ""
        start = f" that starts with {spell(cause.piece)}" if cause.piece else ""
        what = "printed {lines} again" if rule == DUPLICATED else "left {lines} of the paint before"
        text = f"The repaint{start}{when} {what}. {self._mechanism(repaint, stale, kind, bool(resize))}"
        if self._untimed:  # then one paint cannot be told from the next for certain
            severity = "warning"
        fault = Fault(rule, kind, severity, cause, marked or stale, text, paint.last_seq, resize)
        fault.review = still_standing
        if marked or kind == "out-of-reach":
            top = min(copy.row for copy in marked or stale)
            above = self._ledger.upwards(paint.printed[0].row)
            fault.stale, fault.again = nearest_copies(above, paint.printed, top)
        if not fault.stale:
            fault.again = new_copies_of(fault.copies, paint)
        self._known_stale.update(fault.stale or fault.copies)
        self._faults.add(fault)
        return fault

    def _all_doubled_markers(self, repaint: Repaint) -> list[Copy]:
        """The nearest old copy of each marker line that a paint added, in the paint's order."""
        find_all, printed = self._markers.find_all, repaint.paint.printed
        replaced = set(find_all(copy.text for copy in repaint.erased))
        added = [marker for marker in find_all(c.text for c in printed) if marker not in replaced]
        nearest: dict[str, Copy] = {}
        lines_to_read, missing = _LOOK_PAST * len(added), set(added)
        for copy in self._ledger.upwards(printed[0].row):
            if not (lines_to_read and missing):
                break
            if copy not in self._known_stale:
                lines_to_read -= 1
            for marker in missing.intersection(self._markers.find(copy.text)):
                nearest[marker] = copy
                missing.remove(marker)
        return list(dict.fromkeys(nearest[marker] for marker in added if marker in nearest))

    def _mechanism(self, repaint: Repaint, stale: list[Copy], kind: str, resized: bool) -> str:
        paint = repaint.paint
        if kind == "beside":
            side = "below" if stale[0].row < paint.printed[0].row else "above"
            return f"It drew the line 1 row {side} its place."
        if kind == "no-erase":
            return "It erased nothing first."
        if kind == "out-of-reach":
            rows = counted(paint.screen_top - stale[0].row, "row")
            return f"The old copy begins {rows} above the screen, where no erase can reach."
        needed = paint.cursor_before.row - stale[0].row
        when = " after the resize" if resized else ""
        text = (
            f"The last paint took {counted(needed + 1, 'row')} down to the cursor{when}; "
            f"this erase went up {repaint.went_up}, and needed to go up {needed}."
        )
        for copy in (*stale, *repaint.erased, paint.printed[0]):  # a stale copy may have been cut
            wide = next((c for c in copy.text if self._terminal.text_width(c) == 2), None)
            if wide and copy.height > 1 and len(copy.text) <= self._terminal.columns:
                row = " ".join(copy.text.split())[:40]
                return f'{text} The row "{row}" wraps, because "{wide} (U+{ord(wide):04X})" takes two cells.'
        return text


def _is_typed_on(old: Copy, new: Copy, paint: Paint) -> bool:
    only_text = bool(paint.keys) and not paint.keys.strip(TEXT)
    return only_text and new.height == old.height and new.text[: -len(paint.keys)] == old.text


def _is_the_next_frame(old: Copy, new: Copy, paint: Paint) -> bool:
    is_a_status = has_a_spinner(old.text) or (paint.climbs > 0 and looks_transient(old.text))
    return is_a_status and _is_the_same_status(old, new)


def _is_the_same_status(old: Copy, new: Copy) -> bool:
    """The same words, and the same numbers but for those that have been counting."""
    if not old.key or words_of(old.text) != words_of(new.text):
        return False
    pairs = enumerate(zip(numbers_in(old.text), numbers_in(new.text), strict=False))
    counting = old.varying if old.redrawn or not looks_transient(old.text) else None
    return all(
        one == other or counting is None or place in counting for place, (one, other) in pairs
    )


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
