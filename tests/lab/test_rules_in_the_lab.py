"""Each of the lab's rules passes on the sample agent, and fails on a real fault."""

import json
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest
from PIL import Image

from ptyscope.audit.rules.table import NAMES
from ptyscope.projection.engines.npm import install
from support import cli, cli_json
from support.lab import MORE_STATES, OF_THE_KEYBOARD, STATES, lab, need_window, outcomes, scenario


@pytest.mark.slow
def test_the_faultless_sample_agent_passes_every_rule_in_a_real_window(store):
    need_window()
    audit = lab("--provider", "sample")
    assert audit["findings"] == []
    of_the_lab = NAMES[: NAMES.index("rows-lost")] + NAMES[NAMES.index("bytes-delivered") :]
    for rule in set(of_the_lab) - {"as-expected"}:  # the default scenario asserts nothing
        assert set(outcomes(audit, rule).values()) - {"not-applicable"} == {"pass"}, rule

    states = {state["name"]: state for state in cli_json("sql", "SELECT * FROM states")}
    assert [
        name for name in states if "-scrollback-" not in name
    ] == STATES + MORE_STATES + OF_THE_KEYBOARD
    assert {"narrow-scrollback-top", "resumed-scrollback-mid"} < set(states)
    sizes = [(states[name]["columns"], states[name]["rows"]) for name in STATES[1:4]]
    assert sizes == [(120, 40), (60, 30), (160, 45)]
    assert [states[name]["window_state"] for name in STATES[6:9]] == [
        "minimized",
        "normal",
        "maximized",
    ]
    assert json.loads(states["scrolled-top"]["dom_rows"])[0] == "ptyscope sample agent"
    burst = cli_json(
        "events",
        "last",
        "--from",
        "restored-after-maximize",
        "--to",
        "rapid-resize-final",
        "--kind",
        "window",
    )
    assert len(burst) == 4

    narrow = cli_json("show", "last", "--at", "narrow")
    assert (narrow["before"]["columns"], narrow["observation"]["resizes"]) == (120, 1)
    assert narrow["before"]["window"]["width"] > narrow["window"]["width"]
    assert narrow["observation"]["dom_rows"] == [row["text"] for row in narrow["screen"]]
    assert min(narrow["timings"].values()) >= 0
    assert cli_json("show", "last", "--at", "minimized")["observation"]["visible"] is False

    cli("export", "last", "--format", "artifacts", "-o", "out")
    manifest = json.loads(Path("out/manifest.json").read_text())
    files = [2 if name == "hidden" else 3 for name in states]  # a hidden card has no picture
    assert [len(state["files"]) for state in manifest["states"]] == files
    width = json.loads(Path("out/03-narrow.json").read_text())["observation"]["card"]["width"]
    with Image.open("out/03-narrow-card.png") as card:
        assert card.width == width

    shutil.copy(store, "copy.db")
    assert cli_json("audit", "last", "--store", "copy.db", env={"PATH": ""})["runs"] == [audit]


@pytest.mark.slow
def test_without_a_window_the_windows_rules_do_not_apply():
    (inline, alt) = cli_json(
        "lab", "--provider", "sample:both", "--no-window", "--quiet-ms", "150"
    )["runs"]
    for audit in (inline, alt):
        assert audit["findings"] == []
        assert outcomes(audit, "history-resumed")["resumed"] == "pass"
        for rule in ("grid-matches-cells", "renderer-matches"):
            assert set(outcomes(audit, rule).values()) == {"not-applicable"}
    assert "narrow-scrollback-top" in outcomes(inline, "rows-lost")
    assert list(outcomes(alt, "rows-lost")) == [*STATES, *MORE_STATES[:2], "end"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fault", "steps", "rule", "outcome"),
    [
        ("crash", "narrow wide", "artifacts-valid", "fail"),
        ("never-settle", "", "rows-stable", "fail"),
        ("hide-answer", "settled narrow", "marker-visible", "fail"),
        ("forget-history", "settled paused resumed", "history-resumed", "fail"),
        ("stale-width", "narrow", "stale-geometry", "fail"),
        ("slow-resize", "narrow", "resize-lag", "warn"),
        ("lose-rows", "settled", "rows-lost", "fail"),
        ("duplicate-rows", "settled narrow", "rows-duplicated", "fail"),
        ("wipe-history", "settled narrow", "history-wiped", "fail"),
        ("leave-rows", "settled", "rows-left-behind", "fail"),
        ("garble-status", "settled", "rows-garbled", "fail"),
        ("leave-modes", "settled", "modes-left-on", "fail"),
        ("leak-reply", "", "reply-leaked", "fail"),
        ("jump-scroll", "settled", "scroll-jump", "warn"),
        ("collapse", "settled narrow", "size-degenerate", "fail"),
    ],
)
def test_a_fault_of_the_agent_is_caught(fault, steps, rule, outcome):
    options = [
        "--no-window",
        "--quiet-ms",
        "750",
        "--settle-timeout",
        "2",
        "--scenario",
        scenario(steps),
    ]
    audit = lab("--provider", "sample", "--fault", fault, *options, status=int(outcome == "fail"))
    assert outcome in outcomes(audit, rule).values()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fault", "steps", "rule", "reason"),
    [
        ("blank", "", "artifacts-valid", "screenshot is blank"),
        ("stretched", "", "grid-matches-cells", "its cells make"),
        ("no-fit", "narrow", "columns-changed", "still 120 columns"),
        ("stale-pty", "narrow", "stale-geometry", "the PTY is 120x40 and the renderer 60x30"),
        ("frozen-rows", "narrow", "renderer-matches", "in the DOM"),
        ("clear-on-pause", "paused", "pause-preserves", "rows are gone"),
        ("drop-hidden", "hidden shown", "bytes-delivered", "while the pane was hidden"),
        ("replay-twice", "settled reattached", "history-kept", "the renderer repeats 5"),
        ("too-wide", "", "fits-container", "which it overflows"),
        ("no-ink", "", "pixels-match", "no ink in 2 of 2 rows"),
    ],
)
def test_a_fault_of_the_page_is_caught(fault, steps, rule, reason):
    need_window()
    audit = lab("--provider", "sample", "--fault", fault, "--scenario", scenario(steps), status=1)
    failed = [
        check for check in audit["checks"] if (check["rule"], check["outcome"]) == (rule, "fail")
    ]
    assert reason in failed[0]["reason"]
    assert {finding["party"] for finding in audit["findings"]} == {"host"}


