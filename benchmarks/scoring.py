"""How often the audit is right, on recordings whose truth is known. Errors and warnings count apart."""

import multiprocessing
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from ptyscope.api import load_run
from support import HELD_OUT, MORE_PROGRAMS, PROGRAMS, REPORTED, ROOT, printed, recording
from support.scoreboard import (
    Case,
    agents,
    findings_of,
    found_in,
    generated,
    hunted,
    labelled,
    missed_by_the_references,
    slips,
    small_faults,
)

# No change was ever tried against these seeds.
SEEDS, SEED_OF_SLIPS, SLIPS_IN_EACH = range(9100, 9110), 9000, 8
PUBLIC = ROOT.parent / "shared/data/public/terminal"
# A reference and the bytes may differ on whether a stale line was finished, or on what took a lost one.
FAMILIES = {"rows-left-behind": "rows-duplicated", "history-wiped": "rows-lost"}


def scoreboard(scratch: Path) -> None:
    tuned = [
        *labelled(REPORTED),
        *labelled(PROGRAMS),
        *labelled(MORE_PROGRAMS),
        *small_faults(),
        *agents(),
    ]
    held_out = list(labelled(HELD_OUT))
    print("The rules were written from these:")
    score("hunted, open", hunted("open", scratch))
    score("by hand", tuned)
    score_slips("slips in those", [case for case in tuned if "-alt-" not in case.name])
    score("printed files", printed_files())
    score("other people's", public())
    print("\nNo rule was written from these:")
    score("hunted, closed", hunted("closed", scratch))
    score("by hand", held_out)
    score_slips("slips in those", held_out)
    score("generated", generated(SEEDS))


def printed_files() -> Iterator[Case]:
    for path in printed.FILES:
        for way in (printed.by_itself, printed.twice_in_a_shell):
            yield Case(path.name, recording(*way(path), size=(80, 24)), frozenset())


def public() -> Iterator[Case]:
    """Real sessions, where that folder is there. The rest of it tests emulators, and garbles on purpose."""
    for pattern in ("pyte-*", "*-tmux_*", "*-vim_*", "*-ll.*", "*sh_ls*", "*-history.*"):
        for path in sorted(PUBLIC.glob(pattern)):
            columns, rows = map(int, path.suffixes[-2][1:].split("x"))
            yield Case(path.name, load_run(path, size=(columns, rows)).recording, frozenset())


def score(title: str, cases: Iterable[Case]) -> None:
    total, missed = Counter[str](), missed_by_the_references()
    cases = list(cases)
    with multiprocessing.Pool() as pool:
        all_findings = pool.map(findings_of, [case.recording for case in cases], 8)
    for case, findings in zip(cases, all_findings, strict=True):
        worst = min((found.severity for found in findings), default="nothing")
        if case.name.partition(",")[0] in missed:
            total.update(["missed", f"missed {worst}"])
        elif case.rules:
            rules = {found.rule for found in findings if found.severity == worst}
            total.update(["faulty", f"faulty {worst}"])
            total["named"] += worst == "error" and not family(rules).isdisjoint(family(case.rules))
        else:
            total.update(["healthy", f"healthy {worst}"])

    def both(label: str) -> str:
        errors, warnings = (
            share(total[f"{label} {s}"], total[label]) for s in ("error", "warning")
        )
        return f"{errors} fail, {warnings} only warn"

    print(f"  {title}")
    if total["faulty"]:
        print(f"    faulty:  {both('faulty')}; {total['named']} fail by a rule of the label's kind")
    print(f"    healthy: {both('healthy')}")
    if total["missed"]:
        print(f"    set aside, with a fault that the references missed: {both('missed')}")


def family(rules: Iterable[str]) -> set[str]:
    return {FAMILIES.get(rule, rule) for rule in rules}


def score_slips(title: str, cases: list[Case]) -> None:
    total = Counter[str]()
    for slip in slips(cases, SLIPS_IN_EACH, SEED_OF_SLIPS):
        added = found_in(slip)
        total.update(["planted", min((found.severity for found in added), default="nothing")])
        total["exact"] += any(found.seq == slip.seq for found in added)
    errors, warnings, exact = (
        share(total[what], total["planted"]) for what in ("error", "warning", "exact")
    )
    print(f"  {title}\n    {errors} fail, {warnings} only warn; {exact} at the very event")


def share(part: int, whole: int) -> str:
    return f"{part}/{whole} ({part / whole:.0%})" if whole else "-"
