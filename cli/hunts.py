"""What a hunt has found, for people, for programs and for CI."""

from pathlib import Path
from typing import TYPE_CHECKING

from ..base.wording import counted, printable
from .output import paint, print_json, write_bytes
from .verdicts import print_finding

if TYPE_CHECKING:
    from ..lab.hunt.reports import Kept
    from ..lab.hunt.search import Findings


def report_a_hunt(
    name: str, found: "Findings", kept: list["Kept"], junit: Path | None = None, json: bool = False
) -> None:
    from ..audit.reports.junit import faults_to_junit

    summary = (
        f"{counted(found.trials, 'trial')} in {found.seconds:.0f} s, {found.discarded} discarded"
    )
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
    verdict = paint("PASS", "green")
    if any(not each.fault.finding.accepted for each in kept):
        verdict = paint("FAIL", "red")
    elif found.discarded == found.trials:
        verdict = paint("NOTHING JUDGED", "yellow")
    print(verdict, paint(printable(name), "bold"), f"({summary}, {counted(len(kept), 'fault')})")
    for each in kept:
        print_finding(each.fault.finding, verbose=False)
        print(paint("    see it:", "bold"), f"ptyscope report {each.run[:8]} --open")
        print(paint("    run it:", "bold"), printable(each.command))
