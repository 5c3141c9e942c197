"""Text that was only printed, in order, is never a fault."""

from pathlib import Path

import pytest

from ptyscope.api import Run, load_run
from support import cli, recording
from support.printed import FILES, by_itself, twice_in_a_shell

PARTS = 6


@pytest.mark.parametrize("part", range(PARTS))
@pytest.mark.parametrize("way", [by_itself, twice_in_a_shell])
def test_hundreds_of_ordinary_files_get_no_finding(way, part):
    assert len(FILES) > 300
    found = {
        path.name: [(each.rule, each.kind, each.lines[:2]) for each in findings]
        for path in FILES[part::PARTS]
        if (findings := Run(recording(*way(path), size=(80, 24))).audit().findings)
    }
    assert found == {}


@pytest.mark.parametrize(
    "text", ["try:\\n    try:\\n        import json\\n", "[5m ago] deploy finished\\n"]
)
def test_recorded_text_that_looks_like_a_fault_passes(text):
    cli("record", "--", "printf", text)
    assert load_run("last").audit().findings == []


@pytest.mark.parametrize("engine", ["builtin", "pyte"])
@pytest.mark.parametrize("style", ["", "\x1b[32m"], ids=["plain", "as tmux captures it"])
def test_a_file_with_bare_line_feeds_reads_as_cat_would_show_it(style, engine):
    Path("a.txt").write_bytes(f"{style}first\nsecond\nthird\n".encode())
    run = load_run("a.txt", size=(40, 4))
    assert run.screen(engine=engine).lines == ["first", "second", "third", ""]
    assert run.audit().findings == []


@pytest.mark.parametrize("start", [b"$ tool\r\n", b"\x1b[2;1H"])
def test_in_a_ptys_output_a_bare_line_feed_stays_one(start):
    Path("a.raw").write_bytes(start + b"first\nsecond\nthird")
    run = load_run("a.raw", size=(40, 4))
    assert run.screen().lines[2] == "     second"
    audit = run.audit()
    assert [(found.severity, found.kind) for found in audit.findings] == [("warning", "staircase")]
    assert "raw output has no record" in audit.checks[0].skipped[0]
