"""Each way to an app, each way that this fails, and what is left afterwards."""

import json
import os
import signal
import socket
import subprocess
import sys
import urllib.request
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil
import pytest
from PIL import Image

from ptyscope.api import PtyscopeError
from ptyscope.lab.hosts.app.attached import Attached, pages_at
from ptyscope.lab.hosts.app.page import wait_until
from ptyscope.lab.hosts.app.process import free_ports
from ptyscope.lab.hosts.app_profile import load_app
from ptyscope.lab.hosts.browser import find_chromium
from ptyscope.lab.hosts.page_keys import read_chord
from ptyscope.lab.scenario import load_scenario
from ptyscope.recorder.pty.processes import kill_session
from support import PTYSCOPE, ROOT, cli, cli_json, need
from support.lab import (
    MORE_STATES,
    OF_THE_KEYBOARD,
    STATES,
    lab,
    need_namespace,
    need_window,
    outcomes,
    scenario,
    small_host,
    small_host_command,
)

SAMPLE = ["--provider", "sample", "--quiet-ms", "500"]


@pytest.fixture
def start():
    """Starts a program, waits until it listens, and ends it after the test."""
    need_window()
    with ExitStack() as stack:

        def start(command, port, **environment):
            quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            process = subprocess.Popen(
                command, start_new_session=True, env=os.environ | environment, **quiet
            )
            stack.callback(process.wait)
            stack.callback(kill_session, process.pid)
            wait_until(lambda: listens(port), lambda: f"{command[0]} does not listen", 60)
            return f"http://127.0.0.1:{port}/"

        yield start


