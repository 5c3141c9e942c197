import pytest

from ptyscope.api import open_store
from support import recording


def found(text, *steps, limit=100, size=(40, 4)):
    with open_store() as opened:
        opened.add(recording(*steps, size=size))
        return [hit["text"] for hit in opened.search(text, limit)]


@pytest.mark.parametrize(
    "steps",
    [
        ["error 1\r\n", "error 12\r\n"],
        ["error 1\r\nerror 12\r\n"],
        ["error 1", "\r\n", "error 1", "2", "\r\n"],
        ["error 1\r\n", "error 12" + "\r\n" * 9],
        ["error 1", "\x1b[H\x1b[2Jerror 12"],
        ["error 1", "\r\x1b[K", "error 12"],
        ["error 1", "\x1b[?1049h\x1b[Herror 12"],
    ],
)
def test_a_finished_line_is_found_though_a_longer_one_follows_it(steps):
    assert found("error", *steps) == ["error 12", "error 1"]


@pytest.mark.parametrize(
    "steps",
    [
        ["err", "or", " 1", "2"],
        ["err", "or 1", "2" + "\r\n" * 9],
        ["a\r\n" * 9 + "err", "\r\x1b[2Kerror 1", "\r\x1b[2Kerror 12\r\n"],
    ],
)
def test_a_line_that_was_being_typed_is_found_once(steps):
    assert found("err", *steps) == ["error 12"]


def test_a_line_that_is_typed_past_the_edge_is_found_once():
    text = "the error is longer than a row, and than two"
    assert found("error", *text, size=(20, 4)) == [text]


def test_many_half_typed_forms_do_not_use_up_the_limit():
    assert len(found("x", "x first\r\n", *"x" * 100, limit=2, size=(200, 4))) == 2
