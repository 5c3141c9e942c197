import gzip
import json
import re
from pathlib import Path

import pytest

from ptyscope.api import Run, Session, load_run
from ptyscope.lab.providers import sample_agent
from ptyscope.store.events import Input, Mark
from support import AGENTS, FAULTS, PROGRAMS, need, public_data, python, recording

CASES = {
    n: c for n, c in json.loads((FAULTS / "expected.json").read_text()).items() if ".cast" in n
}
SENTENCES = (  # noqa: SIM905
    "unused,we met,a storm,old maps,ink ran,no wind,the bay,dry land,ten men,his hat,low tide,"
    "red sky,far off,so cold,at last,up hill,big oak,new day,my turn,the end,go home"
).split(",")
PROSE = [f"{word} was written in the log" for word in SENTENCES[1:]]
INPUT_BOX = "> type here\r\n? for help"
ERASE_BOX = "\x1b[2K\x1b[A\x1b[2K\r"


def lines(texts):
    return "".join(f"{text}\r\n" for text in texts)


def findings(*steps, **options):
    return [
        (f.rule, f.severity, f.lines) for f in Run(recording(*steps, **options)).audit().findings
    ]


def errors(run):
    return [(f.rule, f.seq) for f in run.audit().findings if f.severity == "error"]


@pytest.mark.parametrize("prose", [False, True], ids=["numbered", "prose"])
@pytest.mark.parametrize("name", CASES)
def test_each_kind_of_fault_comes_out_as_expected(name, prose):
    def reword(text):
        return (
            re.sub(r"ROW-0(\d\d)", lambda m: SENTENCES[int(m[1])].ljust(7)[:7], text)
            if prose
            else text
        )

    Path(name).write_text(reword((FAULTS / name).read_text()))
    case, found = CASES[name], load_run(name).audit().findings
    flicker = [f for f in found if f.rule == "flicker"]
    assert bool(flicker) == (name == "redraw-wipes-history.cast")
    found = [f for f in found if f not in flicker]
    assert [(f.rule, f.seq) for f in found] == [(case["rule"], case.get("seq"))] * bool(
        case["rule"]
    )
    for wanted, line in zip(case.get("lines", []), found[0].lines if found else [], strict=True):
        assert reword(wanted).strip() in line


def test_real_recordings_have_the_faults_that_they_are_known_for():
    known = {
        "codex-0.177.3-inline-resize": [("history-wiped", 248)],
        "opencode-1.19.5-inline-states": [("rows-lost", 277)],
    }
    for path in AGENTS.glob("*.gz"):
        run = load_run(path)
        if run.name != "claude-2.1.358-inline-resize":
            assert errors(run) == known.get(run.name, []), run.name


def test_claudes_doubled_lines_are_found_without_their_numbers():
    text = gzip.decompress((AGENTS / "claude-2.1.358-inline-resize.cast.gz").read_bytes()).decode()
    letters = str.maketrans("0123456789", "aeioubdgkm")
    Path("a.cast").write_text(
        re.sub(r"(SCROLL|END)-(\d+)", lambda m: f"{m[1].lower()}x{m[2].translate(letters)}", text)
    )
    audit = load_run("a.cast").audit()
    assert audit.marker is None
    assert {found.rule for found in audit.findings} == {"rows-duplicated"}
    # The three resizes of the burst are one cause.
    assert [(f.seq, f.repeats) for f in audit.findings] == [(37, 1), (41, 1), (51, 3), (61, 1)]


def test_the_public_codex_recording_loses_three_lines_and_stalls_on_three_queries():
    run = load_run(public_data() / "codex-0.125.0.cast")
    assert errors(run) == [("rows-lost", 646), ("rows-lost", 931), ("rows-lost", 1198)]
    stalls = [f for f in run.audit().findings if f.rule == "query-unanswered"]
    assert [f.seq for f in stalls] == [2, 3, 4]
    assert "cannot prove" in stalls[0].explanation


def test_editors_monitors_and_shells_raise_no_error():
    paths = (public_data() / "terminal").iterdir()
    paths = [
        path for path in paths if re.search("vim|tmux|pyte|sh_ls|-ll|history|reset", path.name)
    ]
    assert len(paths) > 20
    assert {path.name: found for path in paths if (found := errors(load_run(path)))} == {}


