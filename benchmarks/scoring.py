"""How often the audit is right: precision and recall by rule, on recordings whose truth is known."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from support import HELD_OUT, MORE_PROGRAMS, PROGRAMS, REPORTED
from support.scoreboard import (
    Case,
    agents,
    findings_of,
    found_in,
    generated,
    labelled,
    slips,
    small_faults,
)

# No change was ever tried against these seeds.
SEEDS, SEED_OF_SLIPS, SLIPS_IN_EACH = range(9100, 9110), 9000, 8


def scoreboard(_: Path) -> None:
    tuned = [
        *labelled(REPORTED),
        *labelled(PROGRAMS),
        *labelled(MORE_PROGRAMS),
        *small_faults(),
        *agents(),
    ]
    held_out = list(labelled(HELD_OUT))
    score("Recordings that the rules were written from", tuned)
    score("Generated sessions", generated(SEEDS))
    score("Held-out programs", held_out)
    score_slips("Slips in the first", [case for case in tuned if "-alt-" not in case.name])
    score_slips("Slips in the held-out programs", held_out)


def score(title: str, cases: Iterable[Case]) -> None:
    """A rule's report is right if the label accepts it, or as a side effect of a fault that was named."""
    wanted, named, reported, wrong, total = (Counter[str]() for _ in range(5))
    for case in cases:
        findings = findings_of(case.recording)
        rules = {found.rule for found in findings}
        right = rules & case.rules
        reported.update(rules)
        wrong.update(() if right else rules)
        if case.rules:
            total.update(faulty=1, named=int(bool(right)))
            wanted.update(right or [min(case.rules)])
            named.update(right)
        else:
            has_an_error = any(found.severity == "error" for found in findings)
            total["healthy"] += 1
            total["errors" if has_an_error else "warnings"] += int(bool(findings))
    print(f"\n{title}: {share(total['named'], total['faulty'])} faults named by a right rule")
    print(
        f"  of {total['healthy']} healthy, {total['errors']} got an error and {total['warnings']} a warning"
    )
    print(f"  {'rule':20}{'precision':20}recall")
    for rule in sorted(wanted | reported):
        precision = share(reported[rule] - wrong[rule], reported[rule])
        print(f"  {rule:20}{precision:20}{share(named[rule], wanted[rule])}")


def score_slips(title: str, cases: list[Case]) -> None:
    planted = found = at_the_event = 0
    for slip in slips(cases, SLIPS_IN_EACH, SEED_OF_SLIPS):
        seqs = found_in(slip)
        planted += 1
        found += int(bool(seqs))
        at_the_event += int(slip.seq in seqs)
    print(
        f"\n{title}: {share(found, planted)} found, {share(at_the_event, planted)} at the very event"
    )


def share(part: int, whole: int) -> str:
    return f"{part}/{whole} ({part / whole:.0%})" if whole else "-"
