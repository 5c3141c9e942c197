"""The manual's commands, queries and code, run against the demo's store."""

import re
import runpy
import shlex
import shutil
import subprocess
from pathlib import Path
from textwrap import indent

import pytest
from typer.main import get_command

from ptyscope.api import load_run, open_store
from ptyscope.audit.rules.table import RULES
from ptyscope.cli.main import COMMANDS, build
from ptyscope.lab.providers.profiles import load_profiles
from ptyscope.lab.scenario import load_scenario
from ptyscope.store.derived.user_sql import VIEWS
from support import FAULTS, PTYSCOPE, ROOT, cli, need, run_pytest

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]
# These need a provider, an account, a window or files of the reader's own, and have their own tests.
ONLY_PARSED = ("lab", "join", "record", "corpus", "outside", "demo", "fixture add", "fixture make")
ONLY_PARSED += ("watch", "canary", "bisect", "hunt", "drive", "show app", "export app")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)


@pytest.fixture(scope="module")
def demo_store(tmp_path_factory):
    path = tmp_path_factory.mktemp("demo") / "store.db"
    said = cli("demo", "--no-window", "--store", path)
    assert "without a window" in said.stderr
    assert path.with_name("demo-report.html").exists()
    return path


@pytest.fixture
def demo(demo_store, store):
    shutil.copy(demo_store, store)
    shutil.copy(FAULTS / "stale-width.cast", "session.cast")


@pytest.mark.slow
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_commands_run(demo, page):
    for line in "".join(blocks(page, "sh")).replace("\\\n", "").splitlines():
        words = shlex.split(line.removeprefix("uv run "), comments=True)
        if words[:1] != ["ptyscope"]:
            continue
        if " ".join(words[1:]).startswith(ONLY_PARSED):
            command, arguments = get_command(build(list(COMMANDS))), words[1:]
            while hasattr(command, "commands"):
                command = command.commands[arguments.pop(0)]
            command.make_context("ptyscope", arguments)
        else:
            done = cli(*words[1:], status=None)
            assert done.returncode in (0, 1), f"{line}\n{done.stderr}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_link_leads_to_a_file_and_a_heading_that_exist(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings], file


@pytest.mark.slow
def test_every_query_in_the_cookbook_has_an_answer_and_every_column_is_described(demo):
    page = ROOT / "docs/sql.md"
    with open_store() as opened:
        answers = [opened.sql(query) for query in blocks(page, "sql")]
        for view in VIEWS:
            section = page.read_text().split(f"### {view}\n")[1].split("\n#")[0]
            described = re.findall(r"`(\w+)`", " ".join(re.findall(r"^\|([^|]*)", section, re.M)))
            assert set(described) == {
                row["name"] for row in opened.sql(f"PRAGMA table_info({view})")
            }
    assert len(answers) == 5
    assert all(answers)
    assert answers[0][0]["provider"] == "sample"


def test_the_python_and_events_examples_run():
    exec(blocks(ROOT / "docs/python.md", "python")[-1], {})
    Path("mine.jsonl").write_text(blocks(ROOT / "docs/formats.md", "json")[0])
    assert load_run("mine.jsonl").screen().text.strip() == "hello"


@pytest.mark.slow
def test_the_examples_of_tests_pass_and_their_snapshot_is_the_one_shown():
    need("fzf", "less", "tput")
    page = ROOT / "docs/python.md"
    said = run_pytest("\n\n".join(blocks(page, "python")[:-1]), "--snapshot-update")
    assert "6 passed" in said, said
    assert indent(blocks(page, "text")[0], "  ") in Path("__snapshots__/test_mine.ambr").read_text()


def test_the_providers_page_lists_each_profile_with_its_version():
    rows = re.findall(
        r"^\| `(\w+)` \|([^|]*)\|([^|]*)", (ROOT / "docs/providers.md").read_text(), re.M
    )
    for name, profile in load_profiles().items():
        if profile.account and profile.scripted:
            title, modes = next(row[1:] for row in rows if row[0] == name)
            assert not profile.install or profile.install.version in title
            assert (modes.split(",")[0].strip(), modes.count(",") + 1) == (
                profile.default_mode,
                len(profile.modes),
            )


def test_each_found_fault_has_a_scenario_that_names_its_command_and_its_reference():
    listed = re.findall(r"\]\((found/.*?)\)", (ROOT / "docs/found.md").read_text())
    assert sorted(ROOT / "docs" / each for each in listed) == sorted(ROOT.glob("docs/found/*.toml"))
    for path in ROOT.glob("docs/found/*.toml"):
        assert path.read_text().startswith(f"# ptyscope lab --scenario {path.name} ")
        assert load_scenario(str(path), {}).references


def test_each_rule_has_a_page_that_is_up_to_date_and_an_example_that_breaks_it():
    page = runpy.run_path(ROOT / "scripts/rule_pages.py")["page"]
    for rule in RULES:
        assert (ROOT / f"docs/rules/{rule.name}.md").read_text() == page(rule), rule.name
        assert f"(rules/{rule.name}.md)" in (ROOT / "docs/rules.md").read_text()


def without_what_varies(text):
    """Ids and times differ from run to run, and so may the places where output is cut into events."""
    text = re.sub(r"^\d+ +\d+ +[\d.]+ +|^[0-9a-f]{8}  (\w+) +\d+ +| +$", r"\1", text, flags=re.M)
    varying = r"(?<=seq )\d+|(?<=byte )\d+|\d+ events?, \d+ bytes| +\d+\.\d{3}s|[0-9a-f]{32}"
    return re.sub(varying, "N", text).strip()


def is_shown_by(printed, shown):
    """A line of three dots in the manual stands for one or more lines that it leaves out."""
    parts = re.split(r"^\.\.\.$", without_what_varies(shown), flags=re.M)
    return re.fullmatch(".+".join(map(re.escape, parts)), without_what_varies(printed), re.S)


@pytest.mark.slow
def test_the_tutorial_and_the_pages_after_it_show_what_the_commands_print():
    shutil.copytree(ROOT / "examples", "examples")
    Path("tests").symlink_to(ROOT / "tests")
    # These build on one store, in this order. The examples of the other pages stand alone.
    first = [ROOT / f"docs/{name}.md" for name in ("tutorial", "finding-a-cause", "sql")]
    pages = first + [page for page in PAGES[1:] if page not in first]
    shown = "".join(block for page in pages for block in blocks(page, "console"))
    steps = re.findall(r"^\$ ptyscope (.*)\n((?:(?!\$ ).*\n)*)", shown, re.M)
    assert len(steps) == 19
    for command, output in steps:
        # This one needs the output to be cut into the same events, so it reads a kept recording.
        command = command.replace("events deploy", "events tests/data/format-0003/agent.jsonl.gz")
        done = subprocess.run(
            f"{shlex.join(PTYSCOPE)} {command}", shell=True, capture_output=True, text=True
        )
        assert done.returncode == int(output.startswith(("FAIL", "differ"))), done.stderr
        assert is_shown_by(done.stdout + done.stderr, output), done.stdout + done.stderr
    assert "rows-left-behind" in cli("audit", "bug.shrunk.cast", status=1).stdout
    assert "staging" not in Path("bug.md").read_text() + Path("report.html").read_text()
