"""Runs every rule over one replay of a run."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import takewhile
from typing import NamedTuple

from ..base.wording import counted
from ..projection.playback import Track
from ..projection.positions import END
from ..projection.replay import Replay
from ..projection.states import State, StateCollector, has_reports, skim_unless_timed
from ..store.events import Event, LabPlan, RunStarted, TerminalOptions
from ..store.recording import Recording
from .assumptions import soften_what_rests_on_assumptions
from .conpty import spare_the_program
from .evidence import Evidence
from .exact.references import References
from .inferred.rows import Rows
from .models.sizes import Sizes
from .options import DEFAULTS, AuditOptions
from .origin import follow_the_notes
from .rule import Context, Rule
from .rules import table
from .rules.expectations import AsExpected
from .verdict import OUTCOMES, Audit, Check, Finding, Judgement, MarkerCount, Proof, Sign, gravest
from .witness import RendererWitness

_NOW_AND_THEN = 512  # events


def audit(
    recording: Recording,
    options: TerminalOptions | None = None,
    chosen: AuditOptions = DEFAULTS,
    track: Track = iter,
    watch: Callable[[Context], object] | None = None,
    until: Callable[[list[Sign]], bool] | None = None,
    share: Callable[[Replay], Track] | None = None,
) -> Audit:
    """`watch` is called before the first event, and may listen to the ledger and the models.

    `until` is given the signs of findings so far, now and then, and may end the audit there.

    `share` lets other work follow the same replay. What it returns is given the events that are applied.
    """
    options = options or recording.started.options
    auditor = _Auditor(recording, options, chosen, watch)
    result = auditor.run(track(recording.events()), until, share)

    def audit_as(started: RunStarted, enough: Callable[[list[Sign]], bool]) -> Audit:
        changed = recording.with_start(started)
        other = _Auditor(changed, started.options, chosen, None)
        return other.run(track(changed.events(last=auditor.seq)), enough)

    soften_what_rests_on_assumptions(result, recording, options, audit_as)
    for found in result.findings:
        found.proof = (
            (found.proof or auditor.proof_of(found)) if found.severity == "error" else None
        )
    spare_the_program(result, recording)
    follow_the_notes(result, recording.started, chosen.ignore)
    return result


class _JudgedState(NamedTuple):
    name: str
    seq: int
    judgements: dict[str, Judgement]


class _Auditor:
    def __init__(
        self,
        recording: Recording,
        options: TerminalOptions | None,
        chosen: AuditOptions,
        watch: Callable[[Context], object] | None,
    ) -> None:
        self._recording, self._plan = recording, recording.started.lab
        self._replay = replay = Replay.of(recording, options)
        context = Context(recording, replay, chosen)
        if watch:
            watch(context)
        self._rows = context.shared(Rows)
        table.check_the_names(chosen.ignore)
        self._chosen = chosen
        self._rules = [rule(context) for rule in table.RULES if rule.name not in chosen.ignore]
        replay.follow(*self._rules)
        self._references = context.shared(References)
        self._witness = RendererWitness(context)
        self._sizes, self._two_sided = context.shared(Sizes), context.two_sided
        if has_reports(recording):
            replay.follow(self._witness)
        self._states = StateCollector(replay, self._plan, self._reach)
        replay.follow(self._states)
        self._judged: list[_JudgedState] = []
        self._counts: list[MarkerCount] = []

    @property
    def findings(self) -> list[Finding]:
        return [found for rule in self._rules for found in rule.findings]

    @property
    def signs(self) -> list[Sign]:
        faults = [Sign(f.rule, f.severity, f.cause.seq) for f in self._rows.faults.confirmed]
        return [*faults, *(Sign(f.rule, f.severity, f.seq) for f in self.findings)]

    @property
    def seq(self) -> int:
        """Of the last event that was judged."""
        return self._replay.seq

    def run(
        self,
        events: Iterable[Event],
        until: Callable[[list[Sign]], bool] | None,
        share: Callable[[Replay], Track] | None = None,
    ) -> Audit:
        if until:
            events = takewhile(
                lambda e: e.seq % _NOW_AND_THEN or not e.seq or not until(self.signs), events
            )
        events = (
            events if self._two_sided else skim_unless_timed(self._replay, self._recording, events)
        )
        self._replay.play(share(self._replay)(events) if share else events)
        self._replay.finish()
        self._reach(self._states.state(END), last=True)
        advice = {rule.name: rule.advice for rule in table.RULES}
        inferred = [found for found in self.findings if not self._rows.has_come_back(found)]
        findings = self._references.merge_with(inferred, advice)
        findings.sort(key=lambda found: (found.seq, found.offset, found.rule))
        for found in findings:
            self._settle_the_party(found)
        recording, started = self._recording, self._recording.started
        pattern = self._rows.markers.pattern
        return Audit(
            run=recording.id or recording.label,
            name=recording.name,
            provider=started.provider,
            provider_version=started.provider_version,
            mode=self._plan.mode if self._plan else None,
            marker=pattern,
            counts=self._counts if pattern else [],
            checks=self._checks(findings),
            findings=findings,
            strict=self._chosen.strict,
        )

    def proof_of(self, found: Finding) -> Proof:
        """For an error that no reference has proved."""
        if found.rule in table.OF_A_RENDERER or found.kind in ("state", "pty-size"):
            return "sides"
        if found.rule == AsExpected.name:
            return "scenario"
        if found.kind == "stale-cells":
            return "redraw"
        return "marker" if found.markers and not found.markers_guessed else "mechanism"

    def _settle_the_party(self, found: Finding) -> None:
        """The PTY's side holds the program's own bytes. But it may have drawn them for a wrong size."""
        if found.party == "unknown" and self._two_sided:
            found.party = "program"
        provoked = (
            found.rule in table.ABOUT_LAYOUT
            and self._sizes.were_ever_wrong
            and self._sizes.were_wrong_at(self._recording.event(found.seq).micros)
        )
        if provoked and found.party != "host":
            found.party = "host"
            found.explanation += " The host had given the program a wrong size."

    def _reach(self, state: State, last: bool = False) -> None:
        seen = Evidence(
            state=state,
            last=last,
            plan=self._plan or LabPlan(),
            agreement=self._witness.take(),
            rows_before=self._witness.rows_before,
            terminal=self._replay.terminal,
        )
        self._rows.reach(seen)
        judgements = {rule.name: self._judge(rule, seen) for rule in self._rules}
        if _did_not_scroll(seen):
            judgements = {rule: _as_skipped(rule, each) for rule, each in judgements.items()}
        judgements |= dict.fromkeys(self._chosen.ignore, Judgement.not_applicable("it is ignored"))
        self._judged.append(_JudgedState(state.name, state.seq, judgements))
        view, tally = state.view, self._rows.tally
        self._counts.append(
            MarkerCount(
                state=state.name,
                seq=state.seq,
                size=f"{view.columns}x{view.rows}",
                buffer=view.buffer,
                distinct=len(tally.copies),
                duplicated=tally.doubled,
                copies=tally.total,
            )
        )

    def _judge(self, rule: Rule, seen: Evidence) -> Judgement:
        judgement = rule.judge(seen)
        repeated, rule.repeated = rule.repeated, []
        earlier = [
            found for found in repeated if self._judged and found.seq <= self._judged[-1].seq
        ]
        if earlier and judgement.outcome != "fail":
            found = gravest(earlier)
            reason = f"the fault that began at seq {found.seq} has occurred again"
            return Judgement(found.outcome, reason, judgement.skipped)
        return judgement

    def _checks(self, findings: list[Finding]) -> list[Check]:
        """A finding belongs to the first state after its cause, though it may be known only later."""
        seqs = [state.seq for state in self._judged]
        for (seq, rule), exact in self._references.judgements().items():
            judgements = self._judged[bisect_left(seqs, seq)].judgements
            if OUTCOMES.index(exact.outcome) >= OUTCOMES.index(judgements[rule].outcome):
                judgements[rule] = exact._replace(skipped=judgements[rule].skipped)
        arising: dict[tuple[int, str], list[Finding]] = defaultdict(list)
        for found in findings:
            index = min(bisect_left(seqs, found.seq), len(seqs) - 1)
            found.state = self._judged[index].name
            arising[index, found.rule].append(found)
        return [
            _check(rule, state, judgement, arising.get((index, rule), []))
            for index, state in enumerate(self._judged)
            for rule, judgement in state.judgements.items()
        ]


def _did_not_scroll(seen: Evidence) -> bool:
    step, observed = seen.state.step, seen.state.observation
    if not (step and step.action in ("scroll-top", "scroll-mid") and observed):
        return False
    return not (observed.scrolled_back or (seen.plan.host_keeps and seen.terminal.history_rows))


def _as_skipped(rule: str, judgement: Judgement) -> Judgement:
    if judgement.outcome != "pass":
        return judgement
    said = ("the step, which did not scroll",) * (rule == table.NAMES[0])
    return Judgement("not-applicable", "the step did not scroll", judgement.skipped + said)


def _check(rule: str, state: _JudgedState, judgement: Judgement, findings: list[Finding]) -> Check:
    outcome, reason, skipped = judgement
    if findings:
        worst = gravest(findings)
        if OUTCOMES.index(worst.outcome) > OUTCOMES.index(outcome):
            outcome, reason = worst.outcome, worst.explanation
            if len(findings) > 1:
                reason += f" (and {counted(len(findings) - 1, 'more finding')})"
    if skipped:
        reason += f"; not judged: {'; '.join(skipped)}"
    return Check(
        rule=rule,
        state=state.name,
        seq=state.seq,
        outcome=outcome,
        reason=reason,
        skipped=list(skipped),
    )
