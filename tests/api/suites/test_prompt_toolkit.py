import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow
APP = Path(__file__).parent / "apps/repl.py"


@pytest.fixture
def repl(ptyscope):
    repl = ptyscope.spawn([sys.executable, APP], size=(60, 12), extra_env={"NO_COLOR": None})
    repl.wait_for("calc>", timeout=60)
    return repl


def enter(repl, text):
    repl.type(f"{text}\n")
    return repl.wait_for("calc>", new=True)


def test_completion_history_and_interrupt(repl, snapshot):
    repl.type("sq")
    repl.press("tab")
    repl.wait_for("calc> square")
    assert "= 49" in enter(repl, " 7").lines
    repl.press("up")
    repl.wait_for("square 7", new=True)
    repl.press("backspace")
    assert "= 64" in enter(repl, "8").lines
    repl.press("ctrl+c")
    repl.wait_for("calc>", new=True)
    assert repl.wait_until_settled().dump(styles=True) == snapshot
    repl.press("ctrl+d")
    assert repl.wait_for_exit() == 0


def test_what_was_printed_stands_once_after_resizes(repl):
    enter(repl, "story")
    repl.assert_survives_resizes()
    repl.assert_once(
        f"Once the {word} set out across the valley, and it was evening when it came home."
        for word in ("fox", "owl", "elk", "bee", "cod", "ant", "ram", "yak")
    )
