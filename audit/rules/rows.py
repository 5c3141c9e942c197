"""The rules on rows that go missing, stand twice or stand out of order."""

from collections import Counter

from ...projection.replay import Follower
from ...store.base.wording import counted
from ..evidence import Evidence
from ..rows.duplicated import Duplicates
from ..rows.lost import Losses
from ..rows.markers import Markers
from ..rows.numbering import Numbering
from ..rows.repaints import Tracer
from ..rule import Context, Rule
from ..verdict import Finding, Judgement


class Rows(Follower):
    """What these rules share."""

    def __init__(self, context: Context) -> None:
        replay, chosen = context.replay, context.chosen
        pattern = chosen.marker or (context.plan and context.plan.marker_pattern)
        self._replay, self.markers = replay, Markers(pattern, chosen.guess_markers)
        self._tracer = Tracer(replay, self.markers)
        self._losses = Losses(replay, self._tracer, self.markers)
        self._duplicates = Duplicates(replay, self._tracer, self.markers)
        self._numbering = Numbering(replay, self.markers)
        replay.follow(self._tracer, self._losses, self._duplicates, self._numbering)
        self.copies: Counter[str] = Counter()
        self.skipped: tuple[str, ...] = ()

    @property
    def findings(self) -> list[Finding]:
        return self._losses.findings + self._duplicates.findings + self._numbering.findings

    def reach(self, seen: Evidence) -> None:
        lines, normal = seen.lines(), seen.state.view.buffer == "normal"
        self.markers.learn(lines)
        self.copies = Counter(self.markers.find_all(lines))
        if self.markers.given and (seen.state.step or normal):
            self._duplicates.account_for(lines, self._numbering.cause_of)
        if self.markers.given and normal:
            self._numbering.look_at(lines, self._losses.missed_markers())
        skipped = [
            f"{counted(n, 'repaint')}, where {why}" for why, n in self._tracer.skipped.items()
        ]
        self._tracer.skipped.clear()
        if self._replay.frames <= 1 and self._losses.saw_removals:
            skipped.append("erased text, since the recording has no times to tell frames by")
        self.skipped = tuple(skipped)


class _OnRows(Rule):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.rows = context.shared(Rows)

    def judge(self, seen: Evidence) -> Judgement:
        self.findings = [found for found in self.rows.findings if found.rule == self.name]
        for found in self.findings:
            if found.markers and not self.rows.markers.given and not found.markers_guessed:
                found.markers_guessed = True
                found.explanation += " Its markers were guessed (see --marker and --no-markers)."
        return self.judge_the_state(seen)._replace(skipped=self.rows.skipped)

    def judge_the_state(self, seen: Evidence) -> Judgement:
        if not seen.has_text:
            return Judgement.not_applicable("the terminal holds no text")
        if seen.state.view.buffer == "alternate":
            return Judgement.not_applicable("the alternate screen has no history")
        return Judgement.passed("none since the state before")


class RowsLost(_OnRows):
    """Finished lines went missing, and were not printed again."""

    name = "rows-lost"


class HistoryWiped(_OnRows):
    """The program erased history that it did not print again, unasked."""

    name = "history-wiped"


class RowsDuplicated(_OnRows):
    """A repaint left an old copy of lines behind."""

    name = "rows-duplicated"

    def judge_the_state(self, seen: Evidence) -> Judgement:
        copies = self.rows.copies
        if any(copies[marker] > 1 for found in self.findings for marker in found.markers):
            doubled = sum(count > 1 for count in copies.values())
            return Judgement.failed(f"{doubled} of {len(copies)} marker lines stand more than once")
        if copies and max(copies.values()) == 1:
            return Judgement.passed(f"each of {counted(len(copies), 'marker line')} stands once")
        return super().judge_the_state(seen)


class RowsOutOfOrder(_OnRows):
    """A marker line stands below one with a higher number (a warning)."""

    name = "rows-out-of-order"

    def judge_the_state(self, seen: Evidence) -> Judgement:
        rows = self.rows
        if rows.markers.given and len(rows.copies) > 1 and seen.state.view.buffer == "normal":
            return Judgement.passed("no more marker lines are out of order")
        return Judgement.not_applicable("it needs lines that --marker names, on the normal screen")
