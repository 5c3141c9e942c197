"""What observations say of the room that a terminal has, and of what is in view."""

import pytest

from ptyscope.api import Run
from ptyscope.store.events import Mark, Observation, Rectangle, RendererAttached
from support import recording

LINES = [f"Line {number}" for number in range(30)]
SCREEN = {"screen": Rectangle(400, 160, 10, 40), "cell": Rectangle(10, 20)}


def outcome(rule, *steps, **options):
    checks = Run(recording("\r\n".join(LINES), *steps, Mark("m"), **options)).audit().checks
    return next(check.outcome for check in checks if check.rule == rule)


@pytest.mark.parametrize(
    ("room", "expected"),
    [
        ({"container": Rectangle(399, 159)}, "pass"),
        ({"container": Rectangle(439, 199)}, "pass"),
        ({"container": Rectangle(440, 160)}, "fail"),
        ({"container": Rectangle(400, 200)}, "fail"),
        ({"container": Rectangle(390, 160)}, "fail"),
        ({"container": Rectangle(400, 150)}, "fail"),
        ({"container": Rectangle(0, 0), "visible": False}, "not-applicable"),
        ({"card": Rectangle(450, 240, 0, 0)}, "pass"),  # with padding and a title bar
        ({"card": Rectangle(470, 240, 0, 0)}, "fail"),
        ({"card": Rectangle(400, 240, 0, 0)}, "fail"),
        ({}, "not-applicable"),
    ],
)
def test_a_screen_must_fill_its_container_and_no_more(room, expected):
    assert outcome("fits-container", Observation(1, 40, 8, (), **SCREEN, **room)) == expected


def at(top, history=22, scrolls=0, **more):
    rows = tuple(LINES[top : top + 8])
    fields = {"history_rows": history, "scrolled_back": history - top, "scrolls": scrolls}
    return Observation(1, 40, 8, rows, **fields, **more)


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ([at(22), at(22)], "pass"),
        ([at(22), at(0)], "warn"),
        ([at(22), at(0), at(22)], "pass"),
        ([at(22), at(0, scrolls=1)], "not-applicable"),
        ([at(22), (30, 8), at(0)], "warn"),
        ([at(5), "\r\n", at(5, history=23)], "pass"),
        ([at(5), at(22)], "warn"),
        ([at(5), at(0)], "warn"),
        ([at(5), "\x1b[3J", at(0)], "not-applicable"),
        ([at(5), (30, 8), at(0)], "not-applicable"),
        ([at(22, scrolls=None), at(0, scrolls=None)], "not-applicable"),
        ([at(22, scrolls=None, visible=False), at(0, scrolls=None)], "warn"),
        ([RendererAttached(40, 8), at(22, scrolls=3), RendererAttached(40, 8), at(0)], "warn"),
    ],
)
def test_only_the_user_or_the_program_may_move_the_viewport(steps, expected):
    assert outcome("scroll-kept", *steps) == expected


def test_a_line_that_leaves_the_scrollback_cannot_be_kept():
    assert outcome("scroll-kept", at(5), at(0), scrollback=22) == "pass"
