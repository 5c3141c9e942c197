"""The rules on rows. The models find the faults; a rule makes findings of those that are its own."""

from collections.abc import Callable

from ...base.wording import counted
from ...projection.ledger.records import Copy
from ..evidence import Evidence
from ..inferred.rows import Rows
from ..models import faults
from ..models.faults import Fault, have_one_cause
from ..rule import Context, Rule
from ..verdict import Finding, Judgement

_OCCURRENCES_KEPT = 6


class _OnRows(Rule):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.rows = context.shared(Rows)
        self._read = 0
        self._series: _Series | None = None  # the last

    def judge(self, seen: Evidence) -> Judgement:
        confirmed = self.rows.faults.confirmed
        own = [fault for fault in confirmed[self._read :] if fault.rule == self.name]
        self._read = len(confirmed)
        changed: list[_Series] = []
        for fault in own:
            if self._series and have_one_cause(self._series.last, fault):
                self._series.add(fault)
                self.repeat(self._series.finding)
            else:
                finding = self.report(fault.kind, fault.cause, "", [], "warning", fault.shown_seq)
                self._series = _Series(fault, finding, self._identity_of)
            if self._series not in changed[-1:]:
                changed.append(self._series)
        for series in changed:
            self._describe(series)
        return self.judge_the_state(seen)._replace(skipped=self.rows.skipped)

    def judge_the_state(self, seen: Evidence) -> Judgement:
        if not seen.has_text:
            return Judgement.not_applicable("the terminal holds no text")
        if seen.state.view.buffer == "alternate":
            return Judgement.not_applicable("the alternate screen has no history")
        return Judgement.passed("none since the state before")

    def _identity_of(self, copy: Copy) -> str:
        """A marker line is the same line at any width, wherever the program has wrapped it."""
        return " ".join(self.rows.markers.find(copy.text)) or copy.identity

    def _describe(self, series: "_Series") -> None:
        first, found, markers = series.first, series.finding, self.rows.markers
        found.explanation = first.told
        if len(found.lines) > len(first.copies):
            found.explanation += (
                f" With its repeats that makes {counted(len(found.lines), 'line')}."
            )
        found.markers += markers.find_all(series.take_new_lines())
        if found.markers and not markers.given:
            found.markers_guessed = True
        found.party = first.party or found.party
        if first.resize:
            found.resize_seq = first.resize.event.seq


class _Series:
    """The faults that have one cause, and the one finding that stands for them."""

    def __init__(self, first: Fault, finding: Finding, identity_of: Callable[[Copy], str]) -> None:
        self.first = self.last = first
        self.finding, self._identity_of = finding, identity_of
        self._known: set[str] = set()
        self._taken = 0
        self.add(first)

    def add(self, fault: Fault) -> None:
        found, self.last = self.finding, fault
        if len(found.occurrences) < _OCCURRENCES_KEPT:
            found.occurrences.append(fault.occurrence())
        identities = [self._identity_of(copy) for copy in fault.copies]
        for copy, identity in zip(fault.copies, identities, strict=True):
            if identity not in self._known:
                found.lines.append(copy.text)
        self._known.update(identities)
        if fault.severity == "error":
            found.severity = "error"

    def take_new_lines(self) -> list[str]:
        taken, self._taken = self._taken, len(self.finding.lines)
        return self.finding.lines[taken:]


class RowsLost(_OnRows):
    """Finished lines went missing, and were not printed again.

    A dialog or a status line is meant to go, so a loss needs a mechanism that the bytes prove:

    - a scroll saved nothing to history (`CSI S`, `CSI M` at the top, or a line feed in a region);
    - the screen was cleared, and the program drew its live region again but not what stood above;
    - an erase took lines that were there before the command, or that a program which redraws its whole
      live region had been leaving alone;
    - a resize made the last paint take fewer rows, and the erase still counted the old ones;
    - a status line went up too far, and was drawn again over the finished line above it.

    With `--marker`, any marker line that goes is lost, and a gap in their numbers is a warning.
    """

    name = faults.LOST
    advice = (
        "Erase only the rows that the last paint takes at the present width, and make room with line "
        "feeds, which save rows to history."
    )


