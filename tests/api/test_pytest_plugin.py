import re
import shlex
from pathlib import Path

import pytest

from support import cli, run_pytest
from support.report import data_of

SUITE = """
import sys
from ptyscope.lab.providers import sample_agent

def drive(ptyscope, faults):
    app = ptyscope.spawn(sample_agent.command(faults), size=(80, 20))
    app.wait_for("Type a message")
    app.send("40 lines\\r")
    app.wait_for("SCROLL-040")
    app.resize(50, 20)
    app.wait_for("\\n" + "─" * 50 + "\\nType")
    assert "SCROLL-040" in app.wait_until_settled().text
    app.assert_clean()

def test_good(ptyscope): drive(ptyscope, [])
def test_bad(ptyscope): drive(ptyscope, ["duplicate-rows"])
"""


@pytest.mark.slow
def test_a_failing_test_keeps_its_recording_and_says_how_to_inspect_it():
    said = run_pytest(SUITE)
    assert "1 failed, 1 passed" in said
    (command,) = re.findall(r"^ptyscope (audit .*)", said, re.M)
    assert "FAIL test_bad" in cli(*shlex.split(command), status=1).stdout
    assert re.search(r"rows-duplicated at seq .*\n.*│ SCROLL-0", said)
    (page,) = re.findall(r"^report: (.*)", said, re.M)
    assert Path(page).parent.samefile(".ptyscope")
    assert data_of(Path(page).read_bytes())["problems"][0]["rule"] == "rows-duplicated"


SCOPES = """
import pytest

def start(spawner, word):
    app = spawner.spawn(["sh", "-c", f"echo {word}; cat"])
    app.wait_for(word)
    return app

@pytest.fixture
def bad_set_up(ptyscope): start(ptyscope, "set-up"); raise ValueError
@pytest.fixture
def bad_tear_down(ptyscope): yield start(ptyscope, "tear-down"); raise ValueError
@pytest.fixture(scope="module")
def shared(ptyscope_module): return start(ptyscope_module, "module")
@pytest.fixture(scope="session")
def everyones(ptyscope_session): return start(ptyscope_session, "session")

def test_set_up(bad_set_up): pass
def test_tear_down(bad_tear_down): pass
def test_module(shared): assert False
def test_session(everyones): assert False
def test_the_shared_programs_still_run(shared, everyones):
    shared.type("more"); shared.wait_for("more")
def test_passes(ptyscope): start(ptyscope, "passes")
"""


@pytest.mark.slow
@pytest.mark.parametrize("workers", ["0", "3"])
def test_recordings_are_kept_at_every_phase_and_scope_with_xdist_too(workers):
    said = run_pytest(SCOPES, "-n", workers)
    assert "2 failed, 3 passed, 2 errors" in said
    shown = [
        cli(*shlex.split(line)).stdout for line in re.findall(r"^ptyscope (show .*)", said, re.M)
    ]
    assert {text.split()[0] for text in shown} == {"set-up", "tear-down", "module", "session"}
    assert len(list(Path(".ptyscope").glob("*.html"))) == len(shown)


SNAPSHOT = """
from ptyscope.api import Screen

def test(ptyscope, snapshot):
    app = ptyscope.spawn(["sh", "-c", "date +%T; tput setaf COLOUR; echo hello; echo end"])
    assert app.wait_for("end").dump(styles=True, mask=Screen.CLOCKS) == snapshot
"""


@pytest.mark.slow
def test_snapshots_are_syrupys():
    assert "1 snapshot generated" in run_pytest(
        SNAPSHOT.replace("COLOUR", "1"), "--snapshot-update"
    )
    assert "1 snapshot passed" in run_pytest(SNAPSHOT.replace("COLOUR", "1"))
    said = run_pytest(SNAPSHOT.replace("COLOUR", "12"), "--snapshot-no-colors")
    assert re.search(r"- +‹foreground=1›hello‹/›\n(.*\n)?.*\+ +‹foreground=12›hello‹/›", said)


def test_the_plugin_imports_nothing_in_other_suites():
    suite = "import sys\ndef test(): assert {m for m in sys.modules if 'ptyscope.' in m} == {'ptyscope.api', 'ptyscope.api.pytest_plugin'}"
    assert "1 passed" in run_pytest(suite)


TIMES_OUT = """
def test(ptyscope):
    ptyscope.spawn(["cat"]).wait_for("never", timeout=0.1)
"""


@pytest.mark.slow
def test_a_wait_that_times_out_is_shown_at_the_tests_own_line_without_our_source():
    said = run_pytest(TIMES_OUT)
    assert "'never' did not appear" in said
    assert "test_mine.py:3: WaitError" in said
    assert "live_run.py" not in said
    assert "live_run.py" in run_pytest(TIMES_OUT, "--full-trace")