@pytest.mark.parametrize("terminal", ["xterm-256color", "linux"])
@pytest.mark.parametrize("pager", ["less", "less -X", "vim -u NONE -n -R"])
@pytest.mark.slow
def test_a_live_pager_raises_no_error(pager, terminal):
    need(pager.split()[0])
    Path("text").write_text("".join(f"ROW-{n:03} {PROSE[n % 20]}\n" for n in range(1, 200)))
    with Session(["env", f"TERM={terminal}", *pager.split(), "text"], size=(50, 12)) as session:
        session.wait_for("ROW-001")
        for action in ("\x06", "\x06", "jjjjjjjjjjjjjjj", "kkk", "\x02", (30, 9), "G", (70, 20)):
            session.send(action) if isinstance(action, str) else session.resize(*action)
            session.wait_until_settled(0.12)
    assert errors(session.run()) == []


def test_a_live_watch_and_a_progress_bar_raise_no_error():
    need("watch")
    bar = "import time\nfor n in range(20):\n print(f'\\r[{\"#\" * n:20}] part-{n:03}', end='', flush=True)"
    programs = [
        (["watch", "-n", "0.1", "seq 5; date +%N"], "5"),
        (python(bar + "; time.sleep(.06)\ninput()"), "part-019"),
    ]
    for command, text in programs:
        with Session(command) as session:
            session.wait_for(text)
            session.resize(50, 10)
            session.wait_until_settled(0.05)
        assert errors(session.run()) == []


@pytest.mark.parametrize(
    "steps",
    [
        pytest.param([lines(PROSE[:12]) + lines(["Allow this?", "1. Yes", "2. No"]) + INPUT_BOX, "\x1b[4A\r\x1b[J" + INPUT_BOX], id="a dialog closes"),
        pytest.param([INPUT_BOX, *[ERASE_BOX + lines(PROSE[:2]) + INPUT_BOX] * 6], id="output really repeats"),
        pytest.param([lines(f"ROW-00{n}" for n in range(1, 6)) + "$ ", "\r\x1b[K$ again\r\n" + lines(f"ROW-00{n}" for n in range(1, 6))], id="markers really repeat"),
        pytest.param([lines(PROSE[:12]) + "$ clear\r\n", "\x1b[H\x1b[2J\x1b[3J$ "], id="a clear with no keys recorded"),
        pytest.param([lines(PROSE[:12]) + "$ ", Input(b"\x0c"), "\x1b[H\x1b[2J$ "], id="ctrl-l"),
        pytest.param([lines(PROSE[:6]) + "$ top\r\n", "\x1b[H\x1b[2Jload 1\r\nmem 2"], id="a first paint"),
        pytest.param([f"\x1b[H\x1b[2Jat {n}\r\n" + lines(PROSE[n : n + 4]) + "end" for n in (0, 1)], id="a rolling dashboard"),
        pytest.param([lines(PROSE[:6]), "\x1b[2S", "working", 0.6, "\r" + lines(PROSE[:2])], id="missing and printed again"),
        pytest.param([lines(PROSE), "\x1b[?1049h" + lines(PROSE), (30, 8), "\x1b[H\x1b[2J" + lines(PROSE), "\x1b[?1049l"], id="the alternate screen"),
        pytest.param([lines(PROSE) + INPUT_BOX, (20, 8), "\x1b[2J\x1b[H\x1b[3J" + lines(p.replace(" in ", "\r\n  in ") for p in PROSE) + INPUT_BOX], id="a correct rewrap"),
        pytest.param([lines(PROSE) + INPUT_BOX, (36, 8), "\x1b[H\x1b[J" + lines(PROSE) + INPUT_BOX, 0.1, "\x1b[2J\x1b[H\x1b[3J" + lines(PROSE) + INPUT_BOX], id="twice for one frame"),
        pytest.param(["\x1b[6n", 0.01, Input(b"\x1b[1;1R", "terminal"), 3.0, "later"], id="an answered query"),
        pytest.param(["\x1b[c$ ", 3.0, "later"], id="a query that is not waited for"),
        pytest.param([b"\xe2\x94", b"\x80 and a meant \xef\xbf\xbd"], id="a character split between reads"),
        pytest.param([s for n in range(9) for s in (0.05, f"\x1b[?2026h\x1b[2J\x1b[H{n}\x1b[?2026l")], id="synchronized repaints"),
    ],
)  # fmt: skip
def test_what_only_looks_like_a_fault_raises_nothing(steps):
    assert findings(*steps) == []


def test_rows_past_the_history_limit_are_not_lost():
    assert (
        findings(
            *[lines(f"ROW-{n:03}" for n in range(s, s + 9)) for s in (1, 10, 19)], scrollback=2
        )
        == []
    )


