"""Recorded text stays text, and the command line behaves in a pipe."""

import csv
import io
import json
import re
import subprocess
from importlib import import_module
from pathlib import Path

import pytest

from ptyscope.api import open_store
from ptyscope.cli.main import COMMANDS
from ptyscope.store.events import Mark, Screenshot, Unknown
from support import FAULTS, PTYSCOPE, cli, cli_json, recording
from support.tty import Tty

NASTY = "\x1b]52;c;aGk=\x07\x9b2J\u202e"


@pytest.fixture
def nasty():
    steps = [
        f"=cmd() {NASTY}\r\n",
        Mark(NASTY),
        Unknown(NASTY, NASTY),
        Screenshot(b"x", "../up", "../x"),
        Mark("../up"),
        "\x1b[S",
    ]
    with open_store() as opened:
        opened.add(recording(*steps, name=f"../{NASTY}"))


@pytest.mark.slow
@pytest.mark.parametrize(
    "command",
    [
        "runs", "runs --json", "events last", "events last --decode", "events last --json", "search cmd",
        "blame last cmd", "audit last -v", "audit last --json", "show last --at nowhere", "diff last last",
        "sql -", "sql - --csv", "sql - --json",
    ],
)  # fmt: skip
def test_no_control_sequence_reaches_the_users_terminal(nasty, command):
    query = b"SELECT name, data, CAST(data AS TEXT), payload FROM runs, events"
    done = cli(*command.split(), stdin=query, status=None)
    assert done.stdout or done.stderr
    assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]", done.stdout + done.stderr)


def test_a_csv_cell_cannot_become_a_formula():
    query = "SELECT '=1+1' AS \"@a\", '+x', '-x', ' @x', char(9) || '=x', -5"
    header, row = csv.reader(io.StringIO(cli("sql", "--csv", query).stdout))
    assert (header[0], row) == ("'@a", ["'=1+1", "'+x", "'-x", "' @x", "'\\t=x", "-5"])


def test_no_name_from_a_recording_steers_a_path(nasty, tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir("work")
    manifest = Path(cli("export", "last", "--format", "artifacts").stdout.strip())
    assert [list(state["files"]) for state in json.loads(manifest.read_text())["states"]][1] == [
        "02-up.json",
        "02-up-x.png",
    ]
    assert {path.parent for path in tmp_path.rglob("*.json")} == {manifest.parent.absolute()}


def test_a_closed_pipe_ends_quietly():
    query = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n"
    with subprocess.Popen(
        [*PTYSCOPE, "sql", "--csv", query], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


@pytest.mark.parametrize("no_color", ["", "1"])
def test_colour_is_for_a_terminal_and_no_color_turns_it_off(nasty, monkeypatch, no_color):
    monkeypatch.setenv("NO_COLOR", no_color)
    with Tty("audit", "last") as tty:
        assert tty.wait() == 1
    assert (b"\x1b[31m" in tty.output) != bool(no_color)


def test_every_command_has_an_example_in_its_help():
    for name, file in COMMANDS.items():
        module = import_module(f"ptyscope.cli.commands.{file}")
        functions = (
            [c.callback for c in module.app.registered_commands]
            if hasattr(module, "app")
            else [module.command]
        )
        for function in functions:
            assert f"ptyscope {name}" in function.__doc__.partition("Example")[2], name


def test_the_shell_can_complete_commands_and_options(monkeypatch):
    for words, expected in (
        ("ptyscope sh", ["show", "shrink"]),
        ("ptyscope show --hi", ["--history"]),
    ):
        monkeypatch.setenv("_PTYSCOPE_COMPLETE", "complete_bash")
        monkeypatch.setenv("COMP_WORDS", words)
        monkeypatch.setenv("COMP_CWORD", str(words.count(" ")))
        assert cli().stdout.split() == expected


@pytest.mark.slow
def test_in_a_terminal_a_findings_sentences_are_broken_between_words():
    cast = FAULTS / "stale-width.cast"
    (finding,) = cli_json("audit", cast, status=1)["runs"][0]["findings"][:1]
    with Tty("audit", cast, size=(47, 40)) as tty:
        assert tty.wait() == 1
        rows = [row.text for row in tty.terminal.view(history=False).screen]
    indented = " ".join(row.strip() for row in rows if row.startswith("    "))
    assert finding["explanation"] in indented
    assert finding["advice"] in indented
    assert finding["explanation"] in cli("audit", cast, status=1).stdout


@pytest.mark.slow
def test_in_a_terminal_a_checks_reason_is_broken_between_words_under_its_column():
    cast = FAULTS / "stale-width.cast"
    checks = cli_json("audit", cast, status=1)["runs"][0]["checks"]
    longest = max((check["reason"] for check in checks), key=len)
    with Tty("audit", cast, "--verbose", size=(110, 300)) as tty:
        assert tty.wait() == 1
        rows = [row.text for row in tty.terminal.view(history=False).screen]
    header = next(row for row in rows if row.startswith("outcome"))
    reasons = [row[header.index("reason") :].strip() for row in rows[rows.index(header) :]]
    assert longest not in reasons
    assert longest in " ".join(reasons)
    assert longest in cli("audit", cast, "--verbose", status=1).stdout
