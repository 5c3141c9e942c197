import json
import os
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from ptyscope.api import PtyscopeError, TerminalOptions, load_run
from ptyscope.lab.hosts.browser import Browser
from ptyscope.lab.hosts.host import Command, HostSetup
from ptyscope.lab.hosts.window import Window, probe_address
from ptyscope.lab.settings import Settings
from ptyscope.projection.engines.npm import xterm_modules
from ptyscope.store.events import RunStarted
from support import cli, cli_json
from support.lab import need_window
from support.replies import REPLIES

SETUP = HostSetup("test", Path("store.db"), Settings(), TerminalOptions())


@pytest.fixture(scope="module")
def own_app():
    """A page of someone else's, with nothing of the lab in it. Runs a script, given `terminal`."""
    need_window()
    browser, xterm = Browser(False, print), xterm_modules() / "@xterm/xterm"
    browser.show(f"<style>{(xterm / 'css/xterm.css').read_text()}</style>")
    browser.evaluate((xterm / "lib/xterm.js").read_text() + ";0")
    yield lambda script: browser.evaluate(
        f"""(async () => {{
          delete globalThis.ptyscopeProbe;
          const {{ attach }} = await import('{probe_address()}');
          const terminal = new Terminal({{ cols: 20, rows: 4 }});
          document.body.replaceChildren(document.createElement('div'));
          terminal.open(document.body.firstChild);
          {script}
        }})()"""
    )
    browser.close()


@pytest.mark.parametrize("options", ["undefined", "{}", "{debug: false}", "{debug: 'false'}"])
def test_without_the_debug_flag_the_probe_is_absent(own_app, options):
    seen = own_app(
        f"""const before = Object.keys(terminal).length, probe = attach(terminal, {options});
        return [probe, typeof ptyscopeProbe, Object.keys(terminal).length - before];"""
    )
    assert seen == [None, "undefined", 0]


@pytest.mark.slow
def test_the_labs_own_page_has_no_debug_surface_without_the_flag():
    need_window()
    for debug, expected in ((False, "undefined"), (True, "object")):
        page = Window(SETUP, debug=debug)
        try:
            assert page.browser.evaluate("typeof ptyscopeProbe") == expected
        finally:
            page.close()


@pytest.mark.parametrize(("wait", "outcome"), [("await", "pass"), ("", "fail")])
def test_a_page_that_resizes_ahead_of_its_queued_writes_is_caught(own_app, wait, outcome):
    log = own_app(
        f"""const probe = attach(terminal, {{ debug: true, name: 'my app' }});
        terminal.write(new TextEncoder().encode('東京\\r\\n'));
        {wait} new Promise((done) => terminal.write('a line of eighteen', done));
        terminal.resize(10, 4);
        await probe.mark('narrow');
        return probe.text();"""
    )
    assert [json.loads(line)["kind"] for line in log.splitlines()[1:3]] == ["output", "output"]
    Path("app.jsonl").write_text(log)
    cli("import", "app.jsonl")
    checks = {c.rule: c.outcome for c in load_run("my app").audit().checks if c.state == "narrow"}
    assert (checks["renderer-matches"], checks["grid-matches-cells"]) == (outcome, "pass")


GRAPHEMES = "terminal.unicode.register({ version: '15-graphemes', wcwidth: () => 2, charProperties: () => 4 })"


@pytest.mark.parametrize(
    ("before", "after", "outcome"),
    [
        ("terminal.options.convertEol = true", "", "pass"),
        ("", "terminal.options.convertEol = true", "pass"),
        ("terminal.options.windowsPty = { backend: 'conpty', buildNumber: 22000 }", "", "pass"),
        ("terminal.options.windowsPty = { backend: 'conpty', buildNumber: 19000 }", "", "pass"),
        ("", "terminal.options.scrollback = 2", "pass"),
        ("", "await write('gone\\r\\nkept'); terminal.clear()", "pass"),
        ("", f"terminal.options.allowProposedApi = true; {GRAPHEMES}; terminal.unicode.activeVersion = '15-graphemes'", "not-applicable"),
        ("", "await write('gone\\r\\n'); terminal._core.reset()", "fail"),
    ],
)  # fmt: skip
def test_a_sound_apps_options_raise_no_alarm(own_app, before, after, outcome):
    log = own_app(
        f"""{before};
        const probe = attach(terminal, {{ debug: true }});
        const write = (text) => new Promise((done) => terminal.write(text, done));
        {after};
        await write('a line that has to wrap\\n'.repeat(4));
        terminal.resize(30, 6);
        await probe.mark('wide');
        return probe.text();"""
    )
    Path("app.jsonl").write_text(log)
    check = next(c for c in load_run("app.jsonl").audit().checks if c.rule == "renderer-matches")
    assert check.outcome == outcome, check.reason
    assert ("by grapheme cluster" in check.reason) == (outcome == "not-applicable")


def test_logs_with_no_name_of_their_own_are_named_after_their_files():
    header = {"kind": "run-started", "micros": 0, "source": "probe", "columns": 9, "rows": 2}
    for name, old in (("first", {"run_name": "probe"}), ("second", {})):
        Path(f"{name}.jsonl").write_text(json.dumps(header | old) + "\n")
        assert load_run(f"{name}.jsonl").name == name
    imported = cli_json("import", "first.jsonl", "first.jsonl", "second.jsonl")
    imported += cli_json("import", "first.jsonl")
    assert [run["name"] for run in imported] == ["first", "first-2", "second", "first-3"]


def test_the_probe_keeps_only_replies_that_are_known_to_be_harmless(own_app):
    log = own_app(
        f"""const probe = attach(terminal, {{ debug: true }});
        for (const reply of {json.dumps(list(REPLIES))}) terminal.input(reply, false);
        return probe.text();"""
    )
    inputs = [event for event in map(json.loads, log.splitlines()) if event["kind"] == "input"]
    assert [event.get("text") for event in inputs] == [
        text if ok else None for text, ok in REPLIES.items()
    ]
    assert {event["source"] for event in inputs} == {"terminal"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("script", "message"),
    [
        (
            "ptyscopeReport(JSON.stringify({ kind: 'observation', columns: -1 }))",
            "observation failed",
        ),
        (
            "new Promise((done) => setTimeout(() => { setTimeout(done); throw new Error('oops'); }))",
            "oops",
        ),
    ],
)
def test_a_failure_in_the_page_is_not_swallowed(script, message):
    need_window()
    with closing(Window(SETUP)) as page:
        page.start(Command(["cat"], {"PATH": os.defpath}, Path()), RunStarted(120, 40))
        page.capture("fine")
        page.browser.evaluate(script)
        with pytest.raises(PtyscopeError, match=message):
            page.check()
        page.run.close()


@pytest.mark.parametrize("depth", ["t", "deep" * 20])
def test_chromium_leaves_nothing_in_the_temporary_folder(tmp_path, monkeypatch, depth):
    need_window()
    (folder := tmp_path / depth).mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr(tempfile, "tempdir", None)
    Browser(False, print).close()
    assert list(folder.iterdir()) == []
