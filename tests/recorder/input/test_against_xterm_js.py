"""Real key, paste and mouse events go to real xterm.js in Chromium. We must send what it sends."""

import json
from itertools import product

import pytest

from ptyscope.api import PtyscopeError
from ptyscope.lab.hosts.browser import Browser
from ptyscope.lab.hosts.page_keys import named_key
from ptyscope.projection.engines.npm import find_package, xterm_modules
from ptyscope.projection.terminal import Terminal
from ptyscope.recorder.input import keyboard, mouse
from support import wait_until
from support.lab import need_window

pytestmark = pytest.mark.slow
MOUSE_MODES = ["9", "1000", "1002", "1003", "9;1006", "1000;1006", "1003;1006", "1002;1016"]


class Xterm:
    def __init__(self):
        package = find_package(xterm_modules(), "xterm")
        self.browser = browser = Browser(False, print)
        browser.show(
            f"<style>body {{margin: 0}} {(package / 'css/xterm.css').read_text()}</style><div>"
        )
        browser.call(
            "Emulation.setDeviceMetricsOverride",
            width=1400,
            height=700,
            deviceScaleFactor=1,
            mobile=False,
        )
        browser.evaluate((package / "lib/xterm.js").read_text() + "\n;0")
        self.cell = browser.evaluate("""
            var sent = [], terminal = new Terminal({cols: 120, rows: 30});
            terminal.open(document.querySelector('div'));
            terminal.onData((text) => sent.push(...new TextEncoder().encode(text)));
            terminal.onBinary((text) => sent.push(...[...text].map((c) => c.charCodeAt(0))));
            // What the terminal leaves alone must not reload the page or close it.
            addEventListener('keydown', (e) => (e.ctrlKey || e.altKey || e.key.length > 1) && e.preventDefault());
            Object.values(terminal._core._renderService.dimensions.css.cell)""")

    def set_modes(self, numbers):
        """Returns the modes as our own terminal has them then."""
        sequence = "\x1bc" + (f"\x1b[?{numbers}h" if numbers else "")
        self.browser.evaluate(
            f"new Promise((done) => terminal.write({json.dumps(sequence)}, done))"
        )
        self.browser.evaluate("terminal.focus()")
        ours = Terminal()
        ours.feed(sequence.encode())
        return ours.private_modes

    def mouse(self, kind, at, **more):
        x, y = ((n + 0.5) * size for n, size in zip(at, self.cell, strict=True))
        self.browser.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, **more)

    def sent(self):
        return bytes(self.browser.evaluate("sent.splice(0)"))


@pytest.fixture(scope="module")
def xterm():
    need_window()
    xterm = Xterm()
    yield xterm
    xterm.browser.close()


def ours(name, modes):
    try:
        return keyboard.key_bytes(name, modes).encode()
    except PtyscopeError:
        return b""


@pytest.mark.parametrize("numbers", ["", "1"], ids=["normal", "application-cursor"])
def test_every_key_with_every_modifier(xterm, numbers):
    modes = xterm.set_modes(numbers)
    keys = [*keyboard.NAMED_KEYS, *("a" if numbers else keyboard.SHIFTED)]
    names = ["".join(parts) for parts in product(("", "ctrl+"), ("", "alt+"), ("", "shift+"), keys)]
    names += ["G", "?", "+", "alt+<", "ctrl+_", "ctrl+@", "Ctrl+C", "alt++", "Page_Up", "esc"]
    theirs = {}
    for name in names:
        xterm.browser.press(named_key(name))
        theirs[name] = xterm.sent()
    assert {name: ours(name, modes) for name in names} == theirs
    assert theirs["down"] == (b"\x1bOB" if numbers else b"\x1b[B")


@pytest.mark.parametrize("numbers", ["", "2004"], ids=["plain", "bracketed"])
def test_a_paste(xterm, numbers):
    modes, text = xterm.set_modes(numbers), "one\ntwo\r\n東京\r\tend\n"
    xterm.browser.evaluate(f"""{{
        const clipboardData = new DataTransfer();
        clipboardData.setData('text/plain', {json.dumps(text)});
        terminal.textarea.dispatchEvent(new ClipboardEvent('paste', {{clipboardData}}));
    }}""")
    assert keyboard.pasted(text, modes).encode() == xterm.sent()


@pytest.mark.parametrize("numbers", MOUSE_MODES)
def test_clicks(xterm, numbers):
    modes = xterm.set_modes(numbers)
    for button, at in (("left", (0, 0)), ("middle", (7, 29)), ("right", (119, 3))):
        for kind in ("mousePressed", "mouseReleased"):
            xterm.mouse(kind, at, button=button, clickCount=1)
        assert mouse.clicked(at, button, modes, xterm.cell) == xterm.sent()


@pytest.mark.parametrize("numbers", ["1000", "1002;1006", "1049", "1049;1", "1049;9"])
def test_the_wheel(xterm, numbers):
    modes = xterm.set_modes(numbers)
    for direction, pixels in (("up", -120), ("down", 120)):
        xterm.mouse("mouseWheel", (100, 5), deltaX=0, deltaY=pixels)
        theirs = wait_until(xterm.sent)
        assert mouse.scrolled(direction, (100, 5), modes, xterm.cell, "1049" in numbers) == theirs
