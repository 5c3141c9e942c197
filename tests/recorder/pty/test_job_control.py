"""Ctrl-Z gives the shell back, and `fg` goes on. In a real shell, in a real tmux."""

import shlex
import signal
from contextlib import contextmanager
from pathlib import Path

import pytest

from ptyscope.api import load_run, open_store
from support import PTYSCOPE, is_running, need, python, wait_until
from support.tmux import Tmux
from support.tty import Tty

SUSPENDS_ITSELF = """
import os, signal, termios, tty
usual = termios.tcgetattr(0)
signal.signal(signal.SIGCONT, lambda *_: (tty.setraw(0), os.write(1, b"resumed\\r\\n")))
tty.setraw(0); os.write(1, b"ready\\r\\n")
while os.read(0, 1) == b"\\x1a":
    termios.tcsetattr(0, termios.TCSANOW, usual); print("suspended"); os.kill(0, signal.{})
raise SystemExit(4)
"""


@contextmanager
def recording_in_a_shell(*command, after=""):
    need("bash")
    Path("go").write_text(shlex.join([*PTYSCOPE, "record", "-q", "--", *command]) + after)
    with Tmux(["env", "PS1=sh> ", "bash", "--norc", "-b"], (100, 30)) as tmux:
        tmux.wait_for("sh>")
        tmux.type("sh go\r")
        tmux.wait_for("ready")
        yield tmux


def suspend(tmux):
    tmux.type("\x1a")
    tmux.wait_for("Stopped")
    tmux.type("echo the shell says $((6 * 7))\r")
    tmux.wait_for("the shell says 42")


@pytest.mark.parametrize("how", ["SIGTSTP", "SIGSTOP"])
def test_a_program_that_suspends_itself_gives_the_shell_back_and_goes_on(how):
    with recording_in_a_shell(*python(SUSPENDS_ITSELF.format(how))) as tmux:
        suspend(tmux)
        assert "suspended" in load_run("last").screen().text
        tmux.resize(90, 20)
        tmux.type("fg; echo status $?\r")
        tmux.wait_for("resumed")
        tmux.type("q")
        tmux.wait_for("status 4")
    screen = load_run("last").screen()
    assert (screen.text.split(), screen.columns) == (["ready", "suspended", "resumed"], 90)


@pytest.mark.parametrize("after", ["", " | cat"], ids=["alone", "in a pipeline"])
def test_ctrl_z_stops_a_program_that_does_nothing_about_it(after):
    with recording_in_a_shell("sh", "-c", "echo ready; exec tr a-z A-Z", after=after) as tmux:
        suspend(tmux)
        tmux.type("fg\r")
        tmux.wait_for("fg\nsh go")
        tmux.type("still here\r")
        tmux.wait_for("STILL HERE")


def test_a_suspended_recording_goes_on_in_the_background_and_can_be_ended_there():
    script = "echo ready; until [ -e on ]; do sleep 0.05; done; echo in the back; exec cat"
    with recording_in_a_shell("bash", "-c", script) as tmux:
        suspend(tmux)
        tmux.type("touch on; bg\r")
        tmux.wait_for("in the back")
        tmux.type("kill %1\r")
        wait_until(lambda: open_store().runs()[0]["status"] == "finished")
    assert "SIGTERM" in open_store().runs()[0]["end_reason"]


def test_with_no_shell_to_take_over_the_program_just_goes_on():
    with Tty("record", "--", *python(SUSPENDS_ITSELF.format("SIGTSTP"))) as tty:
        tty.wait_for("ready")
        tty.type(b"\x1a")
        tty.wait_for("resumed")
        tty.type(b"q")
        assert tty.wait() == 4


def test_a_program_dies_with_a_recorder_that_is_killed():
    with Tty("record", "--", "sh", "-c", "echo pid $$ $PPID.; exec sleep 99") as tty:
        tty.wait_for(".")
        pids = tty.read().strip(" .\n").split()[1:]
        tty.process.kill()
        wait_until(lambda: not any(map(is_running, pids)))


def test_the_signal_that_killed_the_program_is_logged():
    with Tty("record", "--", "sh", "-c", "kill -SEGV $$") as tty:
        assert tty.wait() == 128 + signal.SIGSEGV
    assert open_store().runs()[0]["end_reason"] == "the program was killed by signal 11"
