"""Audits, for people, for programs and for CI."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..base.wording import counted, printable
from .options import Json, OptionGroup
from .output import folded, paint, print_json, print_table, write_bytes

if TYPE_CHECKING:
    from ..audit.verdict import Audit, Check, Finding

OUTCOME_COLORS = {"pass": "green", "fail": "red", "warn": "yellow", "not-applicable": "dim"}
_LINES_SHOWN = 4


class VerdictOptions(OptionGroup):
    def __init__(
        self,
        verbose: Annotated[
            bool, typer.Option("--verbose", "-v", help="List every check and every line.")
        ] = False,
        junit: Annotated[Path | None, typer.Option(metavar="FILE", help="Write JUnit XML.")] = None,
        json: Json = False,
    ) -> None:
        self._verbose, self._junit, self._json = verbose, junit, json
        self._audits: list[Audit] = []

    def add(self, audit: "Audit") -> None:
        if not self._json:
            if self._audits:
                print()
            print_audit(audit, self._verbose)
        self._audits.append(audit)

    def conclude(self, with_an_error: bool = False) -> None:
        from ..audit.reports.junit import to_junit

        if self._junit:
            write_bytes([to_junit(self._audits)], self._junit)
        if self._json:
            print_json({"runs": [audit.model_dump() for audit in self._audits]})
        if with_an_error:
            raise typer.Exit(2)
        raise typer.Exit(0 if all(audit.passed for audit in self._audits) else 1)


def print_audit(audit: "Audit", verbose: bool = False) -> None:
    verdict = paint("PASS", "green") if audit.passed else paint("FAIL", "red")
    if not audit.judged:
        verdict = paint("NOTHING JUDGED", "yellow")
    outcomes = Counter(check.outcome for check in audit.checks)
    tally = ", ".join(f"{outcomes[name]} {name}" for name in OUTCOME_COLORS if outcomes[name])
    print(verdict, paint(printable(audit.name or audit.run[:8]), "bold"), f"(checks: {tally})")
    if not audit.judged:
        print("  No rule applies: the recording shows no text.")
    elif not audit.passed and not any(c.outcome == "fail" and not c.accepted for c in audit.checks):
        print("  It has only warnings, which fail with --strict.")
    advised: set[str] = set()
    for found in audit.findings:
        print_finding(found, verbose)
        if found.advice and found.advice not in advised:
            advised.add(found.advice)
            advice = folded(f"advice: {found.advice}", "    ")
            print(advice.replace("advice:", paint("advice:", "bold"), 1))
    skipped = dict.fromkeys((check.state, what) for check in audit.checks for what in check.skipped)
    if not verbose:  # or else the table says it
        for state, what in skipped:
            print(paint(f"  not judged before {printable(state)}: {what}", "dim"))
    listed = audit.checks if verbose else _worth_listing(audit)
    if listed:
        print()
        rows = [(check.outcome, check.rule, check.state, check.full_reason) for check in listed]
        header = ("outcome", "rule", "state", "reason")
        print_table(header, rows, OUTCOME_COLORS, ends_in_prose=True)


def print_finding(found: "Finding", verbose: bool) -> None:
    from ..audit.verdict import REFERENCES

    label = paint(found.severity, "red" if found.severity == "error" else "yellow")
    notes = [] if found.party == "unknown" else [f"the {found.party}'s fault"]
    if found.state != "end":
        notes.append(f"before {printable(found.state)}")
    if found.proof in REFERENCES:
        notes.append(f"proved by the {found.proof}")
    if found.repeats > 1:
        notes.append(counted(found.repeats, "time"))
    if found.accepted:
        notes.append("accepted")
    aside = f" ({', '.join(notes)})" if notes else ""
    print(f"\n  {label} {found.rule} at {found.place}{aside}")
    print(folded(printable(found.explanation), "    "))
    if found.markers_guessed:
        print(folded("Its markers were guessed (see --marker and --no-markers).", "    "))
    if found.proof in REFERENCES:
        print_rows("What stands", found.shown)
        print_rows(REFERENCES[found.proof], found.expected)
        return
    shown = (
        found.lines
        if verbose or len(found.lines) <= _LINES_SHOWN + 1 or found.proof == "scenario"
        else found.lines[:_LINES_SHOWN]
    )
    for line in shown:
        print(
            paint("    │", "dim"),
            printable(line if verbose or found.proof == "scenario" else line[:100]),
        )
    if len(shown) < len(found.lines):
        print(paint(f"    │ … and {len(found.lines) - len(shown)} more (--verbose)", "dim"))


def print_rows(title: str, rows: list[str]) -> None:
    print(paint(f"    {title}:", "dim"))
    for row in rows:
        print(paint("    │", "dim"), printable(row))


def _worth_listing(audit: "Audit") -> list["Check"]:
    """The failures and warnings that say something new: not a finding again, nor the one before."""
    said: dict[str, str] = {}
    explanations = tuple(found.explanation for found in audit.findings)
    listed: list[Check] = []
    for check in audit.checks:
        if check.outcome in ("fail", "warn") and not check.reason.startswith(explanations):
            if said.get(check.rule) != check.reason or "-scrollback-" not in check.state:
                listed.append(check)
            said[check.rule] = check.reason
    return listed
