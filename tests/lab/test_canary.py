"""A toy CLI that looks like Claude Code, in two releases. The second changes its spinner and drops tabs."""

import sys
from pathlib import Path

import pytest

from ptyscope.api import check_corpus
from support import cli, cli_json
from support.registry import serving

CLIENT = r"""
import json, os, sys, threading, tty, urllib.request
tty.setraw(0)
said, draft, busy, rule, lock = "", "", 0, "─" * 30, threading.Lock()
def draw():
    with lock:
        status, text = SPINNER if busy else "", said.replace("\t", TAB).replace("\n", "\r\n  ")
        print(f"\x1b[H\x1b[J\x1b[3J{text}\r\n{status}\r\n{rule}\r\n❯ {draft}\r\n{rule}", end="", flush=True)
def ask(prompt):
    global said, busy
    body = json.dumps({"messages": [{"role": "user", "content": prompt}]}).encode()
    said += "\r\n● " + json.load(urllib.request.urlopen(os.environ["URL"], body))["choices"][0]["message"]["content"]
    busy -= 1
    draw()
draw()
while key := sys.stdin.read(1):
    if key == "\r":
        busy += 1
        threading.Thread(target=ask, args=[draft]).start()
    draft = "" if key in "\r\x15" else draft[:-1] if key == "\x7f" else draft + key
    draw()
"""
RELEASES = {
    "1.0.0": f"#!{sys.executable}\nSPINNER, TAB = '✻ Pondering…', '    '{CLIENT}",
    "1.1.0": f"#!{sys.executable}\nSPINNER, TAB = '@ busy', ''{CLIENT}",
}
CANARY = ["canary", "--provider", "claude.toml", "--time", "0.1s", "-o", "out"]


@pytest.mark.slow
@pytest.mark.timeout(600)
def test_only_what_a_release_has_newly_broken_is_reported(monkeypatch):
    Path("claude.toml").write_text(
        'command = ["toy"]\nready = "❯"\nqueues = false\n'
        'install = { package = "toy", version = "1.0.0", executable = ".bin/toy" }\n'
        'scripted.environment = { URL = "${url}/chat/completions" }'
    )
    tags = {"latest": "1.0.0"}
    with serving(RELEASES, tags, monkeypatch):
        assert cli(*CANARY).stdout.startswith("PASS claude@latest (1.0.0: ")
        tags["latest"] = "1.1.0"
        (report,) = cli_json(*CANARY, status=1)["providers"]
        assert (report["version"], report["previous"]) == ("1.1.0", "1.0.0")
        new = {problem["subject"]: problem for problem in report["new"]}
        assert set(new) == {"working:waiting", "rows-garbled"}
        fixture = Path(new["working:waiting"]["files"][0])
        assert fixture.parts[-4:] == (
            "known-misdetection",
            "working",
            "idle",
            "canary-waiting-inline-wide.txt",
        )
        assert check_corpus(fixture.parents[5]).passed
        assert "**misread** `working:waiting`" in Path("out/summary.md").read_text()
        assert "; 0 new, 2 known)" in cli(*CANARY).stdout
        tags.clear()
        assert cli(*CANARY, status=2).stdout.startswith("NOT TRIED")
