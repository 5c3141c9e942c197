"""What a report chooses to show. test_viewer.py tests how a browser shows it."""

import re

import pytest

from ptyscope.api import load_run
from support import AGENTS, FAULTS, PROGRAMS, REPORTED, recording
from support.report import CLAUDE, both_sides, data_of, report_on, rows_with


def problems(run):
    return data_of(report_on(run))["problems"]


def numbered(first, last):
    return "".join(f"ROW-{n:03} of the answer\r\n" for n in range(first, last + 1))


def outline(panel):
    """Each row's text with its role, a fold as its size, and a gap as its lines."""
    return [
        f"{item['fold']} folded" if "fold" in item
        else f"{item['gap']} missing" if "gap" in item
        else f"{item['role'] or '-'}: {item['row'][0]}"
        for item in panel["rows"]
    ]  # fmt: skip


def test_a_lost_line_leaves_a_gap_between_the_same_neighbours():
    (lost,) = problems(recording(numbered(1, 14), "\x1b[S", 2.0, "$ "))
    ((before, after),) = lost["pictures"]
    above, below = "neighbour: ROW-007 of the answer", "neighbour: ROW-009 of the answer"
    assert outline(before)[:5] == [
        "5 folded",
        "-: ROW-006 of the answer",
        above,
        "lost: ROW-008 of the answer",
        below,
    ]
    assert outline(after)[3:6] == [above, "1 missing", below]


def test_each_of_claudes_findings_shows_its_own_two_copies_and_no_earlier_ones():
    run = load_run(CLAUDE)
    listed = problems(run)
    assert len(listed) == len(run.audit().findings) > 3
    for problem in listed:
        for (panel,) in problem["pictures"]:
            counts = {"old": 0, "stale": 0, "new": 0}
            for _, rows, role in panel["marks"]:
                counts[role] += rows
            old, new = (
                re.findall(r"END-\d+", " ".join(rows_with(role, panel))) for role in ("old", "new")
            )
            assert min(counts["new"], counts["old"] + counts["stale"]) > 0, problem["address"]
            assert len(old) == len(set(old))
            assert len(new) == len(set(new))
            assert old[:1] == new[:1]
            assert len(panel["rows"]) < 40


def test_a_rewrapped_copy_is_marked_on_all_of_its_rows_and_what_lies_between_is_folded():
    long = "ROW-{:03} is a line that is too long for a narrow terminal\r\n".format
    lines = [long(n) for n in range(1, 13)]
    steps = ["".join(lines), (30, 8), "\x1b[H\x1b[J" + "".join(lines), 2.0, "$ "]
    (doubled,) = problems(recording(*steps, size=(70, 8)))
    ((panel,),) = doubled["pictures"]
    for role in ("old", "new"):
        assert rows_with(role, panel)[:2] == [
            "ROW-001 is a line that is too",
            "long for a narrow terminal",
        ]
    assert any(item.get("fold") for item in panel["rows"])


def test_text_that_was_written_over_is_shown_beside_what_stood_there():
    ((before, after), *_) = problems(PROGRAMS / "plant-overlay.cast")[0]["pictures"]
    assert rows_with("under", before) == ["Downloading the dependency archive"]
    assert rows_with("wrong", after) == ["Unpacking sourcesependency archive"]


@pytest.mark.parametrize(
    ("bug", "side", "role"),
    [
        ("drops-while-hidden", 0, "lost"),
        ("replays-twice", 1, "new"),
        ("decodes-each-chunk", 1, "differs"),
    ],
)
def test_a_hosts_fault_shows_both_sides(bug, side, role):
    data = data_of(report_on(both_sides(bug)))
    assert len(data["timelines"]) == 2
    picture = next(p["pictures"][0] for p in data["problems"] if p.get("party") == "host")
    assert [panel["side"] for panel in picture] == [0, 1]
    assert rows_with(role, picture[side])


def test_errors_come_before_warnings():
    steps = [numbered(1, 7), "\x1b[S", 2.0]
    listed = problems(recording(b"caf\xc3\x1b[m\xa9 au lait\r\n", *steps))
    assert [problem["severity"] for problem in listed][:2] == ["error", "warning"]
    assert listed[0]["seq"] > listed[1]["seq"]


@pytest.mark.slow
@pytest.mark.parametrize("folder", [FAULTS, REPORTED, PROGRAMS, AGENTS], ids=lambda path: path.name)
def test_every_finding_has_a_picture_and_no_pair_is_the_same_twice(folder):
    seen = 0
    for path in sorted(folder.glob("*.cast*")):
        for problem in problems(path):
            seen += 1
            assert problem["pictures"] or problem["of_a_state"], path.name
            for first, *others in problem["pictures"]:
                assert any("row" in item for panel in (first, *others) for item in panel["rows"])
                for other in others:
                    looks = [(p["rows"], p["cursor"], p["size"]) for p in (first, other)]
                    assert looks[0] != looks[1], path.name
    assert seen > 5


@pytest.mark.slow
def test_a_run_that_is_too_long_keeps_to_its_size_and_says_what_it_left_out(monkeypatch):
    monkeypatch.setattr("ptyscope.audit.reports.contents._ROOM", 300_000)
    html = report_on(recording(*(f"line {n}\r\n" for n in range(20_000))))
    assert len(html) < 1.1 * 300_000 + len(report_on(recording("line")))
    assert b"line 19999" in html
    assert re.match(r"[\d,]+ frames", data_of(html)["left_out"][0])
