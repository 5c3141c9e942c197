"""Finds the finding to keep and shrinks a run to it, both within a time budget."""

import math
import time
from dataclasses import replace
from itertools import count
from typing import NamedTuple

from ....base.errors import RefusedError
from ....base.progress import Progress, silent
from ...auditor import audit
from ...options import DEFAULTS, AuditOptions
from ...rules.table import OF_A_RENDERER
from ...run import Run
from ...verdict import Finding, Sign, gravest
from .shrinker import NotInACastError, OutOfTimeError, Shrinker


class Shrunk(NamedTuple):
    run: Run
    kept: Finding
    is_minimal: bool  # or else time ran out
    has_cut: bool


def shrink(
    run: Run,
    rule: str | None,
    seq: int | None,
    chosen: AuditOptions,
    budget: float,
    progress: Progress = silent,
) -> Shrunk:
    """The budget covers finding the fault too."""
    deadline = time.monotonic() + budget
    target, known = _finding_to_keep(run, rule, seq, chosen, deadline)
    if target.rule in OF_A_RENDERER or target.kind in ("state", "pty-size"):
        raise RefusedError(
            f"this {target.rule} finding needs both sides or a picture, which an asciicast cannot hold; "
            "share `ptyscope export --format events` instead"
        )

    def with_marker(marker: str | None) -> Shrunk:
        marked = replace(chosen, marker=marker)
        shrinker = Shrinker(run.recording, run.options, target, known, marked, deadline)
        return _run_the_trials(shrinker, target, budget, progress)

    try:
        return with_marker(chosen.marker)
    except NotInACastError:  # a result that needs no marker is the plainer one, and can be scrubbed
        if chosen.marker or not run.recording.started.marker:
            raise
        return with_marker(run.recording.started.marker)


def _run_the_trials(
    shrinker: Shrinker, target: Finding, budget: float, progress: Progress
) -> Shrunk:
    trials, seconds = shrinker.trials(), math.ceil(min(budget, 1e6))
    try:
        for _ in progress(count(), seconds, "shrinking (time budget)"):
            tick = time.monotonic() + 1
            if all(time.monotonic() < tick for _ in trials):
                break
    except OutOfTimeError:
        if not shrinker.has_cut:
            raise RefusedError(
                f"nothing was cut within {budget:g} s; give a larger --budget"
            ) from None
        return Shrunk(Run(shrinker.result), target, is_minimal=False, has_cut=True)
    return Shrunk(Run(shrinker.result), target, is_minimal=True, has_cut=shrinker.has_cut)


def _finding_to_keep(
    run: Run, rule: str | None, seq: int | None, chosen: AuditOptions, deadline: float
) -> tuple[Finding, list[Finding]]:
    """With all that were seen. A long run is audited only until the finding is there."""
    looks_since, is_late = 0, False

    def is_wanted(found: Finding | Sign) -> bool:
        return rule in (None, found.rule) and seq in (None, found.seq)

    def has_seen_enough(signs: list[Sign]) -> bool:
        nonlocal looks_since, is_late
        is_there = any(s.severity == "error" or seq is not None for s in filter(is_wanted, signs))
        looks_since += is_there  # one more, for a finding that is still gathering its lines
        is_late = time.monotonic() >= deadline
        return looks_since > 1 or is_late

    known = run.kept_audit() if chosen == DEFAULTS else None
    result = known or audit(
        run.recording,
        run.options,
        chosen,
        run.tracker("auditing"),
        until=has_seen_enough,
    )
    if is_late:
        raise RefusedError(
            "nothing was cut: the time was up while the fault was still being looked for; give a larger "
            "--budget, or import the run and audit it first"
        )
    if not (findings := list(filter(is_wanted, result.findings))):
        raise RefusedError(
            f"{run.recording.label} has no such finding to keep; see `ptyscope audit`"
        )
    return gravest(findings), result.findings
