"""Whole hunts, through the command line."""

import json
import shlex
import signal
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import psutil
import pytest

from ptyscope.lab.scenario import load_scenario
from support import PTYSCOPE, ROOT, cli, cli_json, is_running, need, python, wait_until
from support.lab import lab

pytestmark = pytest.mark.slow
DEPLOY = [sys.executable, ROOT / "examples/deploy.py"]
# A key draws a shorter word over a longer one, and a resize draws the screen afresh.
STALE = """
import os, signal, tty
tty.setraw(0)
word = "watermelon"
def draw(*_): os.write(1, f"\\x1b[H\\x1b[JFruit\\r\\n{word}\\r\\nKeys\\r\\nHelp".encode())
os.write(1, b"\\x1b[?1049h"); draw(); signal.signal(signal.SIGWINCH, draw)
while key := os.read(0, 1):
    if key == b"n":
        word = "fig"; os.write(1, b"\\x1b[2Hfig")
"""


@pytest.fixture(autouse=True)
def quickly():
    Path("ptyscope.toml").write_text("[lab]\nquiet_ms = 200\n")


def hunt(*arguments, status):
    return json.loads(cli("hunt", "--json", *arguments, status=status).stdout)


def scenario(*steps):
    Path("keys.toml").write_text(f"steps = [{', '.join(steps)}]")
    return ["--scenario", "keys.toml"]


def test_it_finds_the_narrow_window_and_leaves_one_run_and_a_scenario_that_fails():
    found = hunt("--trials", "6", "-o", "out", "--junit", "hunt.xml", "--", *DEPLOY, status=1)
    (fault,) = found["faults"]
    assert (found["trials"], found["discarded"], fault["proof"]) == (6, 0, "twin")
    assert [run["id"] for run in cli_json("runs")] == [fault["run"]]
    shrunk = load_scenario(fault["scenario"], {})
    assert (len(shrunk.steps), shrunk.references) == (1, ("twin",))
    assert "proved by the twin" in cli(*shlex.split(fault["command"])[1:], status=1).stdout
    assert ElementTree.parse("hunt.xml").find("testsuite").get("failures") == "1"


def test_a_sound_program_passes_and_leaves_nothing():
    need("less")
    keys = scenario('{ action = "start" }', '{ action = "press", keys = ["space"] }')
    assert hunt("--trials", "12", *keys, "--", "less", ROOT / "README.md", status=0)["faults"] == []
    assert cli_json("runs") == []


def test_stale_cells_are_found_in_the_first_trial_and_in_a_test(ptyscope):
    keys = scenario(
        '{ action = "start" }', *(f'{{ action = "keys", text = "{k}" }}' for k in "xnx")
    )
    (fault,) = hunt("--trials", "1", *keys, "--", *python(STALE), status=1)["faults"]
    assert (fault["proof"], "figermelon" in fault["shown"], "fig" in fault["expected"]) == ("redraw", True, True)  # fmt: skip
    assert [step.text for step in load_scenario(fault["scenario"], {}).steps] == [None, "n"]
    app = ptyscope.spawn(python(STALE))
    app.wait_for("watermelon")
    app.type("n")
    app.wait_for("fig")
    with pytest.raises(AssertionError, match="What a redraw shows"):
        app.assert_survives_resizes()


def test_an_agents_fault_is_proved_by_its_document_and_can_be_accepted():
    assert lab("--provider", "sample", "--no-window", "--scenario", "document")["passed"]
    Path("ptyscope.toml").write_text('[lab]\nquiet_ms = 200\n[[accept]]\nrule = "rows-lost"')
    found = hunt("--provider", "sample", "--fault", "lose-rows", "--trials", "1", status=0)
    assert [(f["rule"], f["proof"], f["accepted"]) for f in found["faults"]] == [("rows-lost", "document", True)]  # fmt: skip


def test_a_step_that_waits_under_a_spinner_is_held_to_the_document():
    Path("held.toml").write_text(
        'references = ["document"]\nsteps = [{ action = "start" }, { state = "held", action = "submit", text = "go", '
        'reply = [{ document = 1, stop_after = 500 }], until = "held", settle = false, wait_ms = 800 }]'
    )
    checks = lab("--provider", "sample", "--no-window", "--scenario", "held.toml")["checks"]
    assert any(each["state"] == "held" and "document's" in each["reason"] for each in checks)


def test_a_program_that_dies_of_a_resize_is_a_fault():
    keys = scenario('{ action = "start" }', '{ action = "resize", size = "50x20" }')
    (fault,) = hunt("--provider", "sample", "--fault", "crash", "--trials", "1", *keys, status=1)[
        "faults"
    ]
    assert "exited with 3" in fault["explanation"]
    cli(*shlex.split(fault["command"])[1:], status=1)


def test_if_every_trial_is_discarded_it_says_why():
    done = cli("hunt", "--trials", "3", *scenario('{ action = "start", wait_for = "never" }'), "--", "echo", "a", status=2)  # fmt: skip
    assert "3 discarded" in done.stdout
    assert "'never' appeared" in done.stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_hunt_leaves_nothing_running(number):
    keys = scenario('{ action = "start" }', '{ action = "keys", text = "n" }')
    command = [*PTYSCOPE, "hunt", "--json", "--time", "5m", *keys, "--", *python(STALE)]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        # A shell's background job inherits that it is ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as hunting:
        assert any("has a fault" in line for line in hunting.stderr)
        family = wait_until(lambda: (f := psutil.Process(hunting.pid).children(True))[2:] and f)
        hunting.send_signal(number)
        printed = hunting.communicate()[0]
    wait_until(lambda: not any(is_running(each.pid) for each in family))
    if number == signal.SIGINT:
        assert (hunting.returncode, len(json.loads(printed)["faults"])) == (1, 1)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("", "name what to hunt in"),
        ("--provider codex", "never uses your account"),
        ("--provider sample:both", "one mode at a time"),
        ("--time soon -- true", "such as 90s or 5m"),
    ],
)
def test_wrong_usage_starts_nothing(arguments, said, monkeypatch):
    monkeypatch.setenv("PTYSCOPE_REAL_PROVIDERS", "1")
    assert said in cli("hunt", *arguments.split(), status=2).stderr
