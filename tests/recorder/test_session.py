import re
import sys
from pathlib import Path

import pytest

from ptyscope.api import PtyscopeError, Session, WaitError, load_run
from support import is_running, need, python, wait_until


def replayed(position):
    return [row.text for row in load_run("last").screen(position).screen]


def test_bash_is_typed_into_resized_and_replayed():
    need("bash")
    with Session(["env", "PS1=$ ", "bash", "--norc"], size=(40, 6)) as session:
        session.wait_for("$")
        session.send("printf '%030d\\n' 7; stty size\r")
        live = session.wait_for("6 40\n$")
        session.mark("wide")
        session.resize(20, 8)
        session.wait_until_settled()
        session.send("stty size\r")
        session.wait_for("8 20\n$")
        session.mark("narrow")
        session.send("exit 3\r")
        assert session.wait_for_exit() == 3
    assert replayed("wide") == [row.text for row in live.screen]
    assert replayed("wide")[1:4] == ["0" * 29 + "7", "6 40", "$"]
    narrow = load_run("last").screen("narrow")
    rows = [row[:2] for row in [*narrow.history, *narrow.screen]]
    assert rows[2:4] == [("0" * 20, False), ("0" * 9 + "7", True)]


def test_vim_draws_on_the_alternate_screen_for_each_size():
    need("vim")
    with Session(["vim", "-u", "NONE", "-N", "-n", "-i", "NONE", "note"], size=(60, 10)) as session:
        session.wait_for("[New")
        session.send("i東京 is wide\x1b:echo &columns . 'cols'\r")
        session.wait_for("60cols")
        session.resize(30, 6)
        session.wait_until_settled()
        session.send(":echo &columns . 'cols'\r")
        session.wait_for("30cols")
        session.mark("small")
        session.send(":wq\r")
        assert session.wait_for_exit() == 0
    small = load_run("last").screen("small")
    assert (small.buffer, list(small.history)) == ("alternate", [])
    assert replayed("small")[1:] == ["~", "~", "~", "~", "30cols"]
    assert replayed("small")[0].endswith(" is wide")
    assert load_run("last").screen().buffer == "normal"
    assert Path("note").read_text() == "東京 is wide\n"


def test_a_python_repl_is_replayed():
    with Session([sys.executable, "-q", "-I"], size=(30, 5)) as session:
        session.wait_for(">>>")
        session.resize(50, 5)
        session.send("import os; os.get_terminal_size().columns * 2\r")
        session.wait_for(re.compile(r"^100\n>>>", re.M))
        session.mark("answered")
    assert "100" in replayed("answered")


def test_waiting_in_vain_shows_the_screen():
    with Session(python("print('something else'); input()")) as session:
        session.wait_for("something")
        with pytest.raises(WaitError, match=r"did not appear(.|\n)*something else"):
            session.wait_for("never", timeout=0.05)
        session.send("\r")
        with pytest.raises(WaitError, match="exited with 0 before 'never'"):
            session.wait_for("never")
        with pytest.raises(PtyscopeError, match="nothing to resize"):
            session.resize(50, 20)


def test_settling_goes_by_rows_and_not_by_silence():
    loop = "import time\nfor n in range(10**6):\n"
    loop += " print('\\rat', {}, end='', flush=True); time.sleep(.01)"
    with Session(python(loop.format("0"))) as session:
        session.wait_for("at")
        assert session.wait_until_settled().text.strip() == "at 0"
    with Session(python(loop.format("n"))) as session:
        session.wait_for("at")
        with pytest.raises(WaitError, match="still changing"):
            session.wait_until_settled(quiet=2, timeout=0.1)


def test_a_megabyte_sent_at_once_does_not_hang():
    count = "import os, tty; tty.setraw(0); print('ready'); n = 0\n"
    count += "while n < 10**6: n += len(os.read(0, 4096)); print('x' * 500)\nprint('got', n)"
    with Session(python(count)) as session:
        session.wait_for("ready")
        session.send(b"y" * 10**6)
        assert "got 1000000" in session.wait_for("got", timeout=60).text


def test_closing_ends_all_that_the_program_started():
    with Session(["sh", "-c", "trap '' HUP; sleep 99 & echo pid $! .; wait"]) as session:
        pid = int(session.wait_for(" .").text.split()[1])
        assert is_running(pid)
    wait_until(lambda: not is_running(pid))
