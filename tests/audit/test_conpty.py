"""What ConPTY may have drawn is not blamed on the program."""

from dataclasses import replace
from pathlib import Path

import pytest

from ptyscope.api import Run, export, load_run
from ptyscope.base.keys import TEXT, in_plain_spelling, without_text
from ptyscope.store.recording import ListRecording
from support import FAULTS


def by_way_of_conpty(run):
    first, *rest = run.events()
    started = replace(first.payload, between="ConPTY")
    return Run(ListRecording([first._replace(payload=started), *rest], "windows"))


def severities(run, rule):
    return {found.severity for found in run.audit().findings if found.rule == rule}


def test_a_repaint_after_a_resize_only_warns_and_in_a_cast_too():
    direct = load_run(FAULTS / "stale-width.cast")
    (rule, *_) = (found.rule for found in direct.audit().findings if found.severity == "error")
    export(by_way_of_conpty(direct), Path("a.cast"))
    for run in (by_way_of_conpty(direct), load_run(Path("a.cast"))):
        assert severities(run, rule) == {"warning"}
        assert "fail" not in {check.outcome for check in run.audit().checks}


def test_the_queries_that_conpty_may_have_asked_are_not_judged():
    direct = load_run(FAULTS / "unanswered-query.cast")
    assert severities(direct, "query-unanswered")
    audit = by_way_of_conpty(direct).audit()
    checks = [check for check in audit.checks if check.rule == "query-unanswered"]
    assert {check.outcome for check in checks} == {"not-applicable"}
    assert "ConPTY stood between" in checks[-1].skipped[0]


@pytest.mark.parametrize(
    ("sent", "plain"),
    [
        (b"\x1b[221;27;29;1;8;1_", b"\x1d"),
        (b"\x1b[13;28;13;1;0;1_\x1b[13;28;13;0;0;1_", b"\r"),
        (b"\x1b[38;72;0;1;256;1_", b"\x1b[A"),
        (b"\x1b[16;42;0;1;16;1_", b""),
    ],
)
def test_keys_in_conptys_spelling_are_read(sent, plain):
    assert in_plain_spelling(sent) == plain


def test_text_in_conptys_spelling_is_not_kept():
    assert (
        without_text(b"\x1b[80;25;112;1;0;1_\x1b[0;0;233;1;0;1_\x1b[13;28;13;1;0;1_")
        == TEXT + b"\r"
    )
