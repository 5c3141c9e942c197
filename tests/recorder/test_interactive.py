import random
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from ptyscope.api import load_run, open_store
from ptyscope.recorder.pty.keys import Privacy
from ptyscope.store.events import Input, Resize
from support import PTYSCOPE, cli, cli_json, need, python, wait_until
from support.replies import REPLIES
from support.tty import Tty

RAW = "import os, tty; tty.setraw(0); os.write(1, b'ready\\r\\n')\n"
PASSWORD = python("import getpass; print(len(getpass.getpass()), input('name: '))")


def payloads(kind):
    return [event.payload for event in load_run("last").events() if type(event.payload) is kind]


def typed():
    return b"".join(keys.data for keys in payloads(Input) if keys.source == "user")


@pytest.mark.parametrize(("script", "status"), [("exit 7", 7), ("true", 0), ("kill -9 $$", 137)])
def test_the_childs_exit_status_is_ours(script, status):
    cli("record", "--", "sh", "-c", script, status=status)
    assert cli_json("runs")[0]["exit_code"] == status


def test_a_missing_command_is_named_and_leaves_no_run():
    assert "no-such-program: command not found" in cli("record", "no-such-program", status=2).stderr
    assert cli_json("runs") == []


def test_a_program_with_a_space_in_its_name_runs():
    Path("my program").write_text("#!/bin/sh\necho ran\n")
    Path("my program").chmod(0o700)
    assert cli("record", "--", "./my program").stdout == "ran\r\n"


@pytest.mark.slow
def test_twenty_megabytes_of_random_output_are_kept_to_the_last_byte():
    data = random.Random(2).randbytes(20_000_000)
    Path("noise").write_bytes(data)
    shown = cli("record", "--", "sh", "-c", "stty raw -echo; cat noise", text=False).stdout
    assert shown == data
    assert cli("export", "last", "--format", "raw", text=False).stdout == data


@pytest.mark.slow
def test_the_tail_of_a_fast_child_is_never_dropped():
    for _ in range(5):
        assert cli("record", "-q", "--", "seq", "20000").stdout.endswith("19999\r\n20000\r\n")


@pytest.mark.slow
def test_a_megabyte_paste_into_a_program_that_is_writing_does_not_hang():
    echo = RAW + "n = 0\nwhile n < 10**6:\n d = os.read(0, 999); n += len(d); os.write(1, d * 2)"
    with Tty("record", "--", *python(echo)) as tty:
        tty.wait_for("ready")
        tty.type(b"0123456789" * 100_000)
        assert tty.wait() == 0
    assert typed() == b"0123456789" * 100_000


def test_piped_input_and_its_end_reach_the_child():
    assert cli("record", "--", "wc", "-c", stdin=b"abc\nde").stdout.endswith("6\r\n")
    assert cli("record", "--", "cat").stdout == ""


@pytest.mark.slow
def test_with_no_terminal_the_projection_answers_queries():
    ask = "import time; time.sleep(0.6)\n" + RAW.replace("(0)", "(0, 0)")
    ask += "os.write(1, b'x' * 2000003 + b'\\x1b['); time.sleep(0.05); os.write(1, b'6n')\n"
    shown = cli("record", "--size", "100x10", "--", *python(ask + "print(os.read(0, 99))")).stdout
    assert shown.strip().endswith(r"b'\x1b[10;4R'")
    assert payloads(Input) == [Input(b"\x1b[10;4R", "terminal")]


def test_the_child_does_not_inherit_an_ignored_sigpipe():
    assert cli("record", "--", "sh", "-c", "yes | head -1").stdout == "y\r\n"


def test_resizes_reach_the_child_and_the_log_with_their_pixels():
    report = (
        "import fcntl, signal, struct, termios\n"
        "def size(*_): print(struct.unpack('4H', fcntl.ioctl(0, termios.TIOCGWINSZ, bytes(8))))\n"
        "signal.signal(signal.SIGWINCH, size); size(); input()"
    )
    with Tty("record", "--", *python(report), size=(90, 20), pixels=(900, 400)) as tty:
        tty.wait_for("(20, 90, 900, 400)")
        tty.resize(60, 15, (600, 300))
        tty.wait_for("(15, 60, 600, 300)")
        tty.type(b"\r")
        assert tty.wait() == 0
        assert tty.restored
    assert payloads(Resize) == [Resize(60, 15, 600, 300)]
    assert load_run("last").recording.started.pixel_width == 900


