import json
import shutil

import pytest

from ptyscope.api import Run, load_run
from support import AGENTS, HOSTS, PROGRAMS, cli, cli_json, recording, write_cast

EXPECTED = json.loads((AGENTS / "expected.json").read_text())
CLAUDE = AGENTS / "claude-2.1.358-inline-resize.cast.gz"


@pytest.mark.parametrize("name", EXPECTED)
def test_the_counts_at_every_mark_are_xterm_jss(name):
    audit = load_run(AGENTS / f"{name}.gz").audit()
    counts = {count.state: count.model_dump(exclude={"state", "seq"}) for count in audit.counts}
    assert {state: counts[state] for state in EXPECTED[name]} == EXPECTED[name]
    doubled = [found for found in audit.findings if found.rule == "rows-duplicated"]
    assert bool(doubled) == (name == CLAUDE.stem)
    assert not [found for found in audit.findings if found.rule == "rows-lost"]


def test_claudes_doubled_history_is_reported_with_its_causes():
    (audit,) = cli_json("audit", CLAUDE, status=1)["runs"]
    first, *_ = findings = audit["findings"]
    assert (len(first["lines"]), first["state"], first["resize_seq"]) == (24, "narrow", 36)
    assert (first["seq"], first["offset"], first["sequence"]) == (37, 11, "CSI 2 K")
    assert len({marker for found in findings for marker in found["markers"]}) == 29
    assert "29 of 50 marker lines stand more than once" in cli("audit", CLAUDE, status=1).stdout


@pytest.mark.slow
def test_an_audit_says_the_same_on_a_copy_of_the_store(store):
    cli("import", CLAUDE)
    shutil.copy(store, "copy.db")
    again = cli("audit", "last", "--json", "--store", "copy.db", status=1, env={"PATH": ""})
    assert again.stdout == cli("audit", "last", "--json", status=1).stdout


def test_a_marker_of_the_users_own_makes_an_erased_line_a_loss():
    run = Run(recording("#1\r\n#2\r\n#3\r\n> hi", "\x1b[2K\x1b[A\x1b[2K\r#4\r\n> hi"))
    assert run.audit().findings == []
    (found,) = run.audit(marker=r"#\d").findings
    assert (found.rule, found.lines, found.seq, found.offset) == ("rows-lost", ["#3"], 2, 7)


def test_a_counter_rewritten_in_place_is_no_marker():
    audit = Run(recording(*[f"\r\x1b[Kstep-{n:03} running" for n in range(1, 9)])).audit()
    assert (audit.marker, audit.findings) == (None, [])


def test_a_rule_with_nothing_to_judge_does_not_pass():
    for steps in ([], ["\x1b[?1049hfull screen"]):
        checks = Run(recording(*steps)).audit().checks
        assert {c.outcome for c in checks if c.rule.startswith("rows-")} == {"not-applicable"}


def test_a_marker_that_is_no_pattern_is_a_usage_error():
    assert "not a regular expression" in cli("audit", CLAUDE, "--marker", "(", status=2).stderr


def test_an_audit_that_judged_nothing_says_so_and_is_no_green_pass():
    empty = write_cast("empty.cast")
    said = cli("audit", empty).stdout
    assert said.startswith("NOTHING JUDGED")
    assert "PASS" not in said
    assert [run["judged"] for run in cli_json("audit", empty, CLAUDE, status=1)["runs"]] == [
        False,
        True,
    ]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("healthy", []),
        ("healthy-resizes-while-streaming", []),
        ("replays-twice", [("rows-duplicated", "error")]),
        ("drops-while-hidden", [("rows-lost", "warning")]),
        ("reorders", [("rows-out-of-order", "warning")]),
    ],
)
def test_given_markers_must_stand_once_each_and_in_order(name, expected):
    audit = load_run(HOSTS / f"{name}.probe.jsonl.gz").audit(marker=r"[A-Z]+-\d{3}")
    assert sorted({(found.rule, found.severity) for found in audit.findings}) == expected
    if name == "replays-twice":
        assert len(audit.findings[0].lines) == 80


def test_a_prompt_that_quotes_a_marker_is_no_copy_of_it():
    run = Run(recording("> print ROW-001 first\r\n", "ROW-001 a\r\nROW-002 b\r\n"))
    assert run.audit(marker=r"ROW-\d+").findings == []


@pytest.mark.parametrize("numbers", [(9, 8, 7, 6), (10, 20, 30, 50)])
def test_markers_may_count_down_or_in_steps(numbers):
    assert (
        Run(recording(*(f"ROW-{n}\r\n" for n in numbers))).audit(marker=r"ROW-\d+").findings == []
    )


def test_a_probes_log_says_nothing_of_the_ptys_size():
    checks = load_run(HOSTS / "never-resizes-pty.probe.jsonl.gz").audit().checks
    assert not [check for check in checks if "the PTY and the renderer" in check.reason]


@pytest.mark.parametrize("name", ["fzf-tickets", "rich-tail-numbered", "zsh-menu-numbered"])
def test_a_menu_of_numbered_items_may_close(name):
    assert [
        f for f in load_run(PROGRAMS / f"{name}.cast").audit().findings if f.severity == "error"
    ] == []


@pytest.mark.slow
def test_a_finding_says_when_its_markers_were_guessed_and_guessing_can_be_turned_off():
    def first(*flags):
        (audit,) = cli_json("audit", CLAUDE, *flags, status=1)["runs"]
        found, said = audit["findings"][0], cli("audit", CLAUDE, *flags, status=1).stdout
        return bool(found["markers"]), found["markers_guessed"], "guessed" in said

    assert first() == (True, True, True)
    assert first("--marker", r"SCROLL-\d+") == (True, False, False)
    assert first("--no-markers") == (False, False, False)


def rows(first, last):
    return "".join(f"\x1b[3GROW-{n:03} sails at dawn\r\n" for n in range(first, last + 1))


@pytest.mark.parametrize("marker", [None, r"\bROW-\d+"])
def test_a_repaint_is_blamed_for_lines_whose_old_copy_stands_above_earlier_stale_copies(marker):
    repaint = "\x1b[H\x1b[J"
    steps = [
        rows(1, 60),
        *(5.0, (39, 8), repaint + rows(14, 60)),  # leaves a stale copy of rows 14 to 53
        *(5.0, (38, 8), repaint + rows(14, 60)),  # and another
        *(5.0, (37, 48), repaint + rows(10, 60)),  # rows 14 to 60 are now all on screen
    ]
    last = Run(recording(*steps)).audit(marker=marker).findings[-1]
    assert (last.rule, last.seq, last.sequence) == ("rows-duplicated", 7, "CSI J")
    assert last.markers == ["ROW-010", "ROW-011", "ROW-012", "ROW-013"]
    assert "begins 84 rows above the screen" in last.explanation


def test_a_doubled_marker_is_blamed_on_its_own_bytes_though_a_sequence_touches_it():
    run = Run(recording(rows(1, 3), rows(2, 2), "All done\r\n"))
    (found,) = run.audit(marker=r"\bROW-\d+").findings
    assert (found.rule, found.seq, found.offset) == ("rows-duplicated", 2, len("\x1b[3G"))
