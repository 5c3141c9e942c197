"""Runs every rule over one replay of a run."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable

from ..projection.positions import END
from ..projection.replay import Replay
from ..projection.states import State, StateCollector
from ..store.events import Event, TerminalOptions
from ..store.recording import Recording
from .duplicated import Duplicates
from .evidence import Evidence
from .lost import Losses
from .markers import Markers
from .repaints import Tracer
from .rules import STREAM_RULES, judge_stream
from .verdict import Audit, Check, Finding, MarkerCount


def audit(
    recording: Recording,
    options: TerminalOptions | None = None,
    marker: str | None = None,
    track: Callable[[Iterable[Event]], Iterable[Event]] = iter,
) -> Audit:
    started = recording.started
    markers = Markers(marker or (started.lab.marker_pattern if started.lab else None))
    replay = Replay.of(recording, options)
    evidence: list[Evidence] = []

    def gather(state: State) -> None:
        lines = tracer.buffer_lines(10**9) if state.view.buffer == "normal" else state.view.lines
        markers.learn(lines)
        evidence.append(Evidence(state, Counter(markers.find_all(lines)), any(lines)))

    tracer = Tracer(replay, markers)
    finders = [Losses(replay, tracer, markers), Duplicates(replay, tracer, markers)]
    states = StateCollector(replay, started.lab, gather)
    replay.follow(tracer, *finders, states)
    replay.play(track(recording.events()))
    replay.finish()
    gather(states.state(END))

    findings = sorted(
        (found for finder in finders for found in finder.findings),
        key=lambda found: (found.seq, found.offset, found.rule),
    )
    return Audit(
        run=recording.id or recording.label,
        name=recording.name,
        provider=started.provider,
        provider_version=started.provider_version,
        marker=markers.pattern,
        counts=[_count(seen) for seen in evidence] if markers.pattern else [],
        checks=_checks(evidence, findings),
        findings=findings,
    )


def _checks(evidence: list[Evidence], findings: list[Finding]) -> list[Check]:
    seqs = [seen.state.seq for seen in evidence]
    arising: list[list[Finding]] = [[] for _ in evidence]
    for found in findings:
        index = min(bisect_left(seqs, found.seq), len(seqs) - 1)
        found.state = evidence[index].state.name
        arising[index].append(found)
    checks: list[Check] = []
    earlier: list[Finding] = []
    for seen, new in zip(evidence, arising, strict=True):
        for rule in STREAM_RULES:
            outcome, reason = judge_stream(rule, seen, new, earlier)
            state = seen.state
            checks.append(
                Check(rule=rule, state=state.name, seq=state.seq, outcome=outcome, reason=reason)
            )
        earlier += new
    return checks


def _count(seen: Evidence) -> MarkerCount:
    view = seen.state.view
    return MarkerCount(
        state=seen.state.name,
        seq=seen.state.seq,
        size=f"{view.columns}x{view.rows}",
        buffer=view.buffer,
        distinct=len(seen.markers),
        duplicated=sum(copies > 1 for copies in seen.markers.values()),
        copies=seen.markers.total(),
    )
