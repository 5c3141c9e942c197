"""What works wherever there is a PTY. It needs no conftest, so it runs on Windows and under Wine too."""

import json
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from ptyscope.api import PtyscopeError, Session, load_run
from ptyscope.recorder.session import why_no_resizing

pytestmark = [pytest.mark.slow, pytest.mark.thorough]
ON_WINDOWS = sys.platform == "win32"
PTYSCOPE = [sys.executable, "-c", "from ptyscope.cli.main import main; main()"]
ECHO = """
import os, sys
print("ready", os.getpid(), "here", flush=True)
while (line := input("> ")) != "quit":
    print("got %s at %dx%d." % (line.upper(), *os.get_terminal_size(1)), flush=True)
print("bye", flush=True)
sys.exit(7)
"""
PROGRAM = [sys.executable, "echo.py"]


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PTYSCOPE_STORE", str(tmp_path / "store.db"))
    Path("echo.py").write_text(ECHO)


def cli(*words, status=0, typed=""):
    done = subprocess.run(
        [*PTYSCOPE, *words], input=typed.encode(), capture_output=True, timeout=100
    )
    said = (done.stdout + done.stderr).decode(errors="replace")
    assert done.returncode == status, said
    return done.stdout.decode(errors="replace") if "--json" in words else said


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return value


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def pid_in(text):
    return int(text.partition("ready ")[2].split()[0])


def test_a_session_has_output_input_and_the_exit_status():
    with Session(PROGRAM, size=(70, 20)) as session:
        session.wait_for("here", timeout=60)
        session.send("héllo\r")
        session.wait_for("got HÉLLO at 70x20.")
        session.send("quit\r")
        assert session.wait_for_exit() == 7
    run = load_run("last")
    assert "bye" in run.screen().text
    assert run.recording.started.between == ("ConPTY" if ON_WINDOWS else None)


def test_a_resize_reaches_the_program_or_is_refused_and_not_logged():
    with Session(PROGRAM) as session:
        session.wait_for("here", timeout=60)
        if why_no_resizing():
            with pytest.raises(PtyscopeError, match="cannot be resized"):
                session.resize(90, 30)
        else:
            session.resize(90, 30)
        session.send("a\r")
        size = "80x24" if why_no_resizing() else "90x30"
        session.wait_for(f"got A at {size}.")
    assert json.loads(cli("events", "last", "--kind", "resize", "--json")) or why_no_resizing()


def test_closing_a_session_ends_its_program():
    with Session(PROGRAM) as session:
        pid = pid_in(session.wait_for("here", timeout=60).text)
    wait_until(lambda: has_ended(pid))


def test_record_passes_on_keys_output_and_the_exit_status():
    assert "got ONE" in cli("record", "--", *PROGRAM, typed="one\rquit\r", status=7)
    assert "got ONE" in cli("show", "last")
    cli("audit", "last")
    assert "command not found" in cli("record", "--", "no-such-program", status=2)


def test_record_stands_between_a_terminal_and_a_program():
    with Session([*PTYSCOPE, "record", "--name", "inner", "--", *PROGRAM], size=(90, 20)) as outer:
        outer.wait_for("here", timeout=60)
        outer.send("two\r")
        outer.wait_for("got TWO at 90x20.")
        cli("mark", "seen", "--run", "inner")
        outer.send("quit\r")
        assert outer.wait_for_exit(60) == 7
    assert "got TWO" in cli("show", "inner", "--at", "seen")


def test_the_offline_commands_work_on_a_recording():
    cli("record", "--name", "it", "--", *PROGRAM, typed="one\rquit\r", status=7)
    cli("export", "it", "--scrub", "-o", "a.cast")
    cli("import", "a.cast")
    cli("report", "it", "-o", "a.html")
    cli("diff", "it", "it")
    assert "got ONE" in cli("search", "got ONE")
    assert "got ONE" in cli("blame", "it", "got ONE")
    assert json.loads(cli("sql", "--json", "SELECT count(*) AS n FROM runs")) == [{"n": 2}]


def test_a_store_survives_a_kill_of_the_recorder():
    with subprocess.Popen(
        [*PTYSCOPE, "record", "--", *PROGRAM], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as recorder:
        recorder.stdout.read(1)
        wait_until(lambda: "here" in load_run("last").screen().text if has_a_run() else False)
        recorder.kill()
    cli("store", "check")
    pid = pid_in(cli("show", "last"))
    wait_until(lambda: has_ended(pid))


def has_a_run():
    return json.loads(cli("runs", "--json"))


def test_drive_keeps_a_program_between_commands():
    cli("drive", "start", "echo", "--", *PROGRAM)
    try:
        cli("drive", "wait", "echo", "here", "--timeout", "60")
        cli("drive", "type", "echo", "three")
        cli("drive", "press", "echo", "enter")
        assert "got THREE" in cli("drive", "wait", "echo", "got THREE")
    finally:
        cli("drive", "stop", "echo")
    assert "got THREE" in cli("show", "echo")


def test_the_lab_runs_a_command_and_says_so_if_it_cannot_resize():
    said = cli("lab", "--no-window", "--input", "four", "--marker", "got FOUR", "--", *PROGRAM)
    assert "PASS" in said
    assert ("each step that resizes is skipped" in said) == bool(why_no_resizing())
    resizes = json.loads(cli("events", "last", "--kind", "resize", "--json"))
    assert bool(resizes) != bool(why_no_resizing())


def test_a_hunt_tries_a_command():
    found = json.loads(cli("hunt", "--trials", "2", "--seed", "1", "--json", "--", *PROGRAM))
    assert found["trials"] == 2


def test_doctor_takes_a_pty_through_its_paces(monkeypatch):
    monkeypatch.setenv("PTYSCOPE_CACHE", "empty")
    status = {part["name"]: part["status"] for part in json.loads(cli("doctor", "--json"))}
    assert status["PTY"] == "ok"
    assert status["resizing a PTY"] == ("failed" if why_no_resizing() else "ok")