def listens(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True


def host_with_a_shell(start):
    port = free_ports(1)[0]
    return start(small_host_command(port=port, program="sh"), port, PS1="$ ")


def chromium_at(port, url):
    flags = [
        "--headless",
        "--no-sandbox",
        "--disable-background-networking",
        "--screen-info={1920x1200}",
    ]
    return [
        find_chromium(),
        *flags,
        f"--user-data-dir={Path.cwd()}/profile",
        f"--remote-debugging-port={port}",
        url,
    ]


@pytest.mark.slow
def test_with_url_the_program_is_printed_and_typed_at_a_shells_prompt(start):
    done = cli(
        "lab",
        "--url",
        host_with_a_shell(start),
        *SAMPLE,
        "--scenario",
        scenario("settled narrow hidden"),
    )
    assert "run this in the app's terminal: /" in done.stderr
    assert "skipped, since the host lacks the move: hidden" in done.stderr
    assert cli_json("show", "last", "--at", "narrow")["columns"] == 60


@pytest.mark.slow
def test_attach_takes_the_named_page_as_it_is_and_leaves_the_browser_running(start):
    url, port = host_with_a_shell(start), free_ports(1)[0]
    devtools = start(chromium_at(port, url), port)
    urllib.request.urlopen(
        urllib.request.Request(f"{devtools}json/new?about:blank", method="PUT")
    ).close()
    assert (
        "several pages; name one with --url"
        in cli("lab", "--attach", devtools, *SAMPLE, status=1).stderr
    )

    page, other = (
        Attached(devtools, pages_at(devtools, each)[0]["id"], print) for each in (url, "about:")
    )
    page.call("Page.bringToFront")
    wait_until(lambda: page.evaluate("document.body?.innerText.includes('$')"), str, 30)
    width = page.evaluate("innerWidth")
    options = [
        "--attach",
        devtools,
        "--url",
        url,
        *SAMPLE,
        "--scenario",
        scenario("settled narrow"),
        "--json",
    ]
    with subprocess.Popen(
        [*PTYSCOPE, "lab", *options], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as running:
        program = next(line for line in running.stderr if "run this" in line).split()[-1]
        assert other.evaluate("typeof ptyscopeLab") == "undefined"
        page.evaluate("document.querySelector('textarea').focus()")
        page.call("Input.insertText", text=program)
        page.call("Input.dispatchKeyEvent", type="keyDown", key="Enter", windowsVirtualKeyCode=13)
        (audit,) = json.load(running.stdout)["runs"]
    assert (running.returncode, audit["findings"]) == (0, [])
    for rule in ("renderer-matches", "bytes-delivered", "pixels-match", "columns-changed"):
        assert outcomes(audit, rule)["narrow"] == "pass", rule
    assert page.evaluate("[typeof ptyscopeLab, innerWidth]") == ["undefined", width]
    page.close(), other.close()


@pytest.mark.slow
def test_an_app_with_a_debugging_port_is_started_and_may_lack_a_window(monkeypatch):
    """A stand-in for Electron: one command starts its back end and its Chromium."""
    from ptyscope.audit.configuration import load_configuration
    from ptyscope.lab import runner as backend
    from ptyscope.lab.hosts.devtools import DevTools
    from ptyscope.lab.hosts.remote import BrowserError

    def call(self, method, real=DevTools.call, **parameters):
        if method.startswith("Browser."):
            raise BrowserError("Chromium refused")
        return real(self, method, **parameters)

    need_window()
    monkeypatch.setattr(DevTools, "call", call)
    port = free_ports(1)[0]
    server = " ".join(small_host_command(port=port))
    wait = f"until {sys.executable} -c 'import socket; socket.create_connection((\"127.0.0.1\", {port}))'; do sleep 0.1; done"
    browser = " ".join(chromium_at("${port}", f"http://127.0.0.1:{port}/"))
    command = json.dumps(["sh", "-c", f"{server} & {wait}; {browser}"])
    Path("app.toml").write_text(f'command = {command}\nattach = "http://127.0.0.1:${{port}}"')
    conditions = backend.Conditions(
        load_scenario(scenario("settled narrow minimized"), {}),
        Path("store.db"),
        host="app",
        app=load_app(Path("app.toml"), None, None),
    )
    ((outcome, audit),) = backend.run_lab(
        backend.Choice(["sample"]), conditions, load_configuration(None), print
    )
    assert (outcome.failure, outcome.skipped, audit.passed) == (None, ["minimized"], True)
    assert cli_json("show", "last", "--at", "narrow")["columns"] == 60


@pytest.mark.slow
@pytest.mark.parametrize(
    ("profile", "reason"),
    [
        ('command = ["sh", "-c", "echo no such table; exit 3"]', 'the app exited with 3; it said: "no such table"'),
        ('command = ["sleep", "60"]', "the app did not start: nothing listens at http://127.0.0.1:"),
        (f'command = ["{sys.executable}", "-m", "http.server", "-b", "127.0.0.1", "${{port}}"]', "the page showed no xterm.js terminal"),
        (f"command = {json.dumps(['%HOST%'])}", "the app did not run ${program}"),
    ],
)  # fmt: skip
def test_an_app_that_cannot_be_used_ends_with_the_reason_and_a_screenshot(profile, reason):
    need_window()
    profile = profile.replace('["%HOST%"]', json.dumps(small_host_command(program="cat")))
    Path("app.toml").write_text(f'{profile}\nurl = "http://127.0.0.1:${{port}}/"\ntimeout = 4')
    said = cli("lab", "--app", "app.toml", *SAMPLE, status=1).stderr
    assert reason in said
    (picture,) = Path().glob("failed-*.png")
    assert picture.name in said
    with Image.open(picture) as opened:
        assert opened.width > 100
    assert reason in cli_json("runs")[0]["end_reason"]
    assert len(cli_json("show", "last", "--at", "initial")["screenshots"]) == 1


@pytest.mark.slow
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL, None])
def test_all_that_was_started_is_ended(number, tmp_path):
    need_window()
    daemon = "(setsid sleep 600 &); exec " + " ".join(small_host_command())
    Path("app.toml").write_text(
        f'command = {json.dumps(["sh", "-c", daemon])}\nurl = "http://127.0.0.1:${{port}}/"'
    )
    command = [*PTYSCOPE, "lab", "--app", "app.toml", *SAMPLE, "--scenario", scenario("settled")]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as running:

        def family():
            processes = psutil.Process(running.pid).children(recursive=True)
            with suppress(psutil.Error):
                return (
                    any("sample_agent" in " ".join(each.cmdline()) for each in processes)
                    and processes
                )

        started = wait_until(family, lambda: "the agent did not start", 60)
        assert "sleep" in [each.name() for each in started if each.is_running()]
        if number:
            running.send_signal(number)

    def are_gone():
        with suppress(psutil.NoSuchProcess):
            return not any(
                each.is_running() and each.status() != psutil.STATUS_ZOMBIE for each in started
            )

    wait_until(are_gone, lambda: "some are still running", 20)


