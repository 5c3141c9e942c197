import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from support import cli

SUITE = """
import sys
from ptyscope.recorder import sample_agent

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


def run_pytest(suite):
    Path("test_mine.py").write_text(suite)
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-q",
        "-p",
        "no:xdist",
        "--rootdir",
        ".",
        "test_mine.py",
    ]
    return subprocess.run(command, capture_output=True, text=True).stdout


@pytest.mark.slow
def test_a_failing_test_keeps_its_recording_and_says_how_to_inspect_it():
    said = run_pytest(SUITE)
    assert "1 failed, 1 passed" in said
    (command,) = re.findall(r"^ptyscope (audit .*)", said, re.M)
    assert "FAIL test_bad" in cli(*shlex.split(command), status=1).stdout


def test_the_plugin_imports_nothing_in_other_suites():
    suite = "import sys\ndef test(): assert {m for m in sys.modules if 'ptyscope.' in m} == {'ptyscope.api', 'ptyscope.api.pytest_plugin'}"
    assert "1 passed" in run_pytest(suite)
