import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from ptyscope.api import Session, check_corpus, each_fixture
from ptyscope.recorder import sample_agent
from support import AGENTS, ROOT, cli, cli_json

SCREENS = ROOT / "tests/data/screens"
CODEX = AGENTS / "codex-0.177.3-alt-states.cast.gz"
FACTS = ["--cli-version", "0.177.3", "--captured-at", "2026-08-06T12:34:56Z"]
IDLE = "• Done.\n\n› Ask Codex to do anything\n\n  ? for shortcuts\n"


@each_fixture(SCREENS)
def test_our_own_corpus(fixture):
    assert fixture.problems == []


def test_our_own_corpus_has_all_five_clis_wide_and_narrow():
    paths = [Path(fixture.path) for fixture in check_corpus(SCREENS).fixtures]
    assert len(paths) >= 60
    covered = {(path.parts[0], path.stem.rpartition("-")[2]) for path in paths}
    assert covered == {
        (a, w) for a in ("claude", "codex", "gemini", "opencode", "pi") for w in ("wide", "narrow")
    }


def add(*options, source=CODEX, state="blocked", status=0):
    where = ["--at", "blocked:permission"] if source == CODEX else []
    claim = ["--agent", "codex", "--corpus", "c", "--state", state, "--scenario", "probe"]
    return cli("fixture", "add", source, *where, *claim, *options, status=status)


def test_add_writes_text_and_metadata_and_never_overwrites_unasked():
    assert "--reviewed" in add(*FACTS, status=1).stderr
    assert "--cli-version and --captured-at" in add("--reviewed", status=2).stderr
    assert not Path("c").exists()
    options = [
        *FACTS,
        "--reviewed",
        "--redact",
        "demo.txt=<FILE>",
        "--describe",
        "file name replaced",
    ]
    assert add(*options).stdout == "c/codex/0.177.3/blocked/probe.txt\n"
    metadata = json.loads(Path("c/codex/0.177.3/blocked/probe.metadata.json").read_text())
    assert metadata == {
        "schema_version": 1,
        "captured_at": "2026-08-06T12:34:56Z",
        "cli_version": "0.177.3",
        "capture_source": "ptyscope-projection",
        "terminal": {"columns": 120, "rows": 40},
        "redactions": ["file name replaced", "text replaced with <FILE> on 2 lines"],
        "issue": None,
    }
    assert "there already" in add(*options, status=1).stderr
    add(*options, "--force")
    assert cli_json("corpus", "check", "c")["passed"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("/home/ada/app", "a home path"),
        ("AKIA" + "A1" * 8, "a credential"),
        ("hi lovelace", "the account's name"),
        ("in secret-plans", "the repository's name"),
    ],
)
def test_add_refuses_what_is_private(monkeypatch, line, cause):
    subprocess.run(["git", "init", "-q", "secret-plans"], check=True)
    monkeypatch.chdir("secret-plans")
    monkeypatch.setenv("USER", "lovelace")
    Path("a.json").write_text(
        json.dumps({"data": {"source": "detection", "text": f"{line}\n{IDLE}"}})
    )
    said = add(
        *FACTS, "--size", "80x24", "--reviewed", source="a.json", state="idle", status=1
    ).stderr
    assert f"line 1 holds {cause}" in said
    assert line.split()[-1] not in said
    assert not Path("c").exists()


def test_the_sample_agent_is_always_refused():
    with Session(sample_agent.command()) as session:
        session.wait_for(sample_agent.READY)
    cli("export", "last", "-o", "sample.cast")
    for source in ("last", "sample.cast"):
        assert "never version-stamped" in add(*FACTS, "--reviewed", source=source, status=1).stderr


def test_a_misread_capture_is_quarantined_until_a_fix_promotes_it():
    Path("old.py").write_text("def detect(text): return 'idle'")
    broken = ["--detector", "old:detect"]
    assert "--issue" in add(*FACTS, "--reviewed", *broken, status=1).stderr
    path = add(
        *FACTS, "--reviewed", *broken, "--issue", "https://example.org/issues/12"
    ).stdout.strip()
    assert path == "c/codex/0.177.3/known-misdetection/blocked/idle/12-probe.txt"
    cli("corpus", "check", "c", *broken)
    assert "not yet as blocked" in cli("fixture", "promote", path, *broken, status=1).stderr
    assert "fixture promote" in cli("corpus", "check", "c", status=1).stdout
    cli("fixture", "promote", path)
    (fixture,) = cli_json("corpus", "check", "c")["fixtures"]
    assert (fixture["path"], fixture["detected"]) == ("codex/0.177.3/blocked/probe.txt", "blocked")
    assert not Path("c/codex/0.177.3/known-misdetection").exists()


