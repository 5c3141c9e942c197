"""Scrubs a whole run, and sees to it that the result has the same verdict."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from ....base.errors import RefusedError
from ....projection.sides.translation import sides_of
from ...options import DEFAULTS, AuditOptions
from ...origin import differences, with_notes
from ...run import Run
from ...verdict import Audit, Finding
from ..shrink.search import shrink
from .rewriter import Scrubbed, rewrite
from .stand_ins import StandIns
from .tracer import trace

# Whether each attempt uses clues. Chance can spoil one, when a short stand-in equals its neighbour.
_ATTEMPTS = (False, True, True)


def scrub(run: Run, warn: Callable[[str], None], chosen: AuditOptions = DEFAULTS) -> Run:
    """It keeps as little as still gives the same findings."""
    original, track = run.judge(chosen), run.tracker("scrubbing")
    traced = trace(run.recording, run.options, chosen, original, run.tracker("tracing copies in"))
    attempts: list[tuple[int, Run, Audit]] = []
    for with_clues in _ATTEMPTS:
        stand_ins = StandIns(traced, with_clues)
        scrubbed = Run(rewrite(run.recording, run.options, original, stand_ins, track).recording)
        audit = scrubbed.judge(replace(chosen, marker=None))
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


def scrub_each_side(run: Run, chosen: AuditOptions, audit: Audit) -> list[Scrubbed]:
    sides, track = sides_of(run.recording), run.tracker("scrubbing")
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


def _differing_findings(one: Audit, other: Audit) -> int:
    ones, others = (Counter((f.rule, f.severity, f.seq) for f in a.findings) for a in (one, other))
    return (ones - others).total() + (others - ones).total()
