"""Gives a file that was made from a run the verdict of that run.

A cast has no window, and scrubbing and shrinking change what rules go by. So the sender audits the
file, and notes in it each rule that comes out otherwise. The receiver's audit follows those notes.
"""

import re
from collections.abc import Collection
from dataclasses import replace
from typing import Literal

from ..store.events import Origin, RunStarted
from ..store.recording import Recording
from .rules.artifacts import ArtifactsValid
from .verdict import OUTCOMES, Audit

Gravest = Literal["pass", "warn", "fail"]
_DID: dict[Gravest, str] = {"warn": "had warnings of", "fail": "failed"}
_LACKS_IT = "this file lacks what the rule needs, which the run that it was made from had"
_IN_OLDER_FILES = "failed_before_scrubbing"  # a key of the header, with a list of rules


def differences(of_the_run: Audit, of_the_file: Audit) -> dict[str, Gravest]:
    """The rules that judge the two otherwise, each with its outcome in the run."""
    run, file = gravest_outcomes(of_the_run), gravest_outcomes(of_the_file)
    return {rule: outcome for rule, outcome in run.items() if outcome != file[rule]}


def gravest_outcomes(audit: Audit) -> dict[str, Gravest]:
    gravest: dict[str, Gravest] = {}
    for check in audit.checks:
        before = gravest.setdefault(check.rule, "pass")
        if check.outcome == "fail" or (check.outcome == "warn" and before == "pass"):
            gravest[check.rule] = check.outcome
    return gravest


def with_notes(recording: Recording, outcomes: dict[str, Gravest]) -> Recording:
    if not outcomes:
        return recording
    started = recording.started
    origin = replace(started.origin or Origin(), outcomes=notes_in(started) | outcomes)
    return recording.with_start(replace(started, origin=origin))


def notes_in(started: RunStarted) -> dict[str, Gravest]:
    failed: list[str] = re.findall(
        r"[a-z]+(?:-[a-z]+)*", str(started.header.get(_IN_OLDER_FILES, ""))
    )
    notes: dict[str, Gravest] = dict.fromkeys(failed, "fail")
    return notes | (started.origin.outcomes if started.origin else {})


def follow_the_notes(audit: Audit, started: RunStarted, ignored: Collection[str]) -> None:
    notes = {rule: outcome for rule, outcome in notes_in(started).items() if rule not in ignored}
    if not notes:
        return
    here = gravest_outcomes(audit)
    for rule in notes.keys() & here.keys():
        if OUTCOMES.index(here[rule]) > OUTCOMES.index(notes[rule]):
            leave_unjudged(audit, rule, _LACKS_IT)
            here[rule] = "pass"
    last = next(check for check in reversed(audit.checks) if check.rule == ArtifactsValid.name)
    for outcome, did in _DID.items():
        unseen = [r for r in notes if notes[r] == outcome != here.get(r) and r in here]
        is_graver = OUTCOMES.index(outcome) >= OUTCOMES.index(last.outcome)
        if unseen and is_graver and ArtifactsValid.name not in ignored:
            last.outcome = outcome
            last.reason = (
                f"the run that this file was made from {did} {', '.join(sorted(unseen))}. "
                "The file does not hold the evidence, so that cannot be judged here; "
                "ask for a report, or for an export in the format events"
            )


def leave_unjudged(audit: Audit, rule: str, why: str) -> None:
    audit.findings = [found for found in audit.findings if found.rule != rule]
    checks = [check for check in audit.checks if check.rule == rule]
    for check in checks:
        check.outcome, check.reason, check.skipped = "not-applicable", why, []
    checks[-1].skipped = [f"{rule}, since {why}"]
