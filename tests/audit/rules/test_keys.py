"""input-delivered, on made-up logs."""

import pytest

from ptyscope.api import Run
from ptyscope.store.events import Input, InputGiven, ProcessEnded
from support import recording

ESCAPE, UP = InputGiven(b"\x1b", "key", "escape"), InputGiven(b"\x1b[A", "key", "up")
NEW_LINE, ENTER = InputGiven(b"\r", "key", "shift+enter"), InputGiven(b"\r", "key", "enter")
WORD = InputGiven("東京".encode())


def got(text):
    return Input(text.encode(), "script")


CASES = {
    "each in its turn": ([ESCAPE, got("\x1b"), UP, got("\x1b[A")], ""),
    "late, and in one read": ([ESCAPE, UP, got("\x1b\x1b[A")], ""),
    "a character in two reads": ([WORD, Input(WORD.data[:2]), Input(WORD.data[2:])], ""),
    "in the cursor keys' other mode": ([UP, got("\x1bOA")], ""),
    "in kitty's spelling, with its release": ([ESCAPE, got("\x1b[27u"), got("\x1b[27;1:3u")], ""),
    "with a report of the focus": ([UP, got("\x1b[I\x1b[A")], ""),
    "a host's own keys between": ([UP, got("\x1b[A"), got("\x0c"), WORD, got("東京")], ""),
    "Shift+Enter as a new line": ([NEW_LINE, got("\x1b\r")], ""),
    "but not Enter": ([ENTER, got("\n")], "changed"),
    "Escape is lost before an arrow": ([ESCAPE, UP, got("\x1b[A")], "dropped"),
    "one of two equal keys": ([UP, UP, got("\x1b[A")], "dropped"),
    "twice": ([UP, got("\x1b[A"), got("\x1b[A")], "repeated"),
    "a half": ([WORD, got("東")], "changed"),
    "the program ends first": ([UP, ProcessEnded(0)], ""),
    "at a password prompt": ([WORD, Input(b"*", withheld=True)], ""),
}


@pytest.mark.parametrize("name", CASES)
def test_a_case(name):
    steps, expected = CASES[name]
    findings = Run(recording("> ", *steps, 3.0, "x")).audit().findings
    assert [(f.rule, f.kind, f.party) for f in findings] == [
        ("input-delivered", expected, "host")
    ] * bool(expected)


def test_the_lost_key_is_named_and_not_the_next():
    (found,) = (
        Run(recording(*CASES["Escape is lost before an arrow"][0], 3.0, "x")).audit().findings
    )
    assert found.explanation.endswith("given: escape.")
