"""How long a hunt takes, and what it has found: for people, for programs and for CI."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

from ..base.errors import PtyscopeError
from ..base.wording import counted, printable
from .output import paint, print_json, write_bytes
from .verdicts import print_finding

if TYPE_CHECKING:
    from ..lab.hunt.reports import Kept
    from ..lab.hunt.search import Findings

_UNITS = {"": 1, "s": 1, "m": 60, "h": 3600}


def seconds_of(text: str) -> float:
    match = re.fullmatch(r"([0-9]{1,6}(?:\.[0-9]+)?)([smh]?)", text.strip())
    if not (match and float(match[1])):
        raise PtyscopeError(f'"{text}" is not a time; give one such as 90s or 5m')
    return float(match[1]) * _UNITS[match[2]]


def report_a_hunt(
    name: str, found: "Findings", kept: list["Kept"], junit: Path | None = None, json: bool = False
) -> None:
    from ..audit.reports.junit import faults_to_junit

    summary = _summary_of(found)
    if junit:
        faults = [(each.fault.finding, each.command) for each in kept]
        write_bytes([faults_to_junit(name, summary, faults)], junit)
    if json:
        counts = {
            "trials": found.trials,
            "discarded": found.discarded,
            "seconds": round(found.seconds, 1),
        }
        print_json(counts | {"faults": [each.as_json() for each in kept]})
        return
    verdict = _verdict_of(found, kept)
    verdict = paint(verdict, {"PASS": "green", "FAIL": "red"}.get(verdict, "yellow"))
    print(verdict, paint(printable(name), "bold"), f"({summary}, {counted(len(kept), 'fault')})")
    for each in kept:
        print_finding(each.fault.finding, verbose=False)
        print(paint("    see it:", "bold"), f"ptyscope report {each.run[:8]} --open")
        print(paint("    run it:", "bold"), printable(each.command))
        print(paint("    post it:", "bold"), printable(each.issue.path))


def write_the_summary(name: str, found: "Findings", kept: list["Kept"], folder: Path) -> None:
    """In Markdown, for the page of a CI job. It quotes no more of a run than its issue does."""
    from ..audit.reports.markdown import code
    from ..base.credentials import masked_command

    parts = [
        f"## {_verdict_of(found, kept)}: a hunt in {code(masked_command(name))}",
        f"{_summary_of(found)}, {counted(len(kept), 'fault')}.",
    ]
    for each in kept:
        fault = each.fault.finding
        parts += [
            f"### {fault.rule}{' (accepted)' * fault.accepted}",
            *each.issue.gist,
            f"Its issue is {code(each.issue.path.relative_to(folder).as_posix())}.",
        ]
    write_bytes([("\n\n".join(parts) + "\n").encode()], folder / "summary.md")


def _summary_of(found: "Findings") -> str:
    return f"{counted(found.trials, 'trial')} in {found.seconds:.0f} s, {found.discarded} discarded"


def _verdict_of(found: "Findings", kept: list["Kept"]) -> str:
    if any(not each.fault.finding.accepted for each in kept):
        return "FAIL"
    return "NOTHING JUDGED" if found.discarded == found.trials else "PASS"
