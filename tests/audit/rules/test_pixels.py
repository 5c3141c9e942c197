"""Real pictures of a real terminal, with something done to it or to them."""

from contextlib import closing
from pathlib import Path

import pytest

from ptyscope.api import TerminalOptions, load_run
from ptyscope.lab.hosts.host import Command, HostSetup
from ptyscope.lab.hosts.window import Window
from ptyscope.lab.settings import Settings
from ptyscope.store.events import RunStarted
from support.lab import need_window

pytestmark = pytest.mark.slow
TEXT = (
    "plain words, i l 1 . _\n\x1b[1;3mbold italic\x1b[m \x1b[2mfaint words\x1b[m 東京 🙂 after\n\n"
    "\x1b[8mconcealed words\x1b[m\n\x1b[30mblack on black\x1b[m\n\x1b[44;34mblue on blue\x1b[m\n\n"
    "\x1b[4m          \x1b[m\n\n\x1b[7m          \x1b[m\n\n────────── END"
)
TERMINAL = "document.querySelector('.xterm')"
OVER = "document.body.insertAdjacentHTML('beforeend', `<div style='position: fixed; color: #fff; {}'>{}</div>`)"
HARMLESS = {
    "as it is": "",
    "with a cursor that blinks": "app.focus()",
    "with a selection": f"""for (const [type, x, y] of [['mousedown', 200, 95], ['mousemove', 500, 300], ['mouseup', 500, 300]])
        {TERMINAL}.dispatchEvent(new MouseEvent(type, {{ clientX: x, clientY: y, bubbles: true, detail: 1, buttons: 1 }}))""",
    "under a toast": OVER.format("top: 80px; left: 160px; width: 400px; height: 200px; background: #333", "<br>" * 4 + "A toast " * 20),
}  # fmt: skip
HARMFUL = {
    "with no text have ink": OVER.format(
        "inset: 0; z-index: 99; padding: 70vh 0 0 200px; white-space: pre", "old glyphs that stayed"
    ),
    "no ink in": "document.querySelector('.xterm-screen').style.opacity = 0",
}


@pytest.mark.parametrize(
    ("renderer", "font", "size"),
    [
        ("dom", "monospace", 14),
        ("webgl", "monospace", 14),
        ("dom", "serif", 9),
        ("webgl", "serif", 21),
    ],
)
def test_only_a_wrong_picture_fails(store, renderer, font, size):
    need_window()
    settings = Settings(size="70x30" if size < 20 else "50x26", font=font, font_size=size)
    setup = HostSetup("test", store, settings, TerminalOptions(), renderer=renderer)
    with closing(Window(setup)) as page:
        command = Command(["/bin/sh", "-c", 'printf %s "$0"; read x', TEXT], {}, Path())
        page.start(command, RunStarted(*settings.cells("size")))
        page.run.wait_for("END")
        for state, script in (HARMLESS | HARMFUL).items():
            page.browser.evaluate(
                f"document.querySelector('body > div[style]')?.remove(); {script}; 0"
            )
            page.settle(0.2, 5)
            page.capture(state)
            page.run.mark(state)
        page.run.close()
    checks = {c.state: c for c in load_run("last").audit().checks if c.rule == "pixels-match"}
    assert {state: checks[state].outcome for state in HARMLESS} == dict.fromkeys(HARMLESS, "pass")
    for words in HARMFUL:
        assert words in checks[words].reason
