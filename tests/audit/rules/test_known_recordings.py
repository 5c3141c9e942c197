"""The audit on recordings whose truth is known. benchmarks/scoring.py has the figures."""

import json
from pathlib import Path

import pytest

from ptyscope.projection.ledger import ledger
from support import ROOT
from support.scoreboard import recording_named, summary

DATA = ROOT / "tests/data"
FILE = DATA / "findings.txt"
KNOWN = {
    name.strip(): findings.strip()
    for name, _, findings in (line.partition("|") for line in FILE.read_text().splitlines())
}
LABELS = {
    f"{folder}/{name}": set(label["rules"])
    for folder in ("reported", "programs", "more-programs")
    for name, label in json.loads((DATA / folder / "labels.json").read_text()).items()
}


@pytest.mark.parametrize("name", KNOWN)
def test_a_recording_gives_its_known_findings(name):
    assert summary(recording_named(name)) == KNOWN[name]


def test_the_known_findings_are_those_that_the_labels_ask_for():
    wrong = set()
    for name, rules in LABELS.items():
        found = {finding.split()[1] for finding in KNOWN[name].split("; ") if finding}
        if not (found & rules if rules else not found):
            wrong.add(Path(name).name)
    assert wrong == {
        "python-cut-bytes.cast.gz",  # a lone U+FFFD may be meant
        "rich-fixed-width.cast.gz",  # new rules at the old width look like content of a fixed width
        "shrunk-frame-leaves-top.cast",  # only its words tell a dialog's head from a finished line
        "tabulate-wide.cast.gz",  # a table that is only printed may be the text of a file
    }


@pytest.mark.parametrize(
    "name",
    [
        "programs/ora-wide.cast",
        "programs/rich-panel-narrow.cast",
        "more-programs/halo-long.cast.gz",
        "more-programs/yaspin-print.cast.gz",
    ],
)
def test_passing_over_a_spinners_frames_changes_no_finding(name, monkeypatch):
    monkeypatch.setattr(ledger.Ledger, "_is_routine", lambda *_: False)
    assert summary(recording_named(name)) == KNOWN[name]
