"""Follows a replay, compares it with each reference in its log, and makes findings of the mismatches."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from ...projection.replay import Cause, Follower
from ...projection.sequences import spell
from ...store import events
from ...store.events import DocumentSent, Event, Redraw, TwinShown
from ..models.excuses import Excuses
from ..models.faults import DUPLICATED, GARBLED, LEFT_BEHIND, LOST, WIPED
from ..rule import Context
from ..verdict import Finding, Judgement, Proof
from .causes import Blame, Causes, letters_of
from .document import compare_with_the_document
from .mismatch import Comparison, Mismatch
from .redraw import compare_with_the_redraw
from .sent_words import WORD, sent_words
from .twin import compare_with_the_twins

_OF_DISPUTED_WIDTH = re.compile("[\u200d\ufe0f\U0001f3fb-\U0001f3ff\U0001f1e6-\U0001f1ff]")
# Two rules that may name one fault.
_KIN = {LEFT_BEHIND: DUPLICATED, WIPED: LOST}


def family_of(rule: str) -> str:
    return _KIN.get(rule, rule)


@dataclass(slots=True)
class _Found:
    finding: Finding
    needles: set[str]
    seen_at: list[int]  # the seqs of the states


@dataclass(slots=True)
class _OpenRedraw:
    seq: int
    size: tuple[int, int]
    before: list[str]
    blames: list[Blame | None]  # for each row, since a redraw changes what the ledger says of it
    redrawn: list[list[str]] = field(default_factory=list[list[str]])


class References(Follower):
    def __init__(self, context: Context) -> None:
        self._replay, self._ledger = context.replay, context.ledger
        self._terminal, self._ignored = context.replay.terminal, context.chosen.ignore
        kinds = DocumentSent.kind, TwinShown.kind, Redraw.kind
        self.has_work = any(context.recording.of_kind(*kinds))
        self._passed: dict[tuple[int, str], str] = {}  # by a state's seq and a rule
        self._found: list[_Found] = []
        self._words_seen_whole: dict[str, int] = {}  # each with the seq of the last such state
        if self.has_work:
            self._causes, self._excuses = Causes(context.ledger), context.shared(Excuses)
        self._document: DocumentSent | None = None
        self._twins: list[TwinShown] = []
        self._redraw: _OpenRedraw | None = None
        self._state_seq = self._redrawn_seq = self._resized_seq = self._output_seq = 0
        self._has_ended = self._has_paged = False

    def after(self, event: Event) -> None:
        payload = event.payload
        self._has_paged |= self._excuses.paging
        match payload:
            case events.Output() if payload.data:
                self._output_seq = event.seq
            case events.Resize():
                self._resized_seq = event.seq
            case events.ProcessStarted() | events.ProcessEnded():
                self._has_ended = isinstance(payload, events.ProcessEnded)
            case DocumentSent():
                self._document = payload
            case TwinShown():
                self._twins.append(payload)
            case Redraw():
                self._note_a_redraw(event.seq, payload.done)
            case events.Mark():
                self.finish()
                self._judge_the_state(event.seq)
            case _:
                pass

    def finish(self) -> None:
        redraw, self._redraw = self._redraw, None
        if redraw and redraw.redrawn:
            found = compare_with_the_redraw(
                redraw.before, redraw.redrawn, self._terminal.text_width
            )

            def blame(mismatch: Mismatch) -> Blame | None:
                blames = filter(None, (redraw.blames[y] for y in mismatch.rows))
                return max(blames, key=lambda each: each.cause.seq, default=None)

            self._take(found, "redraw", redraw.seq, blame)

    def merge_with(self, inferred: list[Finding], advice: dict[str, str]) -> list[Finding]:
        """Where the bytes show the same fault, that finding tells the mechanism, and gains the proof."""
        findings = [each for each in inferred if not self._is_refuted(each)]
        for found in self._found:
            exact = found.finding
            same = [
                each
                for each in findings
                if family_of(each.rule) == family_of(exact.rule)
                and each.seq <= found.seen_at[-1]
                and each.proof is None
                and _share_a_line(each, found.needles)
            ]
            if same:
                found.finding = max(same, key=lambda each: each.severity == "error")
                for name in ("severity", "proof", "shown", "expected"):
                    setattr(found.finding, name, getattr(exact, name))
            else:
                exact.advice = advice[exact.rule]
                findings.append(exact)
        return findings

    def judgements(self) -> dict[tuple[int, str], Judgement]:
        """By a state's seq and a rule. Call `merge_with` first."""
        judged = {key: Judgement.passed(reason) for key, reason in self._passed.items()}
        for found in self._found:
            for seq in found.seen_at:
                judged[seq, found.finding.rule] = Judgement.failed(found.finding.explanation)
        return {key: each for key, each in judged.items() if key[1] not in self._ignored}

    def _is_refuted(self, found: Finding) -> bool:
        """A CLI may clip lines and print them seconds later. The document shows that they came back."""
        words = WORD.findall(" ".join(found.lines))
        return (
            family_of(found.rule) == LOST
            and bool(words)
            and all(self._words_seen_whole.get(word, 0) > found.seq for word in words)
        )

    def _judge_the_state(self, seq: int) -> None:
        self._state_seq, document, twins = seq, self._document, self._twins
        self._document, self._twins = None, []
        if not (document or twins):
            return
        self._ledger.close()
        view, is_full = self._terminal.view(), self._terminal.history_is_full

        def blame(mismatch: Mismatch) -> Blame | None:
            return self._causes.blame(mismatch, 0)

        if document:
            self._take(compare_with_the_document(document, view, is_full), "document", seq, blame)
            text = "".join(view.lines)
            words = WORD.findall(re.sub(r"\s", "", text))
            known = {word.text for word in sent_words(document.messages)}
            self._words_seen_whole |= dict.fromkeys(known.intersection(words), seq)
        if twins and view.buffer == "normal" and not (is_full or self._has_paged):
            found = compare_with_the_twins(twins, view, self._causes, self._has_ended)
            self._take(found, "twin", seq, blame)

    def _note_a_redraw(self, seq: int, done: bool) -> None:
        terminal, redraw = self._terminal, self._redraw
        size, rows = (terminal.columns, terminal.rows), [row.text for row in terminal.screen]
        if not done:
            self.finish()
            self._ledger.close()
            of_rows = (Mismatch(GARBLED, "", "", [], [], [y], [], []) for y in range(len(rows)))
            blames = [self._causes.blame(each, self._redrawn_seq) for each in of_rows]
            self._redraw = _OpenRedraw(seq, size, rows, blames) if terminal.alternate else None
            return
        self._redrawn_seq = seq
        has_repainted = self._output_seq > self._resized_seq
        if redraw and has_repainted and terminal.alternate and size == redraw.size:
            redraw.redrawn.append(rows)
        else:
            self._redraw = None

    def _take(
        self,
        comparison: Comparison,
        proof: Proof,
        shown_seq: int,
        blame_for: Callable[[Mismatch], Blame | None],
    ) -> None:
        for rule, reason in comparison.judged.items():
            self._passed[self._state_seq, rule] = reason
        for mismatch in comparison.mismatches:
            if mismatch.rule in self._ignored:
                continue
            needles = set(mismatch.needles or mismatch.lines)
            if known := self._known(proof, mismatch, needles):
                known.finding.repeats += not needles <= known.needles
                known.finding.lines = list(dict.fromkeys([*known.finding.lines, *mismatch.lines]))
                known.needles |= needles
                known.seen_at.append(self._state_seq)
            else:
                finding = _finding(mismatch, proof, blame_for(mismatch), shown_seq)
                self._found.append(_Found(finding, needles, [self._state_seq]))

    def _known(self, proof: Proof, mismatch: Mismatch, needles: set[str]) -> _Found | None:
        """A fault stays in view from state to state."""
        for found in self._found:
            is_alike = (found.finding.proof, found.finding.kind) == (proof, mismatch.kind)
            if is_alike and (mismatch.rule == GARBLED or found.needles & needles):
                return found
        return None


def _finding(mismatch: Mismatch, proof: Proof, blame: Blame | None, shown_seq: int) -> Finding:
    cause, how, resize = blame or (Cause(shown_seq, 0, "", 0), "Nothing was printed.", None)
    if _OF_DISPUTED_WIDTH.search("".join(mismatch.shown)):
        how += " An emoji stands there whose width differs from terminal to terminal."
    return Finding(
        rule=mismatch.rule,
        severity="error",
        kind=mismatch.kind,
        lines=mismatch.lines,
        seq=cause.seq,
        offset=cause.offset,
        sequence=spell(cause.piece) if cause.piece else mismatch.kind,
        explanation=f"{mismatch.explanation} {how}",
        proof=proof,
        shown=mismatch.shown,
        expected=mismatch.expected,
        rows=mismatch.rows,
        party="program",
        resize_seq=resize.seq if resize else None,
        shown_seq=shown_seq,
    )


def _share_a_line(found: Finding, needles: set[str]) -> bool:
    lines = [letters for letters in map(letters_of, found.lines) if letters]
    return any(needle in line or line in needle for needle in needles for line in lines)