@pytest.mark.slow
def test_the_page_can_draw_with_webgl_and_a_jump_of_its_viewport_is_a_warning():
    need_window()
    options = ["--renderer", "webgl", "--scenario", scenario("hidden shown")]
    audit = lab("--provider", "sample", "--fault", "jump-to-top", *options)
    assert [(each["rule"], each["state"]) for each in audit["findings"]] == [
        ("scroll-kept", "shown")
    ]
    assert outcomes(audit, "pixels-match")["shown"] == "pass"
    renderer = cli_json("show", "last", "--at", "shown")["renderer"]
    assert (renderer["renderer"], renderer["xterm_version"]) == ("webgl", "6.0.0")
    assert renderer["options"]["scrollback"] == 100_000


@pytest.mark.slow
def test_an_old_xterm_package_is_found_in_a_folder_above_and_what_it_lacks_is_said():
    need_window()
    install(Path("workspace").absolute(), ["install", "xterm@5.3.0"], {"package.json": "{}"})
    Path("workspace/apps/web").mkdir(parents=True)
    options = ["--provider", "sample", "--xterm", "workspace/apps/web", "--quiet-ms", "400"]
    done = cli("lab", *options, "--scenario", scenario("settled narrow reattached"))
    assert "xterm.js 5.3.0 lacks reflowCursorLine, scrollOnEraseInDisplay" in done.stderr
    assert cli_json("show", "last", "--at", "narrow")["renderer"]["xterm_version"] == "5.3.0"
    refusal = cli("lab", *options, "--reflow-cursor-line", status=2).stderr
    assert "xterm.js 5.3.0 lacks the option reflowCursorLine" in refusal
    assert "SCROLL-050" in cli("show", "last", "--at", "narrow", "--xterm", "workspace/apps").stdout


@pytest.mark.slow
def test_an_accepted_fault_no_longer_fails_and_junit_says_which():
    options = ["--no-window", "--scenario", scenario("settled narrow"), "--junit", "lab.xml"]
    lab("--provider", "sample", "--fault", "duplicate-rows", *options, status=1)
    failures = ElementTree.parse("lab.xml").findall(".//testcase[failure]")
    assert failures[0].attrib == {"classname": "sample-inline.narrow", "name": "rows-duplicated"}
    assert "SCROLL-001" in failures[0][0].text

    Path("ptyscope.toml").write_text('[[accept]]\nprovider = "codex"\nrule = "rows-duplicated"')
    cli("audit", "last", status=1)
    Path("ptyscope.toml").write_text('[[accept]]\nprovider = "sample"\nrule = "rows-duplicated"')
    assert "accepted" in cli("audit", "last", "--junit", "lab.xml").stdout
    assert ElementTree.parse("lab.xml").find("testsuite").get("failures") == "0"
    Path("ptyscope.toml").write_text('[[accept]]\nrule = "rows-duplicate"')
    assert 'did you mean "rows-duplicated"' in cli("audit", "last", status=2).stderr


@pytest.mark.slow
@pytest.mark.thorough
@pytest.mark.timeout(1800)
def test_the_faultless_sample_agent_passes_ten_runs_of_ten():
    need_window()
    for _ in range(10):
        assert lab("--provider", "sample")["findings"] == []
