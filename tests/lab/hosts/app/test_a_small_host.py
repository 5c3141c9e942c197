"""An app with a switch for each bug that hosts are known for."""

import os
import subprocess
import sys

import pytest

from support.lab import MORE_STATES, STATES, lab, need_window, outcomes, scenario, small_host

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
}


def in_the_small_host(bug, *arguments, status=0):
    need_window()
    options = ["--provider", "sample", "--quiet-ms", "600"]
    return lab("--app", small_host(bug), *options, *arguments, status=status)


@pytest.mark.parametrize("bug", BUGS)
def test_the_host_is_blamed_for_a_bug(bug):
    steps, rule, words = BUGS[bug]
    audit = in_the_small_host(bug, "--scenario", scenario(steps), status=int(rule != "scroll-kept"))
    assert {finding["party"] for finding in audit["findings"]} == {"host"}
    assert any(words in each["explanation"] for each in audit["findings"] if each["rule"] == rule)


def test_the_program_is_blamed_for_its_own():
    steps = scenario("settled narrow hidden shown")
    audit = in_the_small_host("none", "--fault", "duplicate-rows", "--scenario", steps, status=1)
    assert {(each["rule"], each["party"]) for each in audit["findings"]} == {
        ("rows-duplicated", "program")
    }


def test_with_no_bug_it_passes_every_rule():
    audit = in_the_small_host("none")
    assert audit["findings"] == []
    judged = outcomes(audit, "artifacts-valid")
    assert [name for name in judged if "-scrollback-" not in name] == [*STATES, *MORE_STATES, "end"]
    for rule in ("history-kept", "fits-container", "pixels-match", "scroll-kept", "stale-geometry"):
        assert outcomes(audit, rule)["shown"] == outcomes(audit, rule)["reattached"] == "pass", rule


@pytest.mark.parametrize("way", ["webgl", "holds-while-hidden"])
def test_so_it_does_in_other_sound_ways(way):
    audit = in_the_small_host(way, "--scenario", scenario("settled narrow hidden shown reattached"))
    assert audit["findings"] == []
    assert (
        outcomes(audit, "history-kept")["shown"]
        == outcomes(audit, "pixels-match")["shown"]
        == "pass"
    )


@pytest.mark.thorough
@pytest.mark.timeout(3000)
def test_with_no_bug_it_passes_ten_runs_of_ten_on_a_busy_machine():
    spinners = [
        subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(os.cpu_count())
    ]
    try:
        for _ in range(10):
            assert in_the_small_host("none")["findings"] == []
    finally:
        for spinner in spinners:
            spinner.kill()
            spinner.wait()