class HistoryWiped(_OnRows):
    """The program erased history, unasked, and did not print it again.

    `CSI 3 J` and `ESC c` take all that the user could scroll back to, the shell's earlier output too.
    A command that does nothing else is a `clear`. A program that starts this way gets a warning. One that
    starts afresh for what the user has just entered may have been told to, and is not judged.
    """

    name = faults.WIPED
    advice = "Do not send CSI 3 J or ESC c unless the user asks. Repaint only the live region."


class RowsDuplicated(_OnRows):
    """A repaint printed finished lines again, and left their old copy behind.

    Output that really repeats is no fault, so this needs a mechanism: the old copy is in history, where
    no erase can reach; a resize or a wide character made the last paint take more rows than were erased;
    or all that the terminal held came again by itself, with the command that printed it.
    With `--marker`, any second copy is an error.
    """

    name = faults.DUPLICATED
    advice = (
        "Print a finished line once, and leave it to the terminal. Keep the live region shorter than "
        "the screen, and count its rows at the present width."
    )

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._blamed: dict[str, None] = {}  # the markers of the findings, while they stand twice

    def judge_the_state(self, seen: Evidence) -> Judgement:
        tally = self.rows.tally
        if any(tally.copies[marker] > 1 for marker in self._blamed):
            return Judgement.failed(
                f"{tally.doubled} of {len(tally.copies)} marker lines stand more than once"
            )
        if tally.copies and not tally.doubled:
            return Judgement.passed(
                f"each of {counted(len(tally.copies), 'marker line')} stands once"
            )
        return super().judge_the_state(seen)

    def _describe(self, series: _Series) -> None:
        known = len(series.finding.markers)
        super()._describe(series)
        self._blamed |= dict.fromkeys(series.finding.markers[known:])


class RowsLeftBehind(_OnRows):
    """A stale spinner, bar, box, prompt or footer stays in the transcript.

    The erase stopped short of the top of the live region, and the region was drawn again below. It is an
    error if the line wrapped, if a resize made the region taller, or if the program redraws its whole
    live region each time. Otherwise it is a warning.

    It is also an error if a footer scrolled up with the text, or if a frame was drawn while the alternate
    screen was off for a moment.
    """

    name = faults.LEFT_BEHIND
    advice = (
        "Count the live region's rows as the terminal shows them, with wrapped lines and wide "
        "characters, and again after a resize. Or cut its lines to the width."
    )


class RowsGarbled(_OnRows):
    """New text is mixed with old, or stands where it does not belong.

    - A shorter line was written over a longer one with no erase, or old letters show between words.
    - Other output was glued to the end of a progress bar.
    - Lines step to the right like a staircase, since line feeds came with no carriage return.
    - A row of a box that is repainted, or is as wide as the terminal, was padded by its characters and not
      by its cells.
    - A box's border is pushed aside on a row with wide text, in the lab or while the cursor is hidden.
    - A redraw corrects cells.
    - With the reference `document`: the model's words are cut, glued or no longer indented.
    - The stream begins with the tail of a style sequence, which shows as text.
    - The cursor came to rest one row off, so a renderer that writes only changes has lost its place.
    """

    name = faults.GARBLED
    advice = (
        "End each redrawn row with CSI K, and each line with CR LF in raw mode. Measure text in cells, "
        "and send all output through the code that draws the live region."
    )


class RowsOutOfOrder(_OnRows):
    """A marker line stands below one with a higher number (a warning).

    It is judged for the lines that `--marker` names. A list that counts down is no fault. With the
    reference `document` it is judged for the model's words too, and there it is an error.
    """

    name = faults.OUT_OF_ORDER
    advice = "Pass each chunk of output on in the order in which it was read, through one queue."

    def judge_the_state(self, seen: Evidence) -> Judgement:
        rows = self.rows
        if rows.markers.given and len(rows.tally.copies) > 1 and seen.state.view.buffer == "normal":
            return Judgement.passed("no more marker lines are out of order")
        return Judgement.not_applicable("it needs lines that --marker names, on the normal screen")