def test_a_copy_is_found_through_the_programs_own_rewrapping():
    rewrapped = lines("│ " + text.replace(" in ", " │\r\n│ in ") + " │" for text in PROSE[:12])
    (found,) = findings(
        lines(PROSE[:12]) + INPUT_BOX, (36, 8), "\x1b[H\x1b[J" + rewrapped + INPUT_BOX
    )
    assert found == ("rows-duplicated", "error", PROSE[:6])


def test_an_erase_that_reaches_too_far_after_widening_loses_a_line():
    wide_box = "x" * 50 + "\r\n" + INPUT_BOX
    steps = [lines(PROSE[:3]) + wide_box, (60, 8), "\x1b[3A\r\x1b[J" + wide_box]
    assert findings(*steps) == [("rows-lost", "error", [PROSE[2]])]


def test_an_erase_that_takes_a_soft_wrapped_line_for_one_row_leaves_its_head():
    box = f"{PROSE[0]} and {PROSE[1]}\r\n> type here"
    (found,) = findings(lines(PROSE[5:8]) + box, ERASE_BOX + box)
    assert found[:2] == ("rows-left-behind", "error")


@pytest.mark.parametrize("sequence", ["\x1b[H\x1b[2M", "\x1b[1;5r\x1b[2S\x1b[r"])
def test_other_ways_to_drop_the_top_rows(sequence):
    assert findings(lines(PROSE[:6]), sequence, Mark("m")) == [("rows-lost", "error", PROSE[:2])]


def test_a_line_feed_in_a_region_below_the_top_saves_nothing():
    assert findings(lines(PROSE[:6]), "\x1b[2;6r\x1b[6H\n\x1b[r") == [
        ("rows-lost", "error", [PROSE[1]])
    ]


@pytest.mark.parametrize(
    "steps",
    [[b"a \xe2\x94\x1b[0m\x80 b"], [b"a \xe2\x94", b"\x1b[0m\x80 b"], ["a \ufffd", "\ufffd b"]],
)
def test_a_split_character_is_broken_text(steps):
    (found,) = Run(recording(*steps)).audit().findings
    assert (found.rule, found.seq, found.offset, found.lines) == (
        "broken-text",
        1,
        2,
        ["a \ufffd\ufffd b"],
    )


@pytest.mark.parametrize(
    ("fault", "expected"),
    [
        ("flicker", {("flicker", "warning"), ("scroll-jump", "warning")}),
        ("unanswered-query", {("query-unanswered", "warning")}),
        ("split-character", {("broken-text", "warning")}),
        ("jump-scroll", {("scroll-jump", "warning")}),
        ("leave-rows", {("rows-left-behind", "error")}),
        ("garble-status", {("rows-garbled", "error")}),
        ("leak-reply", {("reply-leaked", "error")}),
        ("leave-modes", {("modes-left-on", "error")}),
    ],
)
@pytest.mark.slow
def test_each_switch_of_the_sample_agent_breaks_its_rule(fault, expected):
    with Session(sample_agent.command([fault])) as session:
        session.wait_for(sample_agent.READY)
        session.send("30 lines\r")
        session.wait_for("SCROLL-030")
        session.wait_until_settled()
        session.mark("answered")
        session.send("\x04")
        session.wait_for_exit()
    assert {(found.rule, found.severity) for found in session.audit().findings} == expected


def test_a_shell_that_repaints_its_prompt_after_a_resize_raises_no_error():
    assert errors(load_run(PROGRAMS / "fish-empty-enters.cast")) == []


def only_finding(name):
    (found,) = load_run(PROGRAMS / name).audit().findings
    return found


def test_a_finding_gives_its_mechanism_in_numbers_and_says_how_to_mend_it():
    found = only_finding("rich-panel-narrow.cast")
    assert (
        "took 13 rows down to the cursor after the resize; this erase went up 6"
        in found.explanation
    )
    assert (found.party, "wrapped lines" in found.advice) == ("program", True)
    assert (
        '"│ 🚀 Deploying the service 🎉 │" wraps, because "🚀'
        in only_finding("plant-emoji.cast").explanation
    )


def test_one_cause_is_one_finding_with_all_its_lines():
    found = only_finding("ora-wide.cast")
    assert (found.repeats, len(set(found.lines))) == (11, 11)


@pytest.mark.parametrize(("repaints", "flickers"), [(2, False), (12, True)])
def test_one_key_does_not_excuse_a_series_of_repaints_with_no_gap(repaints, flickers):
    steps = ["one\r\ntwo\r\n", Input(b"\r")]
    for number in range(repaints):
        steps += [0.008, f"\x1b[H\x1b[2Jone\r\ntwo\r\nframe {number}\r\n"]
    assert [rule for rule, *_ in findings(*steps)] == ["flicker"] * flickers
