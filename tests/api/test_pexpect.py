"""A pexpect test with one line changed, and the session's delays."""

import io
from itertools import pairwise

import pexpect
import pytest

from ptyscope.api import PexpectSession, export, load_run
from ptyscope.store.events import Input

ASKS = 'sh -c \'printf "Name? "; read a; stty -echo; printf "Word? "; read b; stty size; echo 東 $a; cat; exit 4\''


def an_old_test(child):
    child.logfile_read = log = io.StringIO()
    child.expect_exact("Name? ")
    child.sendline("Ada")
    assert child.expect(["Word", pexpect.EOF]) == 0
    child.setwinsize(10, 50)
    child.sendline("secret")
    child.expect(r"(\d+) (\d+)\s+東 Ada")
    size = child.match.groups()
    with pytest.raises(pexpect.TIMEOUT):
        child.expect("more", timeout=0.1)
    child.sendeof()
    child.expect(pexpect.EOF)
    child.close()
    return size, log.getvalue(), child.exitstatus


def test_it_behaves_as_under_pexpect_and_is_recorded():
    child = PexpectSession(ASKS, encoding="utf-8", name="old")
    assert an_old_test(child) == an_old_test(pexpect.spawn(ASKS, encoding="utf-8"))
    child.assert_clean()
    run = load_run("old")
    assert (run.screen().columns, run.screen().lines[:3]) == (
        50,
        ["Name? Ada", "Word? 10 50", "東 Ada"],
    )
    assert [e.payload.data for e in run.events() if isinstance(e.payload, Input)] == [
        b"Ada\n",
        b"*\n",
        b"\x04",
    ]


def test_the_fixture_spawns_it_and_its_audit_can_fail(ptyscope):
    child = ptyscope.pexpect("printf", [r"Fetching the timetable\033[?25l"])
    child.expect(pexpect.EOF)
    assert child.screen().find("timetable").x == 13
    with pytest.raises(AssertionError, match="cursor hidden"):
        child.assert_clean()


def test_keys_can_be_slow_a_repaint_is_waited_for_and_a_run_is_exported(ptyscope):
    script = "trap 'sleep 0.4; echo repainted' WINCH; echo ready; while :; do sleep 0.05; done"
    session = ptyscope.spawn(["sh", "-c", script])
    session.wait_for("ready")
    session.type("ab", delay=0.05)
    session.press("c", "d", delay=0.05)
    session.resize(50, 10)
    assert "repainted" in session.wait_for_repaint().text
    export(session.run(), "a.cast.gz", keys=True)
    times = [e.micros for e in load_run("a.cast.gz").events() if isinstance(e.payload, Input)]
    assert [b - a >= 50_000 for a, b in pairwise(times)][::2] == [True, True]
