"""Files that can be shared: a scrubbed recording, and the HTML report."""

from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace

from ....base.errors import RefusedError
from ....store.events import Event
from ...configuration import Configuration
from ...options import DEFAULTS, AuditOptions
from ...origin import differences, with_notes
from ...reports.contents import Contents, Track, sides_of
from ...reports.html import to_html
from ...run import Run, judge
from ...verdict import Audit, Finding
from ..shrink_budget import shrink
from . import Scrubbed, StandIns, rewrite, trace

# Whether each attempt uses clues. Chance can spoil one, when a short stand-in equals its neighbour.
_ATTEMPTS = (False, True, True)


def report(
    run: Run, configuration: Configuration, chosen: AuditOptions = DEFAULTS, scrubbed: bool = False
) -> bytes:
    audit = configuration.apply(judge(run, chosen))
    sides = _scrub_each_side(run, chosen, audit) if scrubbed else []
    contents = Contents(run.recording, run.options, audit, sides)
    reasons = {known.rule: known.reason for known in configuration.accepted_in(audit)}
    return to_html(contents.gather(_tracker(run, "drawing"), reasons))


def scrub(run: Run, warn: Callable[[str], None], chosen: AuditOptions = DEFAULTS) -> Run:
    """It keeps as little as still gives the same findings."""
    original, track = judge(run, chosen), _tracker(run, "scrubbing")
    traced = trace(run.recording, run.options, chosen, original, _tracker(run, "tracing copies in"))
    attempts: list[tuple[int, Run, Audit]] = []
    for with_clues in _ATTEMPTS:
        stand_ins = StandIns(traced, with_clues)
        scrubbed = Run(rewrite(run.recording, run.options, original, stand_ins, track).recording)
        audit = judge(scrubbed, replace(chosen, marker=None))
        attempts.append((_differing_findings(audit, original), scrubbed, audit))
        if not attempts[-1][0]:
            break
    differing, scrubbed, audit = min(attempts, key=lambda attempt: attempt[0])
    notes = differences(original, audit)
    if lost := sorted(rule for rule, outcome in notes.items() if outcome == "fail"):
        warn(
            f"the scrubbed recording cannot show why {', '.join(lost)} failed, and only says that it did; "
            "`ptyscope report --scrub` keeps the evidence"
        )
    elif differing:
        warn("the scrubbed recording has the run's verdict, but not all of its findings")
    return Run(with_notes(scrubbed.recording, notes))


def scrub_the_shrunk(
    small: Run,
    whole: Run,
    kept: Finding,
    chosen: AuditOptions,
    budget: float,
    warn: Callable[[str], None],
) -> Run:
    """What is cut down to the last letter may not bear scrubbing. Then the whole is scrubbed first."""
    warnings: list[str] = []
    scrubbed = scrub(small, warnings.append, chosen)
    if warnings:
        with suppress(RefusedError):
            unmarked = replace(chosen, marker=None)
            return shrink(
                scrub(whole, lambda _: None, chosen), kept.rule, kept.seq, unmarked, budget
            )[0]
        warn(warnings[0])
    return scrubbed


def _scrub_each_side(run: Run, chosen: AuditOptions, audit: Audit) -> list[Scrubbed]:
    sides, track = sides_of(run.recording), _tracker(run, "scrubbing")
    scrubbed: list[Scrubbed] = []
    of_the_pty: StandIns | None = None
    for side in sides:
        options = side.started.options if of_the_pty else run.options
        stand_ins = StandIns(trace(side, options, chosen, audit, track, keep_lines=len(sides) > 1))
        if of_the_pty:
            stand_ins.copy_from(of_the_pty)
        scrubbed.append(rewrite(side, options, audit, stand_ins, track))
        of_the_pty = stand_ins
    return scrubbed


def _tracker(run: Run, doing: str) -> Track:
    def track(events: Iterable[Event]) -> Iterable[Event]:
        return run.tracked(events, doing)

    return track


def _differing_findings(one: Audit, other: Audit) -> int:
    ones, others = (Counter((f.rule, f.severity, f.seq) for f in a.findings) for a in (one, other))
    return (ones - others).total() + (others - ones).total()
