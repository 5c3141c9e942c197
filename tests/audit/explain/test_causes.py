import json
from pathlib import Path

import pytest

from ptyscope.api import Run, load_run, open_store
from ptyscope.audit.explain.diff import diff
from ptyscope.audit.explain.shrink.search import shrink
from ptyscope.audit.options import AuditOptions
from ptyscope.index.blame import blame
from ptyscope.projection.identity import letters
from ptyscope.store.events import Reset
from support import AGENTS, FAULTS, PROGRAMS, cli, cli_json, public_data, recording, write_cast
from support.xterm import start_xterm

CLAUDE = AGENTS / "claude-2.1.358-inline-resize.cast.gz"


def test_blame_tells_a_lines_life():
    steps = [
        "a\r\nthe long needle",
        " line\r\nb",
        "\r\nc\r\nd",
        (12, 3),
        "\r\nthe long\r\n  needle",
        "\x1b[1J\x1b[3J",
    ]
    life = blame(Run(recording(*steps, size=(30, 3))), "long needle")
    assert [(h.what, h.copy, h.seq, h.offset, h.sequence) for h in life] == [
        ("printed", 1, 1, 3, 'text "the long needle"'),
        ("scrolled into history", 1, 3, 3, "CR LF"),
        ("rewrapped", 1, 4, 0, "resize to 12x3"),
        ("printed again", 2, 5, 12, 'text "  needle"'),
        ("erased", 2, 6, 0, "CSI 1 J"),
        ("wiped with history", 1, 6, 4, "CSI 3 J"),
    ]


@pytest.mark.slow
def test_blame_names_the_scroll_that_dropped_a_line_and_folds_repaints():
    last = cli_json("blame", FAULTS / "region-scroll-up.cast", "ROW-002")["life"][-1]
    assert (last["what"], last["seq"], last["sequence"]) == (
        "dropped without being saved",
        2,
        "CSI 2 S",
    )
    life = blame(Run(recording(*["\r\x1b[Kbusy"] * 9)), "busy")
    assert [(h.what, h.repeats) for h in life] == [("printed", 1), ("repainted in place", 8)]
    assert (
        "never showed" in cli("blame", FAULTS / "region-scroll-up.cast", "absent", status=1).stderr
    )


def test_blames_count_of_copies_is_the_buffers():
    run = load_run(CLAUDE)
    copies = sum(line.count("SCROLL-020") for line in run.screen().lines)
    assert blame(run, "SCROLL-020")[-1].copies == copies > 3


def test_events_decode_names_each_sequence_with_its_offset():
    (event,) = cli_json("events", FAULTS / "region-scroll-up.cast", "--at", "2", "--decode")
    assert event["pieces"][1] == {"offset": 6, "sequence": "CSI 2 S", "meaning": "scroll up"}


@pytest.mark.parametrize(
    "name", ["erase-display-repaint", "resize-full-repaint", "stale-width", "unanswered-query"]
)
def test_shrinking_keeps_the_rule_and_the_kind_of_cause(name):
    before = load_run(FAULTS / f"{name}.cast")
    small, kept, minimal, _ = shrink(before, None, None, AuditOptions(), 100)
    assert minimal
    assert (kept.rule, kept.kind) in [(f.rule, f.kind) for f in small.audit().findings]
    assert small.recording.output_size() < before.recording.output_size()


@pytest.mark.slow
def test_the_public_codex_recording_shrinks_to_a_few_bytes_that_xterm_js_loses_a_row_on():
    start_xterm()
    cli("shrink", public_data() / "codex-0.125.0.cast", "-o", "small.cast", "--budget", "150")
    assert Path("small.cast").stat().st_size < 2000
    small = load_run("small.cast")
    (found,) = small.audit().findings
    assert (found.rule, found.sequence) == ("rows-lost", "CSI 1 S")
    assert found.lines[0] not in small.screen(engine="xterm").lines
    Path("without.cast").write_text(Path("small.cast").read_text().replace("\\u001b[1S", ""))
    assert found.lines[0] in load_run("without.cast").screen(engine="xterm").lines


@pytest.mark.slow
def test_with_no_finding_or_no_time_shrink_says_so():
    assert "no such finding" in cli("shrink", FAULTS / "ok-user-clear.cast", status=1).stderr
    said = cli("shrink", CLAUDE, "--budget", "0", "-o", "same.cast", status=1).stderr
    assert "nothing was cut" in said
    assert "--budget" in said


@pytest.mark.slow
def test_diff_shows_rows_geometry_and_findings_and_can_ignore_clocks():
    def cast(name, clock, *more):
        return write_cast(
            name, [1, "o", f"one line\r\ntwo\r\nat {clock} ⠙"], [2, "m", "idle"], *more
        )

    cast("a.cast", "10:15"), cast("b.cast", "9:07")
    cast("c.cast", "10:15", [3, "o", "\x1b[S"], [4, "r", "30x8"])
    assert cli_json("diff", "a.cast", "b.cast", status=1)["states"][0]["rows"] == [
        "-   2 at 10:15 ⠙",
        "+   2 at 9:07 ⠙",
    ]
    assert cli_json("diff", "a.cast", "b.cast", "--ignore", r"\d+:\d+")["same"]
    assert "the same" in cli("diff", "a.cast", "b.cast", "--ignore-clocks").stdout
    worse = cli_json("diff", "a.cast", "c.cast", status=1)
    assert [found["rule"] for found in worse["new_findings"]] == ["rows-lost"]
    assert [state["geometry"] for state in worse["states"]] == [{}, {"size": ["40x8", "30x8"]}]
    assert "gone rows-lost" in cli("diff", "c.cast", "a.cast", status=1).stdout