def test_ctrl_c_and_ctrl_z_reach_the_child_and_not_the_recorder():
    need("bash")
    with Tty("record", "--", "env", "PS1=prompt ", "bash", "--norc") as tty:
        for number, (key, effect) in enumerate([(b"\x1a", "Stopped"), (b"\x03", "^C")]):
            tty.type(b"sh -c 'echo up-$((%d)); exec sleep 99'\r" % number)
            tty.wait_for(f"up-{number}")
            tty.type(key)
            tty.wait_for(effect)
        tty.type(b"kill -9 %1; wait; exit 5\rexit 5\r")
        assert tty.wait() == 5


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_restores_the_terminal_and_closes_the_run_with_its_reason(number):
    full_screen = RAW + "os.write(1, b'\\x1b[?1049h\\x1b[?25lup'); os.read(0, 1)"
    with Tty("record", "--", *python(full_screen)) as tty:
        tty.wait_for("up")
        tty.process.send_signal(number)
        assert tty.wait() == 128 + number
        assert tty.restored
        assert not tty.terminal.alternate
        assert b"\x1b[?25h" in tty.output
    assert number.name in cli_json("runs")[0]["end_reason"]


@pytest.mark.parametrize(("reply", "harmless"), REPLIES.items())
def test_no_input_keeps_only_replies_that_are_known_to_be_harmless(reply, harmless):
    kept = Privacy(no_input=True).event(reply.encode(), "user", at_a_secret=False)
    assert kept == (Input(reply.encode(), "terminal") if harmless else Input(b"", "terminal", True))


def test_no_input_stores_nothing_of_the_clipboard(store):
    with Tty(
        "record", "--no-input", "--", "sh", "-c", "stty raw -echo; echo ready; head -c 20 > got"
    ) as tty:
        tty.wait_for("ready")
        tty.type(b"\x1b]52;c;aHVudGVyMg==\x07")
        tty.wait()
    assert b"aHVudGVyMg" in Path("got").read_bytes()
    assert b"aHVudGVyMg" not in store.read_bytes()


@pytest.mark.parametrize(
    ("flags", "stored"),
    [([], b"ada\r"), (["--keep-secrets"], b"hunter2\rada\r"), (["--no-input"], b"")],
)
def test_a_password_is_withheld_unless_asked_for(store, flags, stored):
    with Tty("record", *flags, "--", *PASSWORD) as tty:
        tty.wait_for("Password:")
        tty.type(b"hunter2\r")
        tty.wait_for("name:")
        tty.type(b"ada\r")
        tty.wait_for("7 ada")
        tty.wait()
    assert typed() == stored
    assert any(keys.withheld for keys in payloads(Input)) == (flags != ["--keep-secrets"])
    assert (b"hunter2" in store.read_bytes()) == (b"hunter2" in stored)


def test_only_an_allow_list_of_the_environment_is_stored(store, monkeypatch):
    monkeypatch.setenv("SOME_API_KEY", "sk-very-private")
    monkeypatch.setenv("COLORTERM", "truecolor")
    cli("record", "--", "sh", "-c", 'test -n "$SOME_API_KEY"')
    assert load_run("last").recording.started.environment["COLORTERM"] == "truecolor"
    assert b"sk-very-private" not in store.read_bytes()


@pytest.mark.slow
def test_a_chord_and_another_shell_both_drop_marks():
    until_q = RAW + "while (key := os.read(0, 1)) != b'q': os.write(1, key.hex().encode())"
    with Tty("record", "--", *python(until_q)) as tty:
        tty.wait_for("ready")
        tty.type(b"a\x1dm\x1b[93;5um\x1db")
        tty.wait_for("611d62")
        wait_until(lambda: open_store().runs())
        cli("mark", "from outside")
        assert cli_json("runs")[0]["status"] == "recording"
        tty.type(b"\x1d")  # with no key after it, it is passed on
        tty.wait_for("611d621d")
        tty.type(b"q")
        tty.wait()
    assert [name for name, _ in load_run("last").marks()] == ["mark-1", "mark-2", "from outside"]
    assert typed() == b"a\x1db\x1dq"
    assert "0 runs are being recorded" in cli("mark", "late", status=2).stderr


def test_reads_are_never_joined_across_a_frames_gap():
    cli("record", "--", "sh", "-c", "printf a; sleep 0.3; printf b")
    assert [event["text"] for event in cli_json("events", "last", "--kind", "output")] == ["a", "b"]


def test_a_closed_pipe_ends_the_recording():
    recorder = subprocess.Popen([*PTYSCOPE, "record", "--", "yes"], stdout=subprocess.PIPE)
    recorder.stdout.read(10)
    recorder.stdout.close()
    assert recorder.wait(60) == 128 + signal.SIGHUP
    assert open_store().runs()[0]["end_reason"] == "the output was closed"


def test_the_child_starts_before_anything_heavy_is_imported():
    code = "import sys, ptyscope.cli.main, ptyscope.cli.commands.record, ptyscope.api._backend.recording\n"
    code += "print({'sqlalchemy', 'alembic', 'ptyscope.store.payloads', 'rich'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
