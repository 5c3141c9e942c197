"""The alternate screen against a redraw, and a border against itself."""

import pytest

from ptyscope.api import Run
from ptyscope.store.events import Mark, Redraw
from support import recording

BOX = ["╭────────╮", "│ apple  │", "│ cherry │", "│ damson │", "╰────────╯", "status"]


def screen(rows):
    return "\x1b[H\x1b[J" + "\r\n".join(rows)


def audit(before, *redrawn):
    steps = ["\x1b[?1049h" + screen(before), Mark("here"), Redraw()]
    for rows in redrawn:
        steps += (21, 6), (20, 6), *([screen(rows)] if rows else []), Redraw(done=True)
    return Run(recording(*steps, size=(20, 6))).audit()


def changed(**rows):
    return [rows.get(f"y{y}", row) for y, row in enumerate(BOX)]


@pytest.mark.parametrize(
    "before",
    [changed(y1="│ applen │"), changed(y2="│        │"), changed(y2="│ cherry"), changed(y3="│ banana │")],
    ids=["stale", "gap", "border", "text"],
)  # fmt: skip
def test_what_a_redraw_corrects_is_a_fault(before):
    result = audit(before, BOX, BOX)
    (found,) = result.findings
    (y,) = found.rows
    assert (found.rule, found.proof, found.state, found.lines) == ("rows-garbled", "redraw", "here", [before[y]])  # fmt: skip
    assert BOX[y] in found.expected
    assert not result.passed


@pytest.mark.parametrize(
    ("before", "redrawn"),
    [
        (changed(y5="a message"), [BOX, BOX]),
        (changed(y1="│ 9s ago │"), [changed(y1="│10s ago │")] * 2),
        (BOX, [changed(y1="│ pear   │"), changed(y1="│ plum   │")]),
        (BOX, [changed(y1=BOX[2], y2=BOX[3], y3="│ elder  │")] * 2),
        (changed(y1="│ apple ││"), [BOX, BOX]),
        (changed(y1="│ applen │"), [None]),
        (changed(y1="│ applen │"), [BOX]),
        (BOX, [[""]] * 2),
        (changed(y4="the end of a"), [changed(y4="the end of a page")] * 2),
        (["", "", "apple", "cherry", "", "status"], [["apple", "cherry", "", "", "", "status"]] * 2),
        (["apple", "", "", "", "", "prompt"], [["apple", "prompt"]] * 2),
    ],
    ids=["message", "clock", "live", "scrolled", "scrollbar", "no repaint", "not confirmed", "cleared", "a page's end",
         "from the top", "a low prompt"],
)  # fmt: skip
def test_what_a_sound_program_changes_is_not(before, redrawn):
    assert audit(before, *redrawn).findings == []


def test_blank_rows_that_a_redraw_closes_are_a_gap():
    (found,) = audit(["apple", "", "", "cherry"], *[["apple", "cherry"]] * 2).findings
    assert "has a gap" in found.explanation


@pytest.mark.parametrize(
    ("middle", "expected"),
    [("東京都x │ Save │", ["error"]), ("東京x │ Save │", []), ("abcdefg │ Save │", [])],
)
def test_a_dialog_that_the_wide_text_behind_it_has_moved(middle, expected):
    text = "\x1b[?25l" + "\r\n".join(["apple ┌──────┐", middle, "melon └──────┘"])
    assert [found.severity for found in Run(recording(text)).audit().findings] == expected


@pytest.mark.parametrize(("rule", "expected"), [("+------+", ["error"]), ("|------|", [])])
def test_an_ascii_grid_is_a_box_and_a_markdown_table_is_not(rule, expected):
    text = "\x1b[?25l" + "\r\n".join([rule, "| 東京ab |", "| Oslo |", rule])
    assert [found.severity for found in Run(recording(text)).audit().findings] == expected


@pytest.mark.parametrize(("end", "expected"), [("│", []), ("s", ["tail"])])
def test_a_scrollbar_after_new_text_is_no_rest_of_the_old(end, expected):
    made = recording(f"the first of two word{end}", 0.5, "\rsome other text there", 2.0, "\r\n")
    assert [found.kind for found in Run(made).audit().findings] == expected


def test_only_a_redraw_that_came_passes_the_state():
    def outcome(*redrawn):
        return next(c.outcome for c in audit(BOX, *redrawn).checks if c.rule == "rows-garbled")

    assert (outcome(BOX), outcome(None)) == ("pass", "not-applicable")


@pytest.mark.parametrize(
    ("row", "hides_the_cursor", "expected"),
    [
        ("│ 東京cde │", True, ["error"]),
        ("│ 東京c │", True, ["error"]),
        ("│ 👍🏽cde │", True, ["warning"]),
        ("│ 東京cd │", True, []),
        ("│ abcdefg │", True, []),
        ("│ 東京cde │", False, []),
    ],
)
def test_a_border_that_wide_text_has_pushed_aside(row, hides_the_cursor, expected):
    text = "\x1b[?25l" * hides_the_cursor + "\r\n".join(changed(y2=row))
    findings = Run(recording(text)).with_options(unicode="11").audit().findings
    assert [found.severity for found in findings if found.kind == "border-aside"] == expected
