"""`report -o bug.md`, as the maintainer who gets it would use it."""

import re
import shlex
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from PIL import Image

from ptyscope.api import Run
from ptyscope.audit.explain.scrub.messages import without_recorded_text
from ptyscope.audit.reports.headlines import HEADLINES
from ptyscope.audit.reports.issue import Issue, fault_to_report
from ptyscope.audit.reports.markdown import block, prose
from ptyscope.audit.rules.table import RULES
from ptyscope.base.wording import quoted, unquoted
from ptyscope.store.events import DocumentSent, Mark, Message
from support import cli, recording, write_cast
from support.lab import lab

LINES = "".join(f"secret line {n} @someone <b>```\r\n" for n in range(30))


def lossy(name="a.cast"):
    write_cast(name, [0.5, "o", LINES], [1, "o", "\x1b[2S"])
    return name


def rerun_from_the_text_alone(markdown, monkeypatch):
    """Saves each file that it holds, and returns what each of its commands prints."""
    Path("maintainer").mkdir()
    monkeypatch.chdir("maintainer")
    for name, _, text in re.findall(
        r"Save this as (\S+)</summary>\n\n(`+)\w+\n(.*?\n)\2\n", markdown, re.S
    ):
        Path(name).write_text(text)
    commands = re.findall(r"```sh\nptyscope (.*)", markdown)
    return [cli(*shlex.split(command), status=1).stdout for command in commands]


def test_an_issue_is_scrubbed_and_its_fault_can_be_seen_again_from_its_text(monkeypatch):
    said = cli("report", lossy(), "-o", "bug.md").stderr
    assert "bug.rows.png, bug.shrunk.cast" in said
    markdown = Path("bug.md").read_text()
    assert markdown.startswith("# Text goes missing\n")
    assert re.search(r"^-> CSI 2 S +scroll", markdown, re.M)
    assert "1.00 s into the run" in markdown
    assert not any(b"secret" in file.read_bytes() for file in Path().glob("bug.*"))
    colours = {colour for _, colour in Image.open("bug.rows.png").getcolors(1 << 24)}
    assert (0x4D, 0x1C, 0x19) in colours  # the tint of a lost line
    (printed,) = rerun_from_the_text_alone(markdown, monkeypatch)
    assert "error rows-lost" in printed


def test_no_scrub_keeps_the_text_as_text():
    cli("report", lossy(), "-o", "bug.md", "--no-scrub")
    page = MarkdownIt().render(Path("bug.md").read_text())
    assert re.search(r"secret line \d+ @someone &lt;b&gt;```", page)
    assert "<b>" not in page


@pytest.mark.parametrize(
    ("arguments", "status", "said"),
    [
        (["a.cast", "-o", "bug.md", "--rule", "flicker"], 1, "no such fault"),
        (["a.cast", "-o", "bug.md", "--rule", "rows-lot"], 2, 'did you mean "rows-lost"'),
        (["a.cast", "--rule", "rows-lost"], 2, "add `-o bug.md`"),
        (["a.cast", "-o", "bug.md", "--open"], 2, "is for a page"),
        (["bug.shrunk.cast", "-o", "bug.md"], 2, "would be lost"),
    ],
)
def test_what_cannot_be_written_is_refused(arguments, status, said):
    before = Path(lossy(arguments[0])).read_bytes()
    assert said in cli("report", *arguments, status=status).stderr
    assert not Path("bug.md").exists()
    assert Path(arguments[0]).read_bytes() == before


@pytest.mark.slow
def test_the_issue_of_a_lab_run_has_the_scenario_and_the_command(monkeypatch):
    lab(
        "--provider",
        "sample",
        "--fault",
        "duplicate-rows",
        "--scenario",
        "resize",
        "--no-window",
        status=1,
    )
    cli("report", "-o", "bug.md")
    markdown = Path("bug.md").read_text()
    assert "SCROLL-0" in markdown  # all of it is our own text
    assert re.search(r"- Program: `sample .*\n- Terminal: .*xterm.js.*\n- System: `\w+", markdown)
    by_the_lab, by_the_cast = rerun_from_the_text_alone(markdown, monkeypatch)
    assert "error rows-duplicated" in by_the_lab
    assert "error rows-duplicated" in by_the_cast


@pytest.mark.slow
def test_no_password_or_token_leaves_with_a_scenario():
    Path("app.py").write_text(
        f"import getpass\ngetpass.getpass()\nprint({LINES!r} + '\\x1b[2S')\ninput()"
    )
    Path("steps.toml").write_text("""steps = [
        { action = "start", wait_for = "Password" },
        { action = "type", text = "hunter2" },
        { action = "press", keys = ["enter"], wait_for = "line 29" },
    ]""")
    program = [sys.executable, "app.py", "--token", "swordfish"]
    lab("--scenario", "steps.toml", "--no-window", "--", *program, status=1)
    cli("report", "-o", "bug.md")
    assert 'text = "***"' in Path("bug.scenario.toml").read_text()
    cli("report", "-o", "bug2.md", "--scrub")
    assert "app.py" not in Path("bug2.md").read_text()
    for file in Path().glob("bug*"):
        assert not re.search(b"hunter2|swordfish|secret line", file.read_bytes())


@pytest.mark.slow
def test_a_hunt_writes_an_issue_for_each_fault_and_a_summary():
    flags = ["--provider", "sample", "--fault", "duplicate-rows", "--trials", "3", "-o", "out"]
    printed = cli("hunt", *flags, status=1).stdout
    issues = re.findall(r"post it: out/(.*)", printed)
    summary = Path("out/summary.md").read_text()
    assert summary.startswith("## FAIL: a hunt in `sample")
    assert len(issues) == summary.count("\n### ") > 0
    for issue in issues:
        assert f"`{issue}`" in summary
        assert "ptyscope lab --scenario bug.scenario.toml" in Path("out", issue).read_text()


def test_each_rule_has_a_headline():
    assert HEADLINES.keys() == {rule.name for rule in RULES}


@given(st.text('ab"\\`<@*\n ', max_size=8), st.text('ab"\\`', max_size=8))
def test_whatever_a_sentence_quotes_is_told_from_its_own_words(one, other):
    sentence = f"From {quoted(one)} to {quoted(other)}."
    assert unquoted(quoted(one)) == one
    assert without_recorded_text(sentence) == 'From "…" to "…".'
    assert re.fullmatch(
        "<p>From <code>[^<]*</code> to <code>[^<]*</code>.</p>\n",
        MarkdownIt().render(prose(sentence)),
    )
    assert [token.type for token in MarkdownIt().parse(block([one, other]))] == ["fence"]


def test_a_fault_that_a_reference_proves_has_both_texts_and_a_cast_that_ends_with_it():
    steps = [
        "zomeretqzibinofq zebimulq\r\n",
        DocumentSent((Message("zomeretq\tzibinofq zebimulq", "finished"),)),
        Mark("m"),
        1.0,
        "later",
    ]
    run = Run(recording(*steps))
    audit = run.judge()
    files = Issue(run, audit, fault_to_report(audit, None, None), Path("bug.md"), scrub=False).files
    markdown = files[Path("bug.md")].decode()
    assert re.search(
        "What stands:.*zomeretqzibinofq.*What the model sent:.*zomeretq\\s+zibinofq", markdown, re.S
    )
    assert "CSI K" not in markdown  # no repaint is to blame
    assert b"later" not in files[Path("bug.shrunk.cast")]