@pytest.mark.slow
def test_a_move_that_fails_names_its_action():
    need_window()
    Path("app.toml").write_text(
        Path(small_host(more="timeout = 8")).read_text().replace("#second", "#third")
    )
    said = cli(
        "lab", "--app", "app.toml", *SAMPLE, "--scenario", scenario("hidden"), status=1
    ).stderr
    assert 'at hidden: the move "hide" failed: after 8 s, #third is not in the page' in said


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ('command = ["x"]', 'needs a "url", an "attach" or a "webdriver"'),
        ('url = "http://a"\ncapabilities = { a = 1 }', 'needs a "webdriver"'),
        ('webdriver = "http://a"\nattach = "http://b"', "not both"),
        ('url = "http://a"\n[moves]\nsplit = [{ drag = "a" }]', '"drag" and "by" go together'),
        ('url = "localhost:3000"', "is not an address such as"),
        ('url = "http://127.0.0.1:${port}"', 'needs a "command"'),
        ('url = "http://a"\n[moves]\nhid = []', 'did you mean "hide"'),
        ('url = "http://a"\n[moves]\nhide = [{ reload = true }]', "hide and show go together"),
        ('url = "http://a"\n[moves]\nopen = [{ click = "a", press = "b" }]', "an action is one of"),
        ('url = "http://a"\n[moves]\nopen = [{ press = "Hyper+T" }]', '"Hyper" is not one of'),
    ],
)
def test_a_wrong_profile_is_refused_with_its_cause(text, problem):
    Path("app.toml").write_text(text)
    with pytest.raises(PtyscopeError, match=problem):
        load_app(Path("app.toml"), None, None)


@pytest.mark.slow
@pytest.mark.timeout(600)
@pytest.mark.parametrize(
    ("program", "example", "provider", "more"),
    [
        ("jupyter-lab", "jupyterlab", "sample", MORE_STATES + OF_THE_KEYBOARD),
        pytest.param(
            "ttyd", "ttyd", "sample", MORE_STATES[:2] + OF_THE_KEYBOARD, marks=pytest.mark.thorough
        ),
        pytest.param("ttyd", "ttyd", "codex", MORE_STATES[:2], marks=pytest.mark.thorough),
        pytest.param(
            "ttyd",
            "ttyd-tmux",
            "sample",
            [*MORE_STATES[:2], "reattached", *OF_THE_KEYBOARD],
            marks=pytest.mark.thorough,
        ),
        pytest.param(
            "code-server",
            "vscode",
            "sample",
            MORE_STATES + OF_THE_KEYBOARD,
            marks=pytest.mark.thorough,
        ),
    ],
)
def test_a_real_app_goes_through_the_scenario(program, example, provider, more):
    need(program)
    need_window()
    need_namespace()
    options = ["--provider", provider, "--scripted", "--install", "--quiet-ms", "750"]
    audit = lab("--app", ROOT / f"examples/{example}.toml", *options, timeout=550)
    of_the_host = [found["kind"] for found in audit["findings"] if found["party"] != "program"]
    assert of_the_host == ["first-load"] * (program == "ttyd")
    states = [name for name in outcomes(audit, "artifacts-valid") if "-scrollback-" not in name]
    assert states == [
        *(name for name in STATES if "card" not in name or example == "vscode"),
        *more,
        "end",
    ]
    for rule in ("bytes-delivered", "pixels-match", "fits-container", "renderer-matches"):
        assert outcomes(audit, rule)["settled"] == "pass", rule


@pytest.mark.parametrize(
    "path", sorted((ROOT / "examples").glob("*.toml")), ids=lambda path: path.stem
)
def test_each_example_is_a_profile(path):
    assert load_app(path, None, None).command


@pytest.mark.parametrize("name", ["`", "Backquote"])
def test_a_key_goes_by_its_sign_or_its_code(name):
    assert read_chord(f"Ctrl+{name}") == ("`", "Backquote", 192, {"Control"})
    assert read_chord("Control+Shift+KeyT") == read_chord("Shift+Control+T")
