import os
import random
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from ptyscope.api import load_run, open_store
from ptyscope.recorder.pty.keys import Chord, input_event
from ptyscope.recorder.pty.query_replies import QueryReplier
from ptyscope.store.events import Input, Resize, TerminalOptions
from ptyscope.store.sqlite.database import store_path
from support import PTYSCOPE, cli, cli_json, need, python, wait_until
from support.replies import REPLIES
from support.tty import Tty

RAW = "import os, tty; tty.setraw(0); os.write(1, b'ready\\r\\n')\n"
PASSWORD = python("import getpass; print(len(getpass.getpass()), input('name: '))")
ALL = b"hunter2\rada\r"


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
    with Tty("record", "--keys", "--", *python(echo)) as tty:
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
@pytest.mark.parametrize("kept", ["none", "control"])
def test_only_replies_that_are_known_to_be_harmless_are_kept(reply, harmless, kept):
    event = input_event(reply.encode(), "user", kept, at_a_secret=False)
    assert event == (
        Input(reply.encode(), "terminal") if harmless else Input(b"", "terminal", True)
    )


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
    [([], b"*\r*\r"), (["--keys"], ALL), (["--keep-secrets"], ALL), (["--no-input"], b"")],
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
    assert any(keys.withheld for keys in payloads(Input)) == (stored != ALL)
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
    with Tty("record", "--keys", "--", *python(until_q)) as tty:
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
    code = "import sys, ptyscope.cli.main, ptyscope.cli.commands.record, ptyscope.recorder.record\n"
    code += "print({'sqlalchemy', 'alembic', 'ptyscope.store.payloads', 'rich'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_a_password_at_a_prompt_in_raw_mode_leaves_neither_its_letters_nor_its_length(store):
    asks = RAW + "while (key := os.read(0, 1)) != b'\\r': open('got', 'ab').write(key)"
    with Tty("record", "--", *python(asks)) as tty:
        tty.wait_for("ready")
        for count, key in enumerate(b"hunter2", start=1):
            tty.type(bytes([key]))
            wait_until(lambda n=count: Path("got").exists() and Path("got").stat().st_size == n)
        tty.type(b"\r")
        tty.wait()
    assert payloads(Input) == [Input(b"*", withheld=True), Input(b"\r")]


@pytest.mark.parametrize(
    ("keys", "stored"),
    [
        ("pä55 wörd\r", "*\r"),
        ("\x1b[200~pasted\rlines\x1b[201~", "\x1b[200~*\r*\x1b[201~"),
        ("\x1b[A\x1bOB\x1b[1;5C\x1b[3~\t\x7f\x03\x1b[<0;4;2M", None),
        ("\x1bp", "\x1b*"),
        ("\x1bOq\x1bOr", "\x1b*\x1b*"),  # the keypad's 1 and 2
        ("\x1b[112u\x1b[112;1:3u\x1b[57441;2u\x1b[97:65;2;65u\x1b[57400;129u", "*"),
        ("\x1b[113;7;64u", "*"),  # AltGr and q
        ("\x1b[27;2;80~", "*"),
        ("\x1b[80;25;112;1;0;1_", "*"),  # as Windows Terminal can spell p
        ("\x1b[13;129u\x1b[108;133u\x1b[27;5;99~\x1b[1;129A", "\r\x0c\x03\x1b[A"),
        ("a\x1b]52;c;aHVudGVyMg==\x07", "*\x1b*\x07"),
        ("a\x1b[12;1R", "*\x1b[12;1R"),
    ],
)
def test_by_default_no_spelling_of_a_letter_is_stored(keys, stored):
    event = input_event(keys.encode(), "user", "control", at_a_secret=False)
    assert event == Input((stored or keys).encode(), withheld=stored is not None)


@pytest.mark.parametrize(
    "reads",
    [
        ["\x1d", "m"],
        ["\x1b[93;133u", "m"],
        ["\x1b[93;69u", "M"],
        ["\x1b[93;197:1u", "\x1b[93;197:3u", "\x1b[57442;193:3u", "\x1b[109;193;77u"],
        ["\x1b[93;133u\x1b[93;133:3u\x1b[57442;129:3u\x1b[109;129u"],
        ["\x1b[27;5;93~m"],
    ],
)
def test_the_chord_is_known_in_each_spelling_and_with_a_lock_on(reads):
    chord = Chord("]")
    assert [part for keys in reads for part in chord.filter(keys.encode())] == [None]


def test_what_only_resembles_the_chord_is_passed_on():
    chord = Chord("]")
    for keys in (b"\x1b[93;7um", b"\x1b[93;133ux", b"a long paste that holds \x1dm in it"):
        assert chord.filter(keys) == [keys]


def test_record_leaves_the_indexing_to_whoever_asks_first():
    cli("record", "--", "echo", "hello")
    assert not open_store().runs()[0]["indexed_through"]
    assert open_store().search("hello")


def test_ctrl_c_while_the_store_is_locked_keeps_the_exit_status_and_the_events(store):
    with Tty("record", "--", "sh", "-c", "echo up; read _; echo last words; exit 7") as tty:
        tty.wait_for("up")
        wait_until(lambda: open_store().runs())
        with closing(sqlite3.connect(store, isolation_level=None)) as other:
            other.execute("BEGIN IMMEDIATE")
            tty.type(b"\r")
            tty.wait_for("last words")
            wait_until(lambda: tty.restored)
            wait_until(lambda: tty.process.send_signal(signal.SIGINT) or tty.process.poll(), 8)
        assert tty.wait() == 7
    (unsaved,) = Path().glob("ptyscope-unsaved-*")
    assert "last words" in load_run(unsaved).screen().text


def test_with_no_terminal_to_answer_a_query_is_answered_at_the_size_of_its_time():
    replier = QueryReplier(Resize(10, 5), TerminalOptions())
    replier.feed(b"x" * 12)
    replier.resize(Resize(40, 5))
    assert replier.feed(b"\r\n" + b"y" * 12 + b"\x1b[6n") == b"\x1b[3;13R"


def test_the_store_is_found_from_a_folder_below_and_the_run_is_the_last(monkeypatch):
    monkeypatch.delenv("PTYSCOPE_STORE")
    cli("record", "--", "echo", "above")
    Path("a/b").mkdir(parents=True)
    assert cli("show", cwd="a/b").stdout.startswith("above")
    cli("record", "--", "echo", "below", cwd="a/b")
    assert (len(cli_json("runs")), list(Path("a/b").iterdir())) == (2, [])
    assert cli("audit", cwd="a").stdout.startswith("PASS")


def test_another_users_store_in_a_folder_above_is_not_used(monkeypatch):
    monkeypatch.delenv("PTYSCOPE_STORE")
    Path(".ptyscope").mkdir()
    Path("mine").mkdir()
    monkeypatch.chdir("mine")
    monkeypatch.setattr(os, "geteuid", lambda: os.getuid() + 1)
    assert store_path() == Path(".ptyscope/store.db")