def put(path, text=IDLE, **changes):
    path = Path("c", path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    metadata = {
        "schema_version": 1,
        "captured_at": "2026-08-06T12:34:56Z",
        "cli_version": path.parts[2],
        "capture_source": "prowl-read-detection",
        "terminal": {"columns": 40, "rows": 30},
        "redactions": ["none: scripted probe"],
        "issue": None,
    }
    path.with_suffix(".metadata.json").write_text(json.dumps(metadata | changes))


def test_a_corpus_as_others_keep_it_loads_unchanged():
    put("codex/1.0/idle/676-no-final-newline.txt", IDLE.rstrip())
    put("codex/1.0/idle/joined.txt", "w" * 100 + "  \n" + IDLE)
    put("codex/1.0/idle/windows.txt", "\ufeff" + ("crlf\n" + IDLE).replace("\n", "\r\n"))
    put("codex/1.0/known-misdetection/working/idle/AB-7-tool.txt", "a\n" + IDLE, issue="AB-7")
    put("codex/1.10/idle/joined.txt", "newer\n" + IDLE)
    Path("c/README.md").write_text("About")
    result = check_corpus("c")
    assert [fixture.problems for fixture in result.fixtures] == [[]] * 5
    assert result.may_retire == [
        {"path": "codex/1.0/idle/joined.txt", "newer": "codex/1.10/idle/joined.txt"}
    ]


def test_all_problems_are_listed_at_once_each_with_its_path():
    cases = {
        "codex/1/idle/a.txt": ({}, None),
        "codex/1/idle/b.txt": ({"text": "codex/1/idle/a.txt\n" + IDLE}, "byte for byte the same"),
        "codex/1/done/c.txt": ({}, '"done" is not a state'),
        "codex/1/d.txt": ({}, "the path is not"),
        "nobody/1/idle/e.txt": ({}, 'unknown agent "nobody"'),
        "codex/1/idle/f.txt": ({"schema_version": 2}, "schema_version"),
        "codex/1/idle/g.txt": ({"cli_version": "2"}, "cli_version is 2"),
        "codex/1/idle/h.txt": ({"redactions": []}, "redactions"),
        "codex/1/idle/i.txt": ({"issue": "7"}, "outside quarantine"),
        "codex/1/known-misdetection/working/idle/7-j.txt": ({}, "needs an issue"),
        "codex/1/idle/k.txt": ({"text": "ghp_" + "a1" * 18 + "\n" + IDLE}, "a credential"),
        "codex/1/idle/l.txt": ({"text": "x\n" * 24 + IDLE}, "not detector input"),
        "codex/1/idle/m.txt": ({"terminal": {"columns": 40, "rows": 3}}, "the terminal had 3"),
        "codex/1/idle/n.txt": ({"text": "\x1b[1mx\n" + IDLE}, "does not come back the same"),
        "codex/1/blocked/o.txt": ({}, "the detector says idle"),
        "codex/1/idle/p.txt": ({"redaction": ["x"]}, 'did you mean "redactions"'),
        "codex/1/idle/q.txt": ({}, "metadata is missing"),
    }
    for path, (changes, _) in cases.items():
        put(path, **{"text": f"{path}\n{IDLE}"} | changes)
    shutil.move("c/codex/1/idle/q.metadata.json", "c/codex/1/idle/r.metadata.json")
    cases["codex/1/idle/r.metadata.json"] = ({}, "no fixture beside it")
    found = {
        f["path"]: f["problems"] for f in cli_json("corpus", "check", "c", status=1)["fixtures"]
    }
    for path, (_, problem) in cases.items():
        assert [problem in text for text in found[path]] == [True] * bool(problem), found[path]
    without = cli_json("corpus", "check", "c", "--no-detect", status=1)["fixtures"]
    assert [f["problems"] for f in without if f["path"].endswith("/o.txt")] == [[]]


def test_a_command_can_be_the_detector():
    put("codex/1/idle/a.txt")
    script = "import os, sys; "
    script += "print('done' if '›' in sys.stdin.read() and os.environ['PTYSCOPE_AGENT'] else '')"
    cli("corpus", "check", "c", "--detector", f'{sys.executable} -c "{script}"')
    assert (
        "did not answer one of" in cli("corpus", "check", "c", "--detector", "cat", status=2).stderr
    )
