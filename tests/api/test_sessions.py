import re
import sys
from pathlib import Path

import pytest

from ptyscope.api import PtyscopeError, Run, Screen, WaitError
from ptyscope.lab.providers import sample_agent
from support import cli, python, recording
from support.lab import lab

# It draws its first argument, and then the next for each line that it reads. It echoes nothing.
FRAMES = """
import os, sys, termios
flags = termios.tcgetattr(0); flags[3] &= ~termios.ECHO; termios.tcsetattr(0, 0, flags)
for frame in sys.argv[1:]:
    os.write(1, frame.encode()); input()
"""
KEYS = """
import os, sys, tty
tty.setraw(0); os.write(1, sys.argv[1].encode() + b"ready\\r\\n")
while True: os.write(1, ascii(os.read(0, 99)).encode())
"""


def sent(app):
    inputs = (event.payload for event in app.run().events() if event.payload.kind == "input")
    return b"".join(payload.data for payload in inputs)


def with_modes(ptyscope, modes):
    app = ptyscope.spawn([*python(KEYS), modes])
    app.wait_for("ready")
    return app


def test_input_follows_the_programs_modes(ptyscope):
    for modes, expected in (
        ("", b"\x03\x1b[B\x1b[Za\rb\rc"),
        ("\x1b[?1;2004h", b"\x03\x1bOB\x1b[Za\r\x1b[200~b\rc\x1b[201~"),
    ):
        app = with_modes(ptyscope, modes)
        app.press("ctrl+c", "down", "shift+tab")
        app.type("a\n")
        app.paste("b\nc")
        assert sent(app) == expected


def test_a_click_goes_to_the_middle_of_its_text(ptyscope):
    app = with_modes(ptyscope, "\x1b[?1000;1006h東京 [ OK ] no no ")
    app.click("[ OK ]")
    app.click((0, 2), "right")
    assert sent(app) == b"\x1b[<0;8;1M\x1b[<0;8;1m\x1b[<2;1;3M\x1b[<2;1;3m"
    with pytest.raises(
        PtyscopeError, match=r"on screen 2 times; click one of \(12, 0\), \(15, 0\)"
    ):
        app.click("no")
    with pytest.raises(PtyscopeError, match="not on a screen of 80x24"):
        app.click((80, 0))


def test_wrong_input_is_an_error_and_nothing_is_sent(ptyscope, monkeypatch):
    monkeypatch.setattr("ptyscope.recorder.user._MOUSE_TURNED_ON", 0)
    app = with_modes(ptyscope, "")
    for act, cause in (
        (lambda: app.press("a", "dwon"), 'did you mean "down"'),
        (lambda: app.press("cmd+c"), "not one of ctrl, alt and shift"),
        (lambda: app.press("hello world"), "text is for `type`"),
        (lambda: app.press(""), "unknown key"),
        (lambda: app.press("ctrl+shift+a"), "sends nothing"),
        (lambda: app.click("ready"), "has not turned the mouse on"),
        (lambda: app.scroll("down"), "has not turned the mouse on"),
    ):
        with pytest.raises(PtyscopeError, match=cause):
            act()
    assert sent(app) == b""


def test_a_key_after_escape_is_not_read_together_with_it(ptyscope):
    app = with_modes(ptyscope, "")
    app.press("escape", "b")
    app.wait_for(r"b'\x1b'b'b'")


@pytest.mark.parametrize(
    ("first", "then", "is_new"),
    [
        ("$ ", "ls\r\nout", False),
        ("$ ", "\r$ ls\r\nout", False),  # repainted
        ("$ ", "ls\r\n$ out", True),
        ("$ ", "echo $HOME\r\nout", False),  # no space follows that one
        ("$ ", "out $", False),  # and the next key may be `H`
        ("$ ", "out\r\n$ ", True),
        ("$ ", "out\r\n$\xa0", True),
        ("$ ", "\r\n" * 30 + "$ out", True),  # the old one has scrolled off
        ("$ ", "\x1b[H\x1b[2J$ out", True),  # cleared
        ("$ \r\n", "\x1b[H\x1b[Lout", False),  # moved down
        ("\x1b[?1049h\x1b[5H$ ", "\x1b[5H$ out", False),
        ("\x1b[?1049h\x1b[5H$ ", "\x1b[5H\x1b[K\x1b[7H$ out", True),
    ],
)
def test_only_text_that_came_since_the_last_input_is_new(ptyscope, first, then, is_new):
    app = ptyscope.spawn([*python(FRAMES), first, then])
    app.wait_for("$ ", new=True)
    app.press("enter")
    app.wait_for("out")
    if is_new:
        app.wait_for("$ ", new=True)
    else:
        with pytest.raises(WaitError, match=r"a new '\$ ' did not appear"):
            app.wait_for("$ ", 0.05, new=True)


def test_text_that_went_and_came_back_is_new(ptyscope):
    script = "import time; print('Saved', end=''); input(); print('\\x1b[H\\x1b[K', end='', flush=True); time.sleep(0.5); input('Saved')"
    app = ptyscope.spawn(python(script))
    app.wait_for("Saved")
    app.press("enter")
    app.wait_for("Saved", new=True)


def test_waiting_for_text_to_go_and_for_a_predicate(ptyscope):
    app = ptyscope.spawn([*python(FRAMES), "Loading", "\r\x1b[K\x1b[?25l"])
    app.wait_for("Loading")
    with pytest.raises(WaitError, match=r"'Loading' did not go(.|\n)*Loading"):
        app.wait_until_gone("Loading", 0.05)
    app.press("enter")
    app.wait_until_gone("Loading")
    app.wait_for(lambda screen: not screen.cursor_visible)
    with pytest.raises(WaitError, match="the condition did not hold"):
        app.wait_for(lambda screen: screen.title, 0.05)


