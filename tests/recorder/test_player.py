from support import cli, write_cast
from support.tty import Tty


def test_replay_pauses_steps_and_goes_back():
    write_cast("a.cast", [1, "o", "one "], [2, "o", "two "], [3, "m", "here"], [900, "o", "three"])
    with Tty("replay", "a.cast", "--paused") as tty:
        tty.wait_for("paused  seq 0")
        tty.type(b".")
        tty.wait_for("seq 1")
        assert tty.read().split("\n")[0] == "one"
        tty.type(b"]")
        tty.wait_for("here")
        assert tty.read().split("\n")[0] == "one two"
        tty.type(b",,")
        tty.wait_for("seq 1")
        tty.type(b"+++ ")
        assert tty.wait() == 0
        assert tty.restored
        assert (tty.terminal.alternate, tty.read().strip()) == (False, "one two three")


def test_replay_never_forwards_a_query_or_a_clipboard_write():
    write_cast("a.cast", [0, "o", "\x1b]52;c;aGk=\x07\x1b[6n\x1b[c\x1b[31mred"], [0.3, "o", "!"])
    with Tty("replay", "a.cast") as tty:
        assert tty.wait() == 0
    assert b"\x1b[31mred" in tty.output
    assert not [part for part in (b"\x1b]52", b"\x1b[6n", b"\x1b[c") if part in tty.output]
    assert cli("replay", "a.cast").stdout == "red!\n"
