"""The proof that a CLI is kept from the network. macOS's `sandbox-exec` is simulated."""

import re
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from ptyscope.lab.model.scripted import ScriptedModel
from ptyscope.lab.providers import isolation
from ptyscope.lab.providers.installer import Program
from ptyscope.lab.providers.launch import Launch
from ptyscope.lab.providers.profiles import Provider, load_profiles

# Runs isolate.py with sockets that reach only the ports that the profile allows.
SANDBOX_EXEC = """
import errno, re, runpy, socket, sys
profile, script = sys.argv[2], sys.argv[5:]
allowed, connect = re.findall(r'allow network-outbound \\(remote ip "localhost:(\\d+)"', profile), socket.socket.connect_ex
socket.socket.connect_ex = lambda self, to: connect(self, to) if %s else errno.EPERM
sys.argv = script
runpy.run_path(script[0], run_name="__main__")
"""


@pytest.fixture
def macos(monkeypatch):
    def with_a_sandbox(lets_through):
        path = Path("sandbox-exec").absolute()
        path.write_text(f"#!{sys.executable}{SANDBOX_EXEC % lets_through}")
        path.chmod(0o700)
        monkeypatch.setattr(isolation, "_SANDBOX_EXEC", str(path))
        monkeypatch.setattr(sys, "platform", "darwin")

    return with_a_sandbox


def codex():
    provider = Provider(load_profiles({})["codex"])
    return closing(Launch(provider, Program("/bin/echo", "0.177.3"), ScriptedModel(), None, True))


def test_a_sound_sandbox_runs_the_cli_with_its_own_sandbox_off(macos):
    macos("str(to[1]) in allowed")
    assert isolation.why_no_isolation() is None
    with codex() as launch:
        command, environment = launch.prepare()
        assert subprocess.check_output(command, env=environment) == b"--no-daemon\n"
        settings = Path(environment["HOME"], ".codex/config.toml").read_text()
    port = re.search(r"127.0.0.1:(\d+)", settings)[1]
    assert f'(remote ip "localhost:{port}")' in command[2]
    assert 'sandbox_mode = "danger-full-access"' in settings


@pytest.mark.parametrize(
    ("lets_through", "cause"),
    [("True", "a port that it should have closed"), ("False", "to the scripted model")],
)
def test_no_cli_starts_in_a_sandbox_that_fails_its_proof(macos, lets_through, cause):
    macos(lets_through)
    assert cause in isolation.why_no_isolation()
    with codex() as launch:
        done = subprocess.run(launch.prepare()[0], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (1, "")
    assert cause in done.stderr


def test_a_missing_sandbox_exec_is_named(macos):
    macos("False")
    Path("sandbox-exec").unlink()
    assert "sandbox-exec cannot be run" in isolation.why_no_isolation()
