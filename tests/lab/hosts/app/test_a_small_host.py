"""An app with a switch for each bug that hosts are known for."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from support import cli, cli_json, need
from support.lab import (
    MORE_STATES,
    OF_THE_KEYBOARD,
    STATES,
    in_tmux,
    lab,
    need_window,
    outcomes,
    scenario,
    small_host,
)

pytestmark = pytest.mark.slow
HIDING, AGAIN = "settled hidden shown", "settled reattached"
# The steps that show it, the rule, and words of the explanation.
BUGS = {
    "drops-while-hidden": (HIDING, "bytes-delivered", "bytes while the pane was hidden, from seq"),
    "caps-while-hidden": (HIDING, "history-kept", "the renderer lacks"),
    "fits-while-hidden": (HIDING, "size-degenerate", "to 2x1"),
    "replays-twice": (AGAIN, "history-kept", "the renderer repeats"),
    "replays-from-the-middle": (AGAIN, "history-kept", "the renderer lacks"),
    "paints-a-snapshot-too": (AGAIN, "history-kept", "the renderer repeats"),
    "resizes-the-pty-late": ("narrow", "stale-geometry", "the renderer was 60x30, for 1."),
    "never-resizes-the-pty": ("", "stale-geometry", "left the PTY at 80x24"),
    "never-fits": ("", "fits-container", "has room for"),
    "decodes-each-chunk": ("settled", "bytes-delivered", "U+FFFD"),
    "jumps-on-output": ("settled streamed-while-scrolled-back", "scroll-kept", "had scrolled back"),
    "jumps-on-showing": (HIDING, "scroll-kept", "left the bottom"),
    "shares-an-atlas": (HIDING, "pixels-match", "changed on a forced redraw"),
    "draws-nothing": ("", "pixels-match", "no ink in 3 of 3 rows"),
    "fits-only-later": ("", "fits-container", "When the page has loaded"),
    "covers-the-prompt": ("settled", "rows-uncovered", "footer#bar hides"),
    "swallows-keys": ("keys-pressed", "input-delivered", "given: escape, ctrl+y, ctrl+u."),
    "doubles-arrows": ("keys-pressed", "input-delivered", "once: up, down, left, right."),
    "cuts-long-input": ("pasted", "input-delivered", "only the first"),
    "spoils-wide-input": ("pasted", "input-delivered", 'got "?? ??'),
    "snapshots+keeps-no-history": (HIDING, "history-kept", "the renderer lacks"),
}
ONLY_WARNINGS = ("jumps-on-output", "jumps-on-showing", "resizes-the-pty-late", "fits-only-later")
KINDS = {"passes-bytes": {}, "snapshots": {"bug": "snapshots"}, "tmux": {"program": in_tmux()}}


def in_the_small_host(*arguments, status=0, **host):
    need_window()
    options = ["--provider", "sample", "--quiet-ms", "600"]
    return lab("--app", small_host(**host), *options, *arguments, status=status)


def findings_of(audit):
    return {(each["severity"], each["rule"], each["party"]) for each in audit["findings"]}


@pytest.mark.parametrize("bug", BUGS)
def test_the_host_is_blamed_for_a_bug(bug, protocol):
    (steps, rule, words), status = BUGS[bug], int(bug not in ONLY_WARNINGS)
    audit = in_the_small_host(
        "--scenario", scenario(steps), status=status, bug=bug, protocol=protocol
    )
    assert {finding["party"] for finding in audit["findings"]} == {"host"}
    assert any(words in each["explanation"] for each in audit["findings"] if each["rule"] == rule)


def test_the_program_is_blamed_for_its_own():
    steps = scenario("settled narrow hidden shown")
    audit = in_the_small_host("--fault", "duplicate-rows", "--scenario", steps, status=1)
    assert {(each["rule"], each["party"]) for each in audit["findings"]} == {
        ("rows-duplicated", "program")
    }


def test_with_no_bug_it_passes_every_rule(protocol):
    audit = in_the_small_host(protocol=protocol)
    assert audit["findings"] == []
    judged = outcomes(audit, "artifacts-valid")
    assert [name for name in judged if "-scrollback-" not in name] == [
        *STATES,
        *MORE_STATES,
        *OF_THE_KEYBOARD,
        "end",
    ]
    for rule in ("history-kept", "fits-container", "pixels-match", "scroll-kept", "stale-geometry"):
        assert outcomes(audit, rule)["shown"] == outcomes(audit, rule)["reattached"] == "pass", rule
    assert {outcomes(audit, "input-delivered")[state] for state in OF_THE_KEYBOARD} == {"pass"}


@pytest.mark.parametrize("way", ["webgl", "holds-while-hidden", "snapshots"])
def test_so_it_does_in_other_sound_ways(way):
    audit = in_the_small_host(
        "--scenario", scenario("settled narrow hidden shown reattached"), bug=way
    )
    assert audit["findings"] == []
    assert (
        outcomes(audit, "history-kept")["shown"]
        == outcomes(audit, "pixels-match")["shown"]
        == "pass"
    )


@pytest.mark.parametrize("settings", ["", "set -g mouse on ;"], ids=["by its keys", "by the wheel"])
def test_with_tmux_in_it_rows_are_compared_and_history_is_scrolled_to(settings):
    need("tmux")
    steps = scenario(
        "settled narrow scrolled-top hidden shown keys-pressed pasted draft-erased wide-text"
    )
    audit = in_the_small_host("--scenario", steps, program=in_tmux(settings))
    assert audit["findings"] == []
    assert outcomes(audit, "history-kept")["scrolled-top"] == "pass"
    for rule in ("bytes-delivered", "stale-geometry"):
        assert {outcomes(audit, rule)[state] for state in ("narrow", "shown", "wide-text")} == {
            "pass"
        }
    assert cli_json("show", "last", "--at", "narrow")["rows"] == 30


@pytest.mark.parametrize(
    ("bug", "settings", "steps", "rule"),
    [
        ("none", "set -g history-limit 0 ;", "settled scrolled-top", "history-kept"),
        ("drops-while-hidden", "", HIDING, "bytes-delivered"),
    ],
)
def test_with_tmux_in_it_a_loss_is_the_hosts(bug, settings, steps, rule):
    need("tmux")
    audit = in_the_small_host(
        "--scenario", scenario(steps), status=1, bug=bug, program=in_tmux(settings)
    )
    assert findings_of(audit) == {("error", rule, "host")}


def test_history_that_the_lab_cannot_scroll_to_is_not_passed():
    need("tmux")
    audit = in_the_small_host(
        "--scenario", scenario("settled scrolled-top"), program=in_tmux("set -g prefix C-a ;")
    )
    assert outcomes(audit, "history-kept") == dict.fromkeys(
        ("initial", "settled", "end"), "not-applicable"
    )
    assert "no way to scroll" in cli("audit").stdout


@pytest.mark.parametrize(
    "page", ["framed", "framed?localhost"], ids=["same origin", "another site"]
)
def test_a_terminal_in_a_frame_is_found_and_photographed(page, protocol):
    steps = scenario("settled hidden shown reattached draft-erased")
    audit = in_the_small_host("--scenario", steps, page=page, protocol=protocol)
    assert audit["findings"] == []
    for rule in ("pixels-match", "history-kept", "rows-uncovered"):
        assert outcomes(audit, rule)["reattached"] == "pass", rule


def own_move(name):
    move = f'{{ state = "moved", action = "move", move = "{name}" }}'
    Path("own.toml").write_text(
        f'steps = [{{ action = "start" }}, {{ action = "submit" }}, {move}]'
    )
    return "own.toml"


def test_a_step_makes_a_move_of_the_teams_own(protocol):
    audit = in_the_small_host("--scenario", own_move("drag-the-splitter"), protocol=protocol)
    assert 90 < cli_json("show", "last", "--at", "moved")["columns"] < 105
    for rule in ("fits-container", "stale-geometry", "history-kept"):
        assert outcomes(audit, rule)["moved"] == "pass", rule


def test_a_move_that_the_app_lacks_is_refused_before_it_starts():
    options = ["--provider", "sample", "--scenario", own_move("drag-splitter")]
    said = cli("lab", "--app", small_host(), *options, status=2).stderr
    assert 'no move "drag-splitter" (did you mean "drag-the-splitter"?)' in said


def test_a_panel_of_a_fixed_height_is_left_so_and_may_be_maximized_upwards():
    need_window()
    steps = scenario("narrow wide card-maximized card-restored")
    done = cli("lab", "--app", small_host("panel"), "--provider", "sample", "--scenario", steps)
    assert done.stderr.count("height does not follow the window") == 1
    wide, maximized = (cli_json("show", "last", "--at", at) for at in ("wide", "card-maximized"))
    assert wide["columns"] == maximized["columns"] == 160
    assert wide["rows"] < 15 < maximized["rows"]
    assert wide["window"]["height"] <= 1200


def test_strict_fails_a_warning_and_ignore_leaves_a_rule_out():
    options = ["--scenario", scenario(""), "--strict"]
    in_the_small_host(*options, status=1, bug="fits-only-later")
    in_the_small_host(*options, "--ignore", "fits-container", bug="fits-only-later")


@pytest.mark.thorough
@pytest.mark.timeout(3000)
@pytest.mark.parametrize("kind", KINDS)
def test_a_sound_host_passes_ten_runs_of_ten_on_a_busy_machine(kind):
    spinners = [
        subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(os.cpu_count())
    ]
    try:
        for _ in range(10):
            assert in_the_small_host(**KINDS[kind])["passed"]
    finally:
        for spinner in spinners:
            spinner.kill()
            spinner.wait()
