"""An audit, for people to read."""

from collections import Counter
from typing import TYPE_CHECKING

from ..store.text import counted, printable
from .output import paint, print_table

if TYPE_CHECKING:
    from ..audit.verdict import Audit, Check, Finding

OUTCOME_COLORS = {"pass": "green", "fail": "red", "warn": "yellow", "not-applicable": "dim"}
_LINES_SHOWN = 4


def print_audit(audit: "Audit", verbose: bool = False) -> None:
    verdict = paint("PASS", "green") if audit.passed else paint("FAIL", "red")
    outcomes = Counter(check.outcome for check in audit.checks)
    tally = ", ".join(f"{outcomes[name]} {name}" for name in OUTCOME_COLORS if outcomes[name])
    print(verdict, paint(printable(audit.name or audit.run[:8]), "bold"), f"(checks: {tally})")
    for found in audit.findings:
        print_finding(found, verbose)
    explained = {(found.rule, found.state) for found in audit.findings}
    listed = [
        check
        for check in audit.checks
        if verbose
        or (check.outcome in ("fail", "warn") and _adds_something(check, explained, audit))
    ]
    if listed:
        print()
        rows = [
            (check.outcome, check.rule, check.state, "accepted: " * check.accepted + check.reason)
            for check in listed
        ]
        print_table(("outcome", "rule", "state", "reason"), rows, OUTCOME_COLORS)


def print_finding(found: "Finding", verbose: bool) -> None:
    label = paint(found.severity, "red" if found.severity == "error" else "yellow")
    notes = [f"before {printable(found.state)}"] * (found.state != "end")
    notes += [counted(found.repeats, "time")] * (found.repeats > 1) + ["accepted"] * found.accepted
    place = f"seq {found.seq}, byte {found.offset}: {found.sequence}"
    print(f"\n  {label} {found.rule} at {place}", *[f"({', '.join(notes)})"] * bool(notes))
    print(f"    {printable(found.explanation)}")
    shown = (
        found.lines
        if verbose or len(found.lines) <= _LINES_SHOWN + 1
        else found.lines[:_LINES_SHOWN]
    )
    for line in shown:
        print(paint("    │", "dim"), printable(line if verbose else line[:100]))
    if len(shown) < len(found.lines):
        print(paint(f"    │ … and {len(found.lines) - len(shown)} more (--verbose)", "dim"))


def _adds_something(check: "Check", explained: set[tuple[str, str]], audit: "Audit") -> bool:
    repeats = (found.explanation in check.reason for found in audit.findings)
    return (check.rule, check.state) not in explained or not any(repeats)
