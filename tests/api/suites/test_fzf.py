import pytest

from support import need

pytestmark = pytest.mark.slow


def start(ptyscope, options):
    need("fzf")
    script = f"echo before; echo chose $(seq 100 199 | fzf --reverse {options})"
    fzf = ptyscope.spawn(["sh", "-c", script], size=(50, 14), extra_env={"FZF_DEFAULT_OPTS": None})
    fzf.wait_for("100/100", timeout=60)
    return fzf


def test_filtering_and_choosing_inline(ptyscope):
    fzf = start(ptyscope, "--height 8 --exact --no-sort")
    fzf.type("17")
    screen = fzf.wait_for(lambda screen: screen.find("11/100") and screen.find("> 117"))
    assert screen.region(2, screen.find("> 117").y, 3, 2) == "117\n170"
    fzf.press("down", "down")
    assert fzf.wait_for("> 171").find("171").style.bold
    fzf.press("enter")
    fzf.wait_for_exit()
    fzf.assert_once(["before", "chose 171"])
    fzf.assert_clean()


def test_the_mouse_on_the_whole_screen(ptyscope):
    fzf = start(ptyscope, "")
    fzf.click("105")
    fzf.wait_for("> 105")
    fzf.scroll("down", 2)
    fzf.wait_for("> 107")
    fzf.assert_survives_resizes()
    fzf.press("enter")
    fzf.wait_for("chose 107")
