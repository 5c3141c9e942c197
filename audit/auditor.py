"""Runs every rule over one replay of a run."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable

from ..projection.positions import END
from ..projection.replay import Replay
from ..projection.states import State, StateCollector, has_reports
from ..store.base.wording import counted
from ..store.events import Event, Input, RunEnded, TerminalOptions
from ..store.recording import Recording
from .evidence import Evidence
from .judging import RULES, Stretch, judge, skipped_by
from .options import DEFAULTS, AuditOptions
from .rows.duplicated import Duplicates
from .rows.lost import Losses
from .rows.markers import Markers
from .rows.numbering import Numbering
from .rows.repaints import Tracer
from .rules.broken_text import BrokenText
from .rules.flicker import Flicker
from .rules.geometry import StaleWidth
from .rules.lab import LAB_RULES
from .rules.queries import UnansweredQueries
from .rules.renderer import RendererWitness
from .verdict import Audit, Check, Finding, MarkerCount


def audit(
    recording: Recording,
    options: TerminalOptions | None = None,
    chosen: AuditOptions = DEFAULTS,
    track: Callable[[Iterable[Event]], Iterable[Event]] = iter,
) -> Audit:
    return _Auditor(recording, options, chosen).run(track(recording.events()))


class _Auditor:
    def __init__(
        self, recording: Recording, options: TerminalOptions | None, chosen: AuditOptions
    ) -> None:
        self._recording, self._plan = recording, recording.started.lab
        pattern = chosen.marker or (self._plan and self._plan.marker_pattern)
        self._markers = markers = Markers(pattern, chosen.guess_markers)
        self._replay = replay = Replay.of(recording, options)
        self._tracer = tracer = Tracer(replay, markers)
        self._duplicates, self._widths = Duplicates(replay, tracer, markers), StaleWidth(replay)
        self._queries = UnansweredQueries(has_input=any(recording.of_kind(Input.kind)))
        self._finders: list[
            Losses | Duplicates | StaleWidth | UnansweredQueries | Flicker | BrokenText | Numbering
        ]
        self._losses = Losses(replay, tracer, markers)
        self._finders = [
            self._losses,
            self._duplicates,
            self._widths,
            self._queries,
        ]
        self._numbering = Numbering(replay, markers)
        self._finders += [Flicker(replay), BrokenText(replay), self._numbering]
        self._witness = RendererWitness(replay, recording)
        self._states = StateCollector(replay, self._plan, self._reach)
        replay.follow(
            tracer, *self._finders, *[self._witness] * has_reports(recording), self._states
        )
        self._stretches: list[Stretch] = []
        self._counts: list[MarkerCount] = []
        self._planned = list(self._plan.states if self._plan else ())

    def run(self, events: Iterable[Event]) -> Audit:
        self._replay.play(events)
        self._replay.finish()
        self._reach(self._states.state(END), last=True)
        findings = [found for finder in self._finders for found in finder.findings]
        findings.sort(key=lambda found: (found.seq, found.offset, found.rule))
        for found in findings:
            if found.markers and not self._markers.given:
                found.markers_guessed = True
                found.explanation += " Its markers were guessed (see --marker and --no-markers)."
        recording, started = self._recording, self._recording.started
        return Audit(
            run=recording.id or recording.label,
            name=recording.name,
            provider=started.provider,
            provider_version=started.provider_version,
            mode=self._plan.mode if self._plan else None,
            marker=self._markers.pattern,
            counts=self._counts if self._markers.pattern else [],
            checks=self._checks(findings),
            findings=findings,
        )

    def _reach(self, state: State, last: bool = False) -> None:
        view = state.view
        lines = (
            self._tracer.buffer_lines(view.history_rows) if view.buffer == "normal" else view.lines
        )
        self._markers.learn(lines)
        markers = Counter(self._markers.find_all(lines))
        if self._markers.given and (state.step or view.buffer == "normal"):
            self._duplicates.account_for(lines, self._numbering.cause_of)
        if self._markers.given and view.buffer == "normal":
            self._numbering.look_at(lines, self._losses.missed_markers())
        if state.step and state.step.looks_back and view.history_rows and not state.step_error:
            self._planned += [f"{state.name}-scrollback-{where}" for where in ("top", "mid")]
        self._planned = [name for name in self._planned if name != state.name]
        ending = self._recording.event(self._recording.last_seq).payload if last else None
        seen = Evidence(
            state=state,
            last=last,
            plan=self._plan,
            saw_the_pty=self._recording.started.source not in ("probe", "outside"),
            lines=lines,
            markers=markers,
            agreement=self._witness.take(),
            rows_before=self._witness.rows_before,
            missing_states=self._planned if last else [],
            end_reason=ending.reason if isinstance(ending, RunEnded) else None,
        )
        redrawn, self._widths.judged = bool(self._widths.judged), set()
        asked, self._queries.asked = self._queries.asked, False
        judgements = {rule: check(seen) for rule, check in LAB_RULES.items()}
        alternate = view.buffer == "alternate"
        skipped = [
            f"{counted(n, 'repaint')}, where {why}" for why, n in self._tracer.skipped.items()
        ]
        self._tracer.skipped.clear()
        if self._replay.frames <= 1 and self._losses.saw_removals:
            skipped.append("erased text, since the recording has no times to tell frames by")
        self._stretches.append(
            Stretch(
                name=state.name,
                seq=state.seq,
                alternate=alternate,
                has_text=any(lines),
                markers=markers,
                redrawn=redrawn,
                asked=asked,
                numbered=self._markers.given,
                skipped=skipped,
                at_the_state=judgements,
            )
        )
        self._counts.append(
            MarkerCount(
                state=state.name,
                seq=state.seq,
                size=f"{view.columns}x{view.rows}",
                buffer=view.buffer,
                distinct=len(markers),
                duplicated=sum(copies > 1 for copies in markers.values()),
                copies=markers.total(),
            )
        )

    def _checks(self, findings: list[Finding]) -> list[Check]:
        seqs = [stretch.seq for stretch in self._stretches]
        arising: dict[tuple[int, str], list[Finding]] = defaultdict(list)
        for found in findings:
            index = min(bisect_left(seqs, found.seq), len(seqs) - 1)
            found.state = self._stretches[index].name
            arising[index, found.rule].append(found)
        checks: list[Check] = []
        earlier: dict[str, list[Finding]] = defaultdict(list)
        for index, stretch in enumerate(self._stretches):
            for rule in RULES:
                outcome, reason = judge(rule, stretch, arising[index, rule], earlier[rule])
                if skipped := skipped_by(rule, stretch):
                    reason += f"; not judged: {'; '.join(skipped)}"
                checks.append(
                    Check(
                        rule=rule,
                        state=stretch.name,
                        seq=stretch.seq,
                        outcome=outcome,
                        reason=reason,
                        skipped=skipped,
                    )
                )
                earlier[rule] += arising[index, rule]
        return checks
