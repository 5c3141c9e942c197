"""What the tests share: the command line, small recordings, and what a machine may lack."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from ptyscope.store.events import Event, Output, Resize, RunEnded, RunStarted, TerminalOptions
from ptyscope.store.recording import ListRecording

ROOT = Path(__file__).parents[2]
AGENTS = ROOT / "tests/data/agents"
FAULTS = ROOT / "tests/data/faults"
HOSTS = ROOT / "tests/data/hosts"
PROGRAMS = ROOT / "tests/data/programs"
MORE_PROGRAMS = ROOT / "tests/data/more-programs"
HELD_OUT = ROOT / "tests/data/held-out"
REPORTED = ROOT / "tests/data/reported"
PTYSCOPE = [sys.executable, "-m", "ptyscope.cli"]


def lacking(what):
    """Skip with the reason. CI installs everything, so there it is a failure."""
    if os.environ.get("PTYSCOPE_TESTS_NEED_ALL"):
        pytest.fail(f"CI must have {what}")
    pytest.skip(f"needs {what}")


def need(*programs):
    for program in programs:
        if not shutil.which(program):
            lacking(program)


def public_data():
    """Other people's recordings, which are not ours to commit. No clone needs them."""
    folder = ROOT.parent / "shared/data/public"
    if not folder.is_dir():
        pytest.skip("needs the public recordings in ../shared/data/public")
    return folder


def cli(*arguments, status=0, stdin=b"", text=True, timeout=200, **options):
    command = [*PTYSCOPE, *map(str, arguments)]
    done = subprocess.run(command, input=stdin, capture_output=True, timeout=timeout, **options)
    done.stderr = done.stderr.decode(errors="replace")
    assert "Traceback" not in done.stderr, done.stderr
    assert status is None or done.returncode == status, done.stdout[-3000:].decode() + done.stderr
    if text:
        done.stdout = done.stdout.decode()
    return done


def cli_json(*arguments, **options):
    return json.loads(cli(*arguments, "--json", **options).stdout)


def run_pytest(suite, *options):
    Path("test_mine.py").write_text(suite)
    command = [sys.executable, "-m", "pytest", "-q", "--rootdir", ".", "test_mine.py", *options]
    own = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
    return subprocess.run(command, capture_output=True, text=True, env=own).stdout


def python(code):
    return [sys.executable, "-c", code]


def wait_until(condition, timeout=30):
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition was never met"
        time.sleep(0.02)
    return result


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def recording(*steps, size=(40, 8), name="made", **options):
    """A step is output, a new size, a payload, or seconds to wait. They are 0.2 s apart."""
    events = [Event(0, 0, RunStarted(*size, options=TerminalOptions(**options)))]
    micros, gap = 0, 200_000
    for step in [*steps, RunEnded()]:
        if isinstance(step, float):
            gap = round(step * 1e6)
            continue
        payload = step.encode() if isinstance(step, str) else step
        payload = Output(payload) if isinstance(payload, bytes) else payload
        payload = Resize(*payload) if isinstance(payload, tuple) else payload
        micros, gap = micros + gap, 200_000
        events.append(Event(len(events), micros, payload))
    return ListRecording(events, name)


def write_cast(path, *events, size=(40, 8)):
    header = {"version": 2, "width": size[0], "height": size[1]}
    Path(path).write_text("".join(json.dumps(line) + "\n" for line in [header, *events]))
    return Path(path)
