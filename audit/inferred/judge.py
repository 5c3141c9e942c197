"""Puts each repaint to the table, applies the reasons not to judge, and hands on the faults."""

from collections.abc import Iterable

from ...projection.ledger.records import Copy, Reflow
from ...projection.replay import Cause
from ...store.events import Resize
from ..models.excuses import GUESSED, NEW_SCREEN, PAST_THE_LIMIT, UNTIMED, Excuses
from ..models.faults import (
    DUPLICATED,
    GARBLED,
    LEFT_BEHIND,
    LOST,
    WIPED,
    Fault,
    Faults,
    have_one_cause,
)
from ..models.sizes import is_degenerate
from ..rule import Context
from . import table
from .copies import doubled_markers, nearest_copies, new_copies_of
from .losses import NOT_AGAIN
from .repaints import Painter, Repaint, Shown, size_of

_SCROLLS = ("scroll", "delete")
_DID = {DUPLICATED: "printed {lines} again", LEFT_BEHIND: "left {lines} of the paint before"}


class Judge:
    def __init__(self, context: Context) -> None:
        self._faults, self._excuses = context.shared(Faults), context.shared(Excuses)
        self._painter, self._untimed = context.shared(Painter), context.untimed
        self._markers = self._painter.markers
        self._last_stale: Fault | None = None
        if self._markers.given:  # a line that differs only in its number is then another line
            context.ledger.thorough = True
        self._painter.on_repaint.append(self._judge)
        context.ledger.on_reflow.append(self._judge_a_resize)

    def _judge(self, repaint: Repaint) -> None:
        self._faults.strike_off(repaint.new)
        if repaint.gone:
            self._judge_a_loss(repaint)
        if repaint.excuse or is_degenerate(repaint.terminal.columns, repaint.terminal.rows):
            return  # `size-degenerate` says all that there is to say of such a size
        if fault := self._first_of(table.STALE_COPIES, repaint):
            self._find_both_copies(fault, repaint)
            self._faults.add(fault)
        if fault := self._first_of(table.GARBLING, repaint):
            self._faults.add(fault)

    def _first_of(self, entries: Iterable[table.Entry], repaint: Repaint) -> Fault | None:
        for entry in entries:
            if (shown := entry.mechanism(repaint)) and (
                fault := self._as_a_fault(entry, shown, repaint)
            ):
                return fault
        return None

    def _as_a_fault(self, entry: table.Entry, shown: Shown, repaint: Repaint) -> Fault | None:
        rules = {copy: entry.rules.get(repaint.standing(copy)) for copy in shown.lines}
        lines = [copy for copy, rule in rules.items() if rule]
        if not lines:
            return None
        # One finished line among live ones makes a doubling. A border goes with the rest.
        named = {rules[copy] if copy.key else entry.rules.get(table.LIVE) for copy in lines}
        rule = DUPLICATED if DUPLICATED in named else next(filter(None, (*named, rules[lines[0]])))
        kind = entry.kind or ("wipe" if repaint.paint.wiped else lines[0].ended_by or "")
        # Raw output has no times, so one paint cannot be told from the next for certain.
        needs_no_times = kind == "wipe" or (
            kind in _SCROLLS and lines[0].row <= repaint.paint.screen_top
        )
        is_sure = not shown.is_doubtful and (needs_no_times or not self._untimed)
        return Fault(
            WIPED if kind == "wipe" else rule,
            kind,
            "error" if is_sure else "warning",
            shown.cause,
            lines,
            shown.explanation,
            repaint.paint.last_seq,
            None if rule == GARBLED else repaint.provoked_by,
            party="unknown" if kind == "replayed" else None,
        )

    def _judge_a_loss(self, repaint: Repaint) -> None:
        paint, command = repaint.paint, repaint.habits.command
        fault = self._first_of(table.LOSSES, repaint)
        is_named = self._markers.given and any(self._markers.find(c.text) for c in repaint.gone)
        excuse = PAST_THE_LIMIT if paint.overflowed else repaint.excuse
        if excuse in GUESSED and is_named:
            excuse = None
        if fault and is_named:
            fault.severity = "error"
        elif (
            not excuse
            and self._untimed
            and not (fault and (paint.wiped or fault.severity == "error"))
        ):
            excuse = UNTIMED
        elif not (excuse or fault) and paint.cleared and not paint.wiped:
            excuse = (
                NEW_SCREEN
                if any(repaint.standing(c) is not table.LIVE for c in repaint.head)
                else None
            )
        if excuse:
            self._excuses.note_skipped(excuse)
        elif fault:
            fault.copies = [copy for copy in fault.copies if copy not in self._painter.known_stale]
            if fault.rule == WIPED and fault.severity == "warning" and command:
                fault.unless = lambda: not command.lines_printed  # then it was a `clear`
            self._faults.add(fault)

    def _find_both_copies(self, fault: Fault, repaint: Repaint) -> None:
        paint, markers, stale = repaint.paint, self._markers, self._painter.known_stale
        if any(markers.could_learn_from(copy.text) for copy in fault.copies):
            markers.learn(copy.text for copy in fault.copies)
        marked = [copy for copy in fault.copies if markers.find(copy.text)]
        if marked and paint.printed:
            fault.rule, fault.copies = DUPLICATED, doubled_markers(repaint) or marked
        if paint.printed and (marked or fault.kind == "out-of-reach"):
            top, above = (
                min(c.row for c in fault.copies),
                repaint.ledger.upwards(paint.printed[0].row),
            )
            fault.stale, fault.again = nearest_copies(above, paint.printed, top)
        if not fault.stale:
            fault.again = new_copies_of(fault.copies, paint)
        last, self._last_stale = self._last_stale, fault
        if last and last.kind == fault.kind and not marked and have_one_cause(last, fault):
            fault.rule = last.rule  # its own stale copies look finished by now
        fault.explanation = fault.explanation.replace("{did}", _DID[fault.rule])
        stale.update(fault.stale or fault.copies)

    def _judge_a_resize(self, reflow: Reflow) -> None:
        """Making a terminal shorter destroys the rows below its cursor."""
        event = reflow.event
        if not isinstance(event.payload, Resize) or self._painter.terminal.alternate:
            return
        marked: list[Copy] = [copy for copy in reflow.cut_off if self._markers.find(copy.text)]
        if marked:
            cause = Cause(event.seq, 0, "", event.micros)
            text = f"The resize to {size_of(event)} destroyed {{lines}}, {NOT_AGAIN}"
            self._faults.add(Fault(LOST, "resize", "error", cause, marked, text, event.seq, reflow))