@pytest.mark.parametrize(
    ("one", "other", "rows", "geometry"),
    [
        ("\x1b[31mok", "\x1b[32mok", ["-   0 ‹foreground=1›ok‹/›", "+   0 ‹foreground=2›ok‹/›"], {}),
        ("ok", "ok\x1b[?25l", [], {"cursor": ("shown", "hidden")}),
        ("a" + "\n" * 9, "b" + "\n" * 9, ["-  -2 a", "+  -2 b"], {}),
        ("a\x1b[31m \x1b[mb", "a b", [], {}),
        ("\x1b[31m10:15\x1b[m ok", "9:07 ok", [], {}),
    ],
    ids=["colour", "cursor", "history", "a colour with no ink", "an ignored clock"],
)  # fmt: skip
def test_diff_sees_what_a_user_would(one, other, rows, geometry):
    found = diff(Run(recording(one)), Run(recording(other)), [r"\d+:\d+"])
    assert (found.states[0].rows, found.states[0].geometry) == (rows, geometry)
    assert found.same == (not rows and not geometry)


@pytest.mark.parametrize("text", ["LIMIT", "mit reach", "東京", "京", "ed", '"50%"'])
def test_search_finds_rendered_lines_that_were_erased_and_says_where(text):
    steps = ["rate li", "\x1b[1mmit\x1b[Creached", ' "50%" 東京', "\r\x1b[Kfine"]
    with open_store() as opened:
        run, _ = opened.add(recording(*steps), recording("other"))
        (hit,) = opened.search(text)
        assert (hit["run_id"], hit["text"]) == (run.id, 'rate limit reached "50%" 東京')
        assert run.screen(hit["seq"]).lines[0] == hit["text"]


@pytest.mark.slow
def test_search_exits_with_1_if_there_is_nothing():
    cli("import", FAULTS / "region-scroll-up.cast")
    assert "ROW-001" in cli("search", "w-001").stdout
    assert json.loads(cli("search", "absent", "--json", status=1).stdout) == []


def test_many_runs_are_audited_in_the_order_given():
    paths = sorted(FAULTS.glob("*.cast"))
    audits = cli_json("audit", *paths, status=1)["runs"]
    assert audits == [load_run(path).audit().model_dump() for path in paths]
    assert "absent.cast" in cli("audit", paths[0], "absent.cast", status=2).stderr


def test_shrinking_keeps_the_resize_and_the_erase_that_made_the_fault():
    before = load_run(PROGRAMS / "rich-panel-narrow.cast")
    small, kept, *_ = shrink(before, None, None, AuditOptions(), 100)
    (found,) = small.audit().findings
    assert (found.sequence, found.resize_seq is not None) == (kept.sequence, True)
    unresized = [event.payload for event in small.events() if event.payload.kind == "output"]
    assert Run(recording(*unresized, size=(80, 24))).audit().findings == []


def test_a_doubled_line_still_stands_twice_in_what_is_left():
    """Words are placed by the cursor, so each can be cut from the new copy by itself."""
    words = ["{} quickly", "wandering", "through", "{} valleys"]
    names = ("foxes", "herons", "beavers", "otters", "badgers", "martens")
    lines = [" ".join(words).format(name, name[::-1]) for name in names]
    paint = "\r\n".join(line.replace(" ", "\x1b[C") for line in lines)
    before = Run(recording(paint, (70, 3), f"\x1b[H\x1b[J{paint}", size=(80, 3)))
    small, *_ = shrink(before, None, None, AuditOptions(), 100)
    shown = letters("".join(small.screen().lines))
    (found,) = [found for found in small.audit().findings if found.rule == "rows-duplicated"]
    assert any(shown.count(letters(line)) == 2 for line in found.lines)


def test_a_mode_left_on_survives_shrinking_and_scrubbing():
    cli("shrink", PROGRAMS / "plant-mode-kitty.cast", "--scrub", "-o", "small.cast")
    assert [found.kind for found in load_run("small.cast").audit().findings] == ["kitty-keyboard"]


def test_blame_names_the_byte_of_a_text_that_was_written_cell_by_cell():
    life = blame(Run(recording("a needly", "\x1b[31m\x1b[8Ge")), "needle")
    assert [(h.what, h.seq, h.offset) for h in life] == [("printed", 2, 9)]


@pytest.mark.parametrize(
    ("steps", "ending"),
    [
        (["\x1b[?1049hneedle", "\x1b[?1049l"], "left with the alternate screen"),
        (["\x1b[?1049hneedle", "\n" * 9], "dropped without being saved"),
        (["needle", "\n" * 20], "passed the history limit"),
        (["needle", Reset()], "cleared by the host"),
        (["\x1b[8Hneedle\x1b[H", (40, 4)], "destroyed"),
        (["needle", "\rnoodle"], "overwritten"),
    ],
)
def test_blame_tells_each_way_that_a_line_can_end(steps, ending):
    last = blame(Run(recording(*steps, scrollback=3)), "needle")[-1]
    assert (last.what, last.seq, last.copies) == (ending, 2, 0)
