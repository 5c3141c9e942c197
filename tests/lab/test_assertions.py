"""What a scenario's steps expect, and scenarios that are made from a run."""

import tomllib
from pathlib import Path

import pytest

from ptyscope.api import PtyscopeError, Run, Session, export, load_run
from ptyscope.lab import driver
from ptyscope.lab.experiment import Conditions, run_apart
from ptyscope.lab.providers.installer import Program
from ptyscope.lab.providers.profiles import for_command
from ptyscope.lab.scenario import load_scenario
from ptyscope.store.events import Input, Mark, ProcessEnded, Redraw
from support import cli, recording
from support.lab import lab, outcomes

GREETS = r"printf '\033[1;%sm%s\033[m, pid %s, at %s\n' $0 $1 $$ $(date +%T); exec cat"


def with_steps(*steps):
    Path("s.toml").write_text("steps = [" + ", ".join(f"{{ {step} }}" for step in steps) + "]")
    return "--no-window", "--scenario", "s.toml"


def test_texts_that_must_and_must_not_stand_are_judged_from_the_log():
    options = with_steps(
        'state = "up", action = "start", expect = ["one two", "four"], expect_not = "three"'
    )
    audit = lab(*options, "--", "sh", "-c", "echo one; echo two; echo three; cat", status=1)
    assert [(each["kind"], each["proof"]) for each in audit["findings"]] == [
        ("missing", "scenario"),
        ("unwanted", "scenario"),
    ]
    cli("export", "-o", "a.cast")
    assert [each.explanation for each in load_run("a.cast").audit().findings] == [
        each["explanation"] for each in audit["findings"]
    ]


@pytest.mark.slow
def test_a_snapshot_holds_styles_leaves_out_masks_and_is_written_by_one_flag():
    options = with_steps(
        """action = "start", snapshot = "kept/a.txt", mask = ["CLOCKS", 'pid \\d+']"""
    )
    program = ["--", "sh", "-c", GREETS]
    assert "--update-snapshots" in cli("lab", *options, *program, "32", "Hello", status=2).stderr
    lab(*options, "--update-snapshots", *program, "32", "Hello")
    snapshot = Path("kept/a.txt")
    assert snapshot.read_text() == "‹foreground=2 bold›Hello‹/›, ░, at ░\n"
    snapshot.write_text(snapshot.read_text() + "\n", "utf-8-sig", newline="\r\n")
    assert outcomes(lab(*options, *program, "32", "Hello"), "as-expected")["step-1"] == "pass"
    (found,) = lab(*options, *program, "31", "Hello", status=1)["findings"]
    assert [line[:14] for line in found["lines"]] == ["-‹foreground=2", "+‹foreground=1"]


def test_a_missed_wait_names_its_step_pattern_and_screen_once_the_program_is_still(monkeypatch):
    monkeypatch.setattr(driver, "_STILL_FOR_GOOD", 0.3)
    with_steps('state = "up", action = "start", wait_for = "Sav(ed|ing)"', 'action = "wait"')
    conditions = Conditions(load_scenario("s.toml", {}), Path("unused.db"), host="projection")
    outcome, made = run_apart(
        for_command(["sh", "-c", "echo No room; cat"]), Program(None, None), conditions
    )
    audit = Run(made).audit()
    assert "was still" in outcome.failure
    assert {check.rule for check in audit.checks if check.outcome == "fail"} == {"as-expected"}
    (found,) = audit.findings
    assert (found.lines, '"up"' in found.explanation, "Sav(ed|ing)" in found.explanation) == (
        ["No room"],
        True,
        True,
    )


@pytest.mark.parametrize(("keys", "script"), [("ctrl+c", "cat"), ("ctrl+d", "cat; exit 1")])
def test_a_step_may_quit_the_program_unless_a_later_one_needs_it(keys, script):
    steps = ['action = "start"', f'action = "press", keys = ["{keys}"]', 'action = "wait"']
    program = ["--quiet-ms", "100", "--", "sh", "-c", f"echo ready; {script}"]
    assert "ended early" not in cli("lab", *with_steps(*steps), *program).stderr
    cli("lab", *with_steps(*steps, 'action = "type", text = "a"'), *program, status=1)


def steps_of(*steps):
    export(Run(recording(*steps)), "s.toml")
    load_scenario("s.toml", {})
    return tomllib.loads(Path("s.toml").read_text())["steps"]


def key(text):
    return Input(text.encode(), "script")


def test_a_run_becomes_steps_that_wait_on_new_words():
    assert steps_of(
        *("Pick a fruit\r\n", key("\x1b[B"), key("\x1bOB"), key("\x1b[1;5C"), key("p"), "p", key("lum"), "lum"),
        *(key("\r"), "\r\nLooking", 5.0, "\r\nFound it in /tmp/abc after 5s", Mark("found"), Mark("found")),
        *(Redraw(), (41, 8), (40, 8), Redraw(done=True), (30, 8), 0.01, (20, 8)),
        *(key("\x1b[200~a\rb\x1b[201~"), Input(b"\x1b[1;1R", "terminal"), key("\x1b[99;5u"), ProcessEnded(130)),
    ) == [
        {"action": "start", "wait_for": "Pick a fruit"},
        {"action": "press", "keys": ["down", "down", "ctrl+right"]},
        {"action": "type", "text": "plum"},
        {"state": "found", "action": "press", "keys": ["enter"], "wait_for": "Found it in"},
        {"state": "found-2", "action": "wait"},
        {"action": "resize", "size": "30x8", "settle": False},
        {"action": "resize", "size": "20x8"},
        {"action": "paste", "text": "a\nb"},
        {"action": "press", "keys": ["ctrl+c"], "until": "exited"},
    ]  # fmt: skip


def test_a_step_under_a_spinner_does_not_wait_for_rest():
    first, _ = steps_of("⠋ Working", "\r⠙ Working", 0.05, key("\x1b"), "\r\x1b[K")
    assert first == {"action": "start", "wait_for": "Working", "settle": False}


def test_withheld_text_is_refused_with_the_way_out_and_leaves_no_file():
    with pytest.raises(PtyscopeError, match="record --keys"):
        steps_of("> ", Input(b"*\r", withheld=True))
    assert not Path("s.toml").exists()


@pytest.mark.slow
def test_an_exported_session_runs_again_to_the_same_screen():
    program = ["sh", "-c", "printf 'Name? '; read name; sleep 1.5; echo Hello $name; read more"]
    with Session(program, name="once", size=(33, 7)) as session:
        session.wait_for("Name?")
        session.type("Ada\n")
        shown = session.wait_for("Hello Ada").text
    cli("export", "once", "--format", "scenario", "-o", "keys.toml")
    lab("--scenario", "keys.toml", "--no-window", "--", *program)
    assert load_run("last").screen().text == shown
