"""The main screen against the same steps in a roomy terminal."""

import re
from pathlib import Path

import pytest

from ptyscope.api import Run, open_store
from ptyscope.store.events import Mark, TwinShown
from support import cli, cli_json, recording

LIST = ["first apple", "second cherry", "third damson"]
UP = "\r\x1b[A\x1b[J"


def run(*steps, twins):
    shown = [step.replace("\n", "\r\n") for step in steps]
    return Run(recording(*shown, *twins, Mark("here"), size=(30, 4)))


def findings(*steps, lines, erased=()):
    made = run(*steps, twins=[TwinShown(tuple(lines), tuple(erased))])
    return [(found.rule, found.seq) for found in made.audit().findings if found.proof == "twin"]


def test_what_the_twin_has_taken_away_is_left_behind():
    steps = ["\n".join(LIST) + "\n", "It is closed"]
    assert findings(*steps, lines=["It is closed"], erased=LIST) == [("rows-left-behind", 2)]


def test_a_line_that_a_repaint_has_doubled():
    steps = ["first apple\nsecond cherry\n", UP + "\n".join(LIST)]
    ((rule, seq),) = findings(*steps, lines=LIST)
    assert (rule in ("rows-duplicated", "rows-left-behind"), seq) == (True, 2)


def test_a_line_that_was_wiped_and_stays_in_the_twin():
    steps = ["\n".join([*LIST, *LIST[0].split(), "a", "b"]), "\x1b[3J"]
    assert findings(*steps, lines=[*LIST, "first", "apple", "a", "b"]) == [("history-wiped", 2)]


@pytest.mark.parametrize(
    "steps",
    [
        ["first apple\nsecond cherry\n", "\x1b[2A\x1b[Jsecond cherry\nthird damson\n(scroll for others)"],
        ["working\n", UP + "first ap…\nsecond c…\nthird da…"],
        ["working\n", UP + "first\napple\nsecond\ncherry\nthird\ndamson"],
        ["first apple\nsecond cherry\n", "first apple\nthird damson"],
    ],
    ids=["paged", "cut", "wrapped", "a header that is only printed again"],
)  # fmt: skip
def test_coping_with_little_room_is_no_fault(steps):
    assert findings(*steps, lines=LIST, erased=["working"]) == []


def test_a_state_at_which_the_twins_differ_is_not_judged():
    twins = [TwinShown(("It is closed",), tuple(LIST)), TwinShown(("It is closed", "and more"))]
    audit = run("\n".join(LIST) + "\n", "It is closed", twins=twins).audit()
    assert audit.passed
    assert not any("roomy" in check.reason for check in audit.checks)


@pytest.mark.slow
def test_the_verdict_and_its_proof_go_with_each_file():
    twins = [TwinShown(("It is closed",), tuple(LIST))]
    with open_store() as opened:
        opened.add(run("\n".join(LIST) + "\n", "It is closed", twins=twins).recording)
    for name in ("a.cast", "a.jsonl"):
        cli("export", "-o", name)
        (found,) = cli_json("audit", name, status=1)["runs"][0]["findings"]
        assert (found["proof"], found["expected"]) == ("twin", ["It is closed"])
    cli("export", "--scrub", "-o", "b.cast")
    assert "rows-left-behind" in cli("audit", "b.cast", status=1).stdout
    page, scrubbed = (cli("report", "-o", "-", *flags).stdout for flags in ([], ["--scrub"]))
    assert "What a roomy terminal shows" in page
    assert "closed" not in scrubbed.partition("application/json")[2].partition("</script>")[0]
    assert not re.search("closed|cherry", Path("b.cast").read_text())
