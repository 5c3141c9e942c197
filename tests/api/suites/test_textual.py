import sys
from pathlib import Path

import pytest

from ptyscope.api import Screen

pytestmark = pytest.mark.slow
APP = Path(__file__).parent / "apps/todo.py"


@pytest.fixture
def app(ptyscope):
    colours = {"COLORTERM": "truecolor", "NO_COLOR": None}
    app = ptyscope.spawn([sys.executable, APP], size=(60, 18), extra_env=colours)
    app.wait_for("What is to be done?", timeout=60)
    return app


def test_typing_pasting_and_clicking(app, snapshot):
    app.type("buy milk\n")
    app.wait_for("1 to do")
    app.paste("feed 東京's cats")
    app.wait_for("cats")
    app.press("enter")
    screen = app.wait_for(lambda screen: screen.find("2 to do") and screen.find("What is to"))
    status = screen.find("2 to do")
    assert (status.style.foreground, status.style.bold) == ("#00ff00", True)
    assert (screen.buffer, screen.cursor_visible) == ("alternate", False)
    assert "mouse-reports" in screen.modes
    app.wait_for(lambda screen: screen.text.count("cats") == 1)
    assert app.wait_until_settled().dump(mask=Screen.CLOCKS) == snapshot
    app.click("Clear all")
    app.wait_until_gone("buy milk")


def test_keys_and_the_wheel(app):
    app.type("a draft")
    app.wait_for("a draft")
    app.press("escape")
    app.wait_until_gone("a draft")
    app.press("f2")
    app.wait_for("chore 01")
    app.press("tab", "home", "down", "enter")
    app.wait_for("chose chore 02")
    app.scroll("down", 20, at="chore 03")
    app.wait_for("chore 30")
    app.assert_survives_resizes()
    app.press("ctrl+q")
    assert app.wait_for_exit() == 0
    app.assert_clean()
