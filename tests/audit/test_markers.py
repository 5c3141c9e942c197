import json
import shutil

import pytest

from ptyscope.api import Run, load_run
from support import AGENTS, cli, cli_json, recording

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
