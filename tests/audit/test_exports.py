"""What is made for others holds no secret, replaces no input, and gives the sender's verdict."""

import gzip
import json
import shlex
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest
import zstandard

from ptyscope.api import PtyscopeError, Run, Store, load_run, open_store
from ptyscope.audit.explain.scrub import scrubber
from ptyscope.audit.explain.shrink.search import shrink
from ptyscope.audit.exports import export, format_for
from ptyscope.audit.options import DEFAULTS, AuditOptions
from ptyscope.base.credentials import masked_command
from ptyscope.store.events import Input, Mark, ProcessEnded, Reset
from support import (
    AGENTS,
    FAULTS,
    MORE_PROGRAMS,
    PROGRAMS,
    PTYSCOPE,
    REPORTED,
    cli,
    recording,
    write_cast,
)
from support.lab import lab, scenario
from support.report import both_sides
from support.scoreboard import labelled, summary

LONG = "".join(f"line {word} of the text\r\n" for word in "abcdefghijkl")


def received(run, format="cast", **options):
    Path("sent").write_bytes(b"".join(export(run, format, lambda _: None, **options)))
    return load_run("./sent")


def failing(run):
    return {check.rule for check in run.audit().checks if check.outcome == "fail"}


@pytest.mark.parametrize(
    "command",
    [
        "env API_TOKEN=SECRET tool",
        "env 'ANY_NAME=two SECRET words' tool",
        "env db_password=SECRET tool",
        "tool --api-key SECRET",
        "tool --token=SECRET",
        "tool --password 'two SECRET words'",
        "tool -c model.apiKey=SECRET",
        "curl -H 'Authorization: Bearer SECRET' example.test",
        "curl -u me:SECRET example.test",
        'curl -d \'{"password": "SECRET"}\' example.test',
        "curl 'https://example.test/?a=b&access_token=SECRET'",
        "psql postgres://me:SECRET@example.test/db",
        "/usr/bin/mysql -u root -pSECRET",
        "sshpass -p SECRET ssh host",
        "sh -c 'cd app && PAT=\"two SECRET words\" make --secret SECRET'",
        "bash -lc 'docker login -u me -p SECRET'",
        "tool ghp_SECRETSECRETSECRETSECRET",
        "tool 0a1b2c3d4e5f6SECRET7a8b9c0d1e2f3a4b5c",
        "tool it's TOKEN=SECRET",
    ],
)
def test_a_credential_on_a_command_line_is_masked(command):
    masked = masked_command(command)
    assert "SECRET" not in masked
    assert "words" not in masked
    assert masked.split()[0] == command.split()[0]


@pytest.mark.parametrize(
    "command",
    [
        "env TERM=xterm 'PS1=$ ' bash --norc",
        "ssh -p 2222 me@example.test",
        "sh -c 'seq 100 | less --no-keypad -X'",
        "python3 -u /srv/app/tokenizer.py --max-tokens=5 --keys",
    ],
)
def test_an_ordinary_command_line_stays(command):
    assert masked_command(command) == command


def test_a_token_on_the_command_line_is_in_the_store_alone(store):
    cli("record", "--", "env", "API_TOKEN=made-up", "echo", "hi")
    assert "API_TOKEN=made-up" in open_store().runs()[0]["command"]
    Path("out").mkdir()
    cli("report", "-o", "out/a.html")
    for format in ("cast", "events", "artifacts"):
        cli("export", "--format", format, "-o", f"out/{format}")
    files = [path.read_text() for path in Path("out").rglob("*") if path.is_file()]
    assert [("API_TOKEN=***" in text, "made-up" in text) for text in files] == [(True, False)] * 4
    assert shlex.split(load_run("out/cast").recording.started.command)[2:] == ["echo", "hi"]


def test_typed_text_that_a_run_holds_goes_into_a_cast_only_on_request():
    with open_store() as opened:
        opened.add(recording("Password: ", *(Input(bytes([key])) for key in b"hunter2\r"), "\r\n"))

    def keys(*flags):
        lines = map(json.loads, cli("export", *flags).stdout.splitlines()[1:])
        return "".join(text for _, code, text in lines if code == "i")

    assert (keys(), keys("--keys")) == ("*\r", "hunter2\r")
    assert "passwords too" in cli("export", "--format", "events").stderr


@pytest.mark.parametrize("folder", [REPORTED, PROGRAMS, MORE_PROGRAMS], ids=lambda path: path.name)
@pytest.mark.slow
def test_the_findings_do_not_need_typed_text(folder):
    for case in labelled(folder):
        withheld = [
            e._replace(payload=e.payload.without_text()) if isinstance(e.payload, Input) else e
            for e in case.recording.events()
        ]
        assert summary(type(case.recording)(withheld)) == summary(case.recording), case.name


@pytest.mark.parametrize(
    ("steps", "verdict"),
    [
        ([Input(b"a"), LONG, Reset(), "again"], set()),
        (["\x1b[?25lbye", ProcessEnded(0)], {"modes-left-on"}),
        ([LONG, Input(b"/clear\r"), LONG.upper(), "\x1b[3J"], set()),
    ],
    ids=["the host's reset", "an exit", "a clear that only its keys show"],
)
def test_a_cast_gets_the_verdict_of_its_run(steps, verdict):
    run = Run(recording(*steps))
    assert failing(run) == verdict
    for sent in (run, scrubber.scrub(run, lambda _: None)):
        assert failing(received(sent)) == failing(received(sent, "cast3")) == verdict