def test_half_of_a_synchronized_update_is_not_seen(ptyscope):
    script = "import os, time; os.write(1, b'\\x1b[?2026hone'); time.sleep(0.2); input(' two\\x1b[?2026l')"
    assert ptyscope.spawn(python(script)).wait_for("one").find("two")


def shown(text, size=(20, 4)):
    return Run(recording(text, size=size)).screen()


def test_text_is_found_with_its_cells_and_styles():
    screen = shown("東京 e\u0301 \x1b[1;31mred\x1b[22m and\x1b[m wrapped over")
    found = screen.find("red and")
    assert (found.x, found.y, found.width) == (7, 0, 7)
    assert (found.style.foreground, found.style.bold) == (1, True)
    assert [(span.text, span.style.bold) for span in found.spans] == [
        ("red", True),
        (" and", False),
    ]
    assert (screen.find("wrapped over").x, screen.find(re.compile("ov.r$")).y) == (15, 1)
    assert ([match.x for match in screen.find_all("d")], screen.find("blue")) == ([9, 13, 1], None)
    assert screen.region(2, 0, 4, 2) == "京 e\u0301\n ove"


def test_a_dump_is_the_same_whatever_the_clock_says():
    early, late = (shown(f"│\x1b[32mup {time:10}\x1b[m│\r\nid 7") for time in ("9s", "1m 10s"))
    masks = [Screen.CLOCKS, "7"]
    assert early.dump(mask=masks) == late.dump(mask=masks) == "│up ░  │\nid ░"
    assert early.dump(styles=True).splitlines()[0] == "│‹foreground=2›up 9s        ‹/›│"
    assert repr(early) == f"<Screen 20x4\n{early.dump()}\n>"


def test_assert_once_names_what_is_missing_or_doubled(ptyscope):
    text = "│ a line that the │\r\n│ program wrapped │\r\nstep 1\r\nstep 10\r\nDone\r\nDone now\r\nagain\r\nagain"
    app = ptyscope.spawn([*python(FRAMES), text], size=(30, 4))
    app.wait_for("again\nagain")
    app.assert_once("a line that the program wrapped\n\nstep 1\nDone\nDone now")
    with pytest.raises(AssertionError, match=r"2 of 3 lines.*\n  2 times: again\n  missing: gain"):
        app.assert_once(["again", "step 10", "gain"])
    with pytest.raises(PtyscopeError, match="no text"):
        app.assert_once([])


def agent(ptyscope, *faults):
    app = ptyscope.spawn(sample_agent.command(faults), size=(80, 20))
    app.wait_for("Type a message")
    app.type("40 lines\n")
    app.wait_for("SCROLL-040")
    app.wait_until_settled()
    return app


@pytest.mark.slow
@pytest.mark.parametrize(
    ("faults", "rule"),
    [(["stale-width"], "stale-geometry"), (["slow-resize", "duplicate-rows"], "rows-duplicated")],
)
def test_assert_clean_waits_for_the_repaint_that_is_due(ptyscope, faults, rule):
    app = agent(ptyscope, *faults)
    app.resize(50, 20)
    with pytest.raises(AssertionError, match=rule):
        app.assert_clean()


@pytest.mark.slow
def test_one_call_resizes_every_way_and_audits(ptyscope):
    sound = agent(ptyscope)
    sound.assert_survives_resizes()
    assert [name for name, _ in sound.run().marks()] == ["narrow", "wide", "short", "tall", "burst"]
    assert (sound.screen().columns, sound.screen().rows) == (80, 20)
    with pytest.raises(AssertionError, match=r'rows-duplicated at seq .*before "narrow"'):
        agent(ptyscope, "duplicate-rows").assert_survives_resizes()


def test_a_program_that_dies_of_a_resize_fails(ptyscope):
    app = ptyscope.spawn(
        ["sh", "-c", "trap 'exit 7' WINCH; echo ready; while sleep 0.05; do :; done"]
    )
    app.wait_for("ready")
    with pytest.raises(AssertionError, match='ended at "narrow", with status 7'):
        app.assert_survives_resizes()


def test_paths_are_words_and_the_environment_can_be_added_to(ptyscope, monkeypatch):
    for name in ("COLUMNS", "LINES", "KEPT", "DROPPED"):
        monkeypatch.setenv(name, "7")
    Path("app.py").write_text(
        "import os, shutil; print(*shutil.get_terminal_size(), *map(os.getenv, ['KEPT', 'DROPPED', 'NEW']))"
    )
    more = {"NEW": Path("a"), "DROPPED": None}
    app = ptyscope.spawn([Path(sys.executable), Path("app.py")], size=(51, 13), extra_env=more)
    app.wait_for("51 13 7 None a")
    with pytest.raises(PtyscopeError, match="a list of words"):
        ptyscope.spawn(["sleep", 3])


@pytest.mark.slow
def test_a_scenario_presses_keys_by_the_same_names():
    steps = '[{ state = "a", action = "start" }, { state = "b", action = "press", keys = [%s] }]'
    Path("keys.toml").write_text("steps = " + steps % '"up", "ctrl+g"')
    lab("--no-window", "--scenario", "keys.toml", "--", *python(KEYS), "\x1b[?1h")
    assert re.search(r"x1bOA.*x07", cli("show", "last").stdout)
    Path("keys.toml").write_text("steps = " + steps % '"upp"')
    said = cli("lab", "--scenario", "keys.toml", "--", "cat", status=2).stderr
    assert 'did you mean "up"' in said
