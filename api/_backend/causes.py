"""From "it looks wrong" to the byte that did it."""

import time
from collections.abc import Iterator, Sequence

from ...audit.explain import blame as blaming
from ...audit.explain import diff as diffing
from ...audit.explain.shrink import Shrinker
from ...audit.options import DEFAULTS, AuditOptions
from ...audit.rules.table import OF_A_RENDERER
from ...audit.verdict import Finding, gravest
from ...projection.identity import CLOCKS_AND_SPINNERS
from ...store.base.errors import RefusedError
from ..runs import Run, judge
from .progress import Progress, silent

__all__ = ["CLOCKS_AND_SPINNERS", "AuditOptions", "blame", "diff", "shrink"]


def blame(run: Run, text: str) -> list[blaming.Happening]:
    return blaming.blame(
        run.recording,
        run.options,
        text,
        lambda events: run.tracked(events, "following the line in"),
    )


def shrink(
    run: Run,
    rule: str | None,
    seq: int | None,
    chosen: AuditOptions,
    budget: float,
    progress: Progress = silent,
) -> tuple[Run, Finding, bool]:
    """The smaller run, the finding that it keeps, and whether it is minimal or time ran out."""
    deadline = time.monotonic() + budget
    findings = [
        f for f in judge(run, chosen).findings if rule in (None, f.rule) and seq in (None, f.seq)
    ]
    if not findings:
        raise RefusedError(
            f"{run.recording.label} has no such finding to keep; see `ptyscope audit`"
        )
    target = gravest(findings)
    if target.rule in OF_A_RENDERER or target.kind in ("state", "pty-size"):
        raise RefusedError(
            f"this {target.rule} finding needs both sides or a picture, which an asciicast cannot hold; "
            "share `ptyscope export --format events` instead"
        )
    shrinker = Shrinker(run.recording, run.options, target, chosen)
    trials, minimal = shrinker.trials(), False

    def seconds() -> Iterator[None]:
        nonlocal minimal
        while not minimal and (began := time.monotonic()) < deadline:
            minimal = all(time.monotonic() < min(began + 1, deadline) for _ in trials)
            yield

    for _ in progress(seconds(), round(budget), "shrinking (time budget)"):
        pass
    return Run(shrinker.result), target, minimal


def diff(
    a: Run, b: Run, ignore: Sequence[str], chosen: AuditOptions = DEFAULTS
) -> diffing.Difference:
    first, second = (diffing.Side(run.states(with_end=True), judge(run, chosen)) for run in (a, b))
    return diffing.diff(first, second, ignore)