def test_a_rule_that_a_file_would_mislead_is_said_to_be_unjudged():
    run = Run(recording(LONG, Input(b"/clear\r"), LONG.upper(), "\x1b[3J"))
    received(run)
    assert (
        "not judged before end: history-wiped, since this file lacks"
        in cli("audit", "./sent").stdout
    )


def test_a_fault_that_only_the_window_showed_still_fails_each_file_made_from_it():
    run = both_sides("drops-while-hidden")
    cast = received(run)
    for file in (cast, received(cast), received(scrubber.scrub(cast, lambda _: None))):
        (check,) = (check for check in file.audit().checks if check.outcome == "fail")
        assert f"failed {', '.join(sorted(failing(run)))}. " in check.reason
    assert cast.audit(ignore=failing(run)).passed


def test_a_scrubbed_file_of_an_earlier_release_still_fails():
    made = recording("text")
    header = {"failed_before_scrubbing": ["pixels-match"]}
    assert failing(Run(made.with_start(replace(made.started, header=header)))) == {
        "artifacts-valid"
    }


def test_a_shrunk_file_carries_the_marker_that_its_finding_needs():
    run = Run(recording("ROW-1\r\nROW-2\r\n", Mark("m"), "more\r\nROW-1\r\n"))
    assert failing(run) == set()
    small = shrink(run, None, None, AuditOptions(r"ROW-\d"), 20).run
    assert failing(received(small)) == {"rows-duplicated"}


@pytest.mark.slow
def test_shrinking_and_scrubbing_add_no_fault():
    run = load_run(AGENTS / "claude-2.1.358-inline-resize.cast.gz")
    small, kept, *_ = shrink(run, None, None, DEFAULTS, 60)
    scrubbed = scrubber.scrub_the_shrunk(small, run, kept, DEFAULTS, 60, pytest.fail)
    for file in (small, scrubbed):
        assert {found.rule for found in received(file).audit().findings} == {"rows-duplicated"}


@pytest.mark.slow
@pytest.mark.parametrize("fault", [None, "hide-answer", "never-settle", "forget-history", "crash"])
def test_a_lab_run_keeps_its_verdict_on_the_way_out(fault):
    steps = scenario("settled narrow paused resumed")
    options = ["--no-window", "--scenario", steps, "--settle-timeout", "1"]
    lab(
        "--provider", "sample", *options, *["--fault", fault] * bool(fault), status=int(bool(fault))
    )
    run = load_run("last")
    assert failing(received(run)) == failing(run)
    assert received(scrubber.scrub(run, lambda _: None)).audit().passed == (fault is None)


@pytest.mark.parametrize(
    ("name", "chosen", "format"),
    [
        ("a.cast", None, "cast"),
        ("a.CAST.gz", "cast3", "cast3"),
        ("a.jsonl.zst", None, "events"),
        ("a.80x24.raw", None, "raw"),
        ("run-1.2", None, "cast"),
        ("a.txt", "raw", "raw"),
    ],
)
def test_the_name_decides_the_format(name, chosen, format):
    assert format_for(Path(name), chosen) == format


@pytest.mark.parametrize(
    ("name", "chosen", "advice"),
    [
        ("bug.gif", None, "agg"),
        ("bug.png", "cast", "show -o"),
        ("bug.html", None, "ptyscope report"),
        ("bug.cast.xz", None, ".gz or .zst"),
        ("bug.txt", None, "use one of .jsonl, .cast, .raw"),
        ("bug.cast", "events", "named as an asciicast"),
        ("states.gz", "artifacts", "a folder"),
    ],
)
def test_a_name_that_promises_something_else_is_refused(name, chosen, advice):
    with pytest.raises(PtyscopeError, match=advice):
        format_for(Path(name), chosen)


@pytest.mark.slow
def test_a_file_is_packed_as_it_is_named():
    source = FAULTS / "stale-width.cast"
    cli("export", source, "-o", "a.cast.gz")
    cli("shrink", source, "-o", "a.jsonl.zst")
    assert gzip.decompress(Path("a.cast.gz").read_bytes()).decode() == cli("export", source).stdout
    with zstandard.open("a.jsonl.zst") as file:
        assert b'"kind":"run-started"' in file.read()
    assert "name it .html" in cli("report", source, "-o", "a.pdf", status=2).stderr


@pytest.mark.parametrize(
    "command",
    [
        "shrink a.cast -o a.cast",
        "export a.cast --scrub -o link",
        "report a.cast -o ./hard",
        "audit b.cast a.cast --junit a.cast",
        "export - -o a.cast",
    ],
)
def test_no_command_replaces_its_input(command):
    before = (FAULTS / "stale-width.cast").read_bytes()
    Path("a.cast").write_bytes(before)
    Path("link").symlink_to("a.cast")
    Path("hard").hardlink_to("a.cast")
    with Path("a.cast").open() as stdin:
        done = subprocess.run([*PTYSCOPE, *command.split()], stdin=stdin, capture_output=True)
    assert (done.returncode, b"would be lost" in done.stderr) == (2, True)
    assert Path("a.cast").read_bytes() == before


def test_a_store_warns_through_its_own_function():
    path, warnings = write_cast("a.cast", [1, "o", "a"], size=(0, 0)), []
    with Store(warn=warnings.append) as opened:
        opened.import_file(path)
        load_run(path, opened)
    assert ["reading it as 80x24" in each for each in warnings] == [True, True]
