"""`--terminal`, and xterm.js 6.1, against the real beta."""

import json
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from ptyscope.api import TerminalOptions, load_run
from ptyscope.projection.engines.xterm import Xterm
from ptyscope.projection.replay import new_terminal
from ptyscope.store.events import TERMINALS, Input
from support import cli
from support.generated import generate, views
from support.lab import lab, need_window
from support.xterm import start_xterm

VSCODE = TerminalOptions(**TERMINALS["vscode"])
OTHERWISE_IN_6_1 = [
    "soft\xadhyphen",
    "one\r\ntwo\x1b[^",
    "\x1b7\x1b[?7l\x1b8" + "x" * 25,
    "\x1b[2;3r\x1b7\x1b[?6h\x1b8\x1b[Hx",
]


def shown(terminal, output):
    terminal.feed(output.encode())
    return [row.text for row in terminal.view().screen]


@pytest.mark.slow
@pytest.mark.parametrize("output", OTHERWISE_IN_6_1)
def test_the_projection_draws_as_its_version_does(output):
    old, new = (shown(new_terminal(20, 4, each), output) for each in (TerminalOptions(), VSCODE))
    start_xterm()
    assert old != new == shown(Xterm(20, 4, VSCODE, None), output)


@pytest.mark.slow
def test_generated_sessions_agree_with_the_beta():
    start_xterm()
    beta = Xterm(20, 4, VSCODE, None)
    for seed in range(100):
        size, options, steps = generate(seed)
        options = replace(options, xterm="6.1")
        beta.restart(*size, options)
        assert views(new_terminal(*size, options), steps) == views(beta, steps), seed


ASKS = r"""
import os, tty
tty.setraw(0)
os.write(1, b"\x1b[>1u\x1b[?u\x1b[18t\x1b[?996nready")
while os.read(0, 99): pass
"""
KEYS = [
    "escape",
    "shift+enter",
    "enter",
    "ctrl+c",
    "alt+b",
    "shift+tab",
    "ctrl+left",
    "up",
    "A",
    "f5",
]


@pytest.mark.slow
def test_with_and_without_a_window_vscode_gives_the_same_replies_and_keys():
    need_window()
    steps = f'{{ action = "start", wait_for = "ready" }}, {{ action = "press", keys = {json.dumps(KEYS)} }}'
    Path("keys.toml").write_text(f"steps = [{steps}]")
    sent = []
    for window in ("--window", "--no-window"):
        lab(
            "--terminal",
            "vscode",
            window,
            "--scenario",
            "keys.toml",
            "--",
            sys.executable,
            "-c",
            ASKS,
        )
        sent.append(
            b"".join(
                e.payload.data for e in load_run("last").events() if isinstance(e.payload, Input)
            )
        )
    assert sent[0] == sent[1]
    assert sent[0].startswith(b"\x1b[?1u\x1b[8;40;120t\x1b[?997;1n\x1b[27u\x1b[13;2u\r\x1b[99;5u")


def test_the_default_terminal_leaves_those_queries_unanswered():
    queries = b"\x1b[?u\x1b[>q\x1b[14t\x1b[16t\x1b[18t\x1b[?996n"
    assert new_terminal(80, 24, TerminalOptions()).feed(queries) == b""
    assert new_terminal(80, 24, VSCODE).feed(queries).count(b"\x1b[") == 5


@pytest.mark.slow
def test_a_flag_beats_the_named_terminal():
    lab(
        "--terminal",
        "windows",
        "--scroll-on-erase",
        "--no-window",
        "--provider",
        "sample",
        "--scenario",
        "resize",
    )
    assert load_run("last").options == TerminalOptions(windows_pty=True, scroll_on_erase=True)


@pytest.mark.parametrize(
    ("version", "text"), [("xterm.js(6.1.0-beta.191)", "ab"), ("VTE(7802)", "a\xadb")]
)
def test_a_cast_keeps_its_terminals_version_and_is_drawn_by_it(version, text):
    term = {"cols": 20, "rows": 2, "version": version}
    Path("a.cast").write_text(
        json.dumps({"version": 3, "term": term}) + '\n[0.1, "o", "a\\u00adb"]\n'
    )
    assert load_run("a.cast").screen().lines[0] == text
    cli("export", "a.cast", "-o", "b.cast")
    assert (
        json.loads(cli("export", "b.cast", "--format", "cast3").stdout.splitlines()[0])["term"]
        == term
    )
