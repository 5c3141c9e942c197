"""The host that is a real window: xterm.js in Chromium, which sizes the PTY and answers queries."""

import base64
import codecs
import io
import json
import threading
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

from ....projection.engines.npm import xterm_modules
from ....projection.engines.xterm import WIDTHS_SCRIPT, xterm_options
from ....projection.terminal import width_runs
from ....store import events
from ....store.base.errors import PtyscopeError
from ....store.base.terminal_queries import is_terminal_reply
from ....store.events import Event, Observation, RunStarted
from ....store.payloads import build_payload
from ...session import PtySession
from .browser import Browser
from .host import Ability, Command, HostSetup, PtyHost, Scroll, Size, WindowState

PAGE = Path(__file__).parent / "page"
FAULTS = {
    **PtyHost.faults,
    "no-fit": "never fits the terminal to its card",
    "stale-pty": "resizes the terminal and does not tell the PTY",
    "stretched": "scales the terminal, so that it no longer matches its cells",
    "frozen-rows": "stops drawing after the first resize",
    "clear-on-pause": "clears the terminal when the process ends",
    "blank": "shows nothing",
}
_WINDOW_FOLLOWS_WITHIN = 3.0


class Window(PtyHost):
    abilities = get_args(Ability)
    faults = FAULTS

    def __init__(self, setup: HostSetup, debug: bool = True) -> None:
        super().__init__(setup)
        settings, options = setup.settings, setup.options
        files = _xterm_files(setup.xterm)
        self.renderer = self
        self._starting = threading.Lock()  # keeps the page's first replies until there is a session
        self._session: PtySession | None = None
        self._decode = codecs.getincrementaldecoder("utf-8")("replace").decode
        self._bounds: events.Window | None = None
        self._observation: Observation | None = None
        self._rows_since = 0.0
        self._failure: str | None = None
        self.browser = Browser(setup.headed, self._take)
        try:
            self.browser.show(f"{(PAGE / 'index.html').read_text()}<style>{files.pop(0)}</style>")
            for script in (*files, WIDTHS_SCRIPT.read_text(), (PAGE / "app.js").read_text()):
                self.browser.evaluate(script + "\n;0")
            columns, rows = settings.cells("size")
            font = {"fontFamily": settings.font, "fontSize": settings.font_size}
            start = {
                "title": setup.name,
                "options": {"cols": columns, "rows": rows, **font, **xterm_options(options)},
                "unicode": options.unicode,
                "widths": width_runs(options.unicode),
                "faults": list(setup.faults),
                "debug": debug,
                "probeAddress": probe_address(),
            }
            cell = self.browser.evaluate(f"startApp({json.dumps(start)})")
            self._pixels = round(columns * cell["width"]), round(rows * cell["height"])
            self.resize((columns, rows))
        except BaseException:
            self.close()
            raise

    def start(self, command: Command, started: RunStarted) -> None:
        """From here on, what the page reports goes into the run's log."""
        width, height = self._pixels
        with self._starting:
            super().start(command, replace(started, pixel_width=width, pixel_height=height))
            self._session, self._bounds = self.session, None
        self._note_bounds()
        self.browser.evaluate("app.startFitting()")

    def deliver(self, event: Event) -> None:
        """Pass on an event that has just been logged."""
        payload = event.payload
        if isinstance(payload, events.Output):
            values: list[object] = [self._decode(payload.data)]
        elif isinstance(payload, events.Resize):
            values = [payload.columns, payload.rows]
        elif isinstance(payload, events.Reset | events.ProcessEnded):
            values = []
        else:
            return
        self.browser.tell(f"app.deliver({json.dumps([[event.seq, payload.kind, *values]])})")

    def resize(self, size: Size) -> None:
        self.set_window("normal")
        wider, taller = self.browser.evaluate(f"app.shortOf({size[0]}, {size[1]})")
        bounds = self._note_bounds()
        self._move({"width": bounds.width + round(wider), "height": bounds.height + round(taller)})

    def maximize_card(self, on: bool) -> None:
        self.browser.evaluate(f"app.maximizeCard({json.dumps(on)}); app.fit()")

    def set_window(self, state: WindowState) -> None:
        if self._note_bounds().state not in (state, "normal") and state != "normal":
            self._move({"windowState": "normal"})
        self._move({"windowState": state})

    def scroll(self, where: Scroll) -> None:
        if where != "bottom" or (self._observation and self._observation.scrolled_back):
            self.browser.evaluate(f"app.scroll('{where}'); app.observe()")

    def settle(self, quiet: float, timeout: float) -> None:
        began = time.monotonic()
        while (left := max(self._rows_since, began) + quiet - time.monotonic()) > 0:
            if self._rows_since > began + timeout:
                return
            time.sleep(min(left, 0.1))
            self._note_bounds()

    def capture(self, state: str) -> None:
        from PIL import Image

        assert self._session
        self.browser.evaluate("app.observe()")
        if failure := self._failure or self.browser.page_error:
            raise PtyscopeError(failure)
        self._note_bounds()
        shot = self.browser.call("Page.captureScreenshot", format="png", optimizeForSpeed=True)
        window = base64.b64decode(shot["data"])
        self._session.append(events.Screenshot(window, state, "window"))
        if (seen := self._observation) and (card := seen.card):
            edges = (card.x, card.y, card.x + card.width, card.y + card.height)
            left, top, right, bottom = (round(edge * seen.pixel_ratio) for edge in edges)
            cropped = io.BytesIO()
            image = Image.open(io.BytesIO(window)).crop((left, top, right, bottom))
            image.save(cropped, "png", compress_level=2)
            self._session.append(events.Screenshot(cropped.getvalue(), state, "card"))

    def close(self) -> None:
        self.browser.close()

    def _move(self, wanted: dict[str, Any]) -> None:
        """Set the native bounds, and wait until the window and then the page have followed."""
        before = self._note_bounds()
        if _has(before, wanted):
            return
        viewport = self.browser.evaluate("[innerWidth, innerHeight]")
        self.browser.call("Browser.setWindowBounds", windowId=self.browser.window_id, bounds=wanted)
        deadline = time.monotonic() + _WINDOW_FOLLOWS_WITHIN
        while time.monotonic() < deadline:
            bounds = self._note_bounds()
            *size, hidden = self.browser.evaluate("[innerWidth, innerHeight, document.hidden]")
            resized = (bounds.width, bounds.height) != (before.width, before.height)
            if bounds != before and (size != viewport or not resized):  # noqa: SIM102
                if hidden == (bounds.state == "minimized"):
                    break
            time.sleep(0.01)
        self.browser.evaluate("app.fit()")

    def _note_bounds(self) -> events.Window:
        seen = self.browser.call("Browser.getWindowBounds", windowId=self.browser.window_id)[
            "bounds"
        ]
        bounds = events.Window(
            *(seen[key] for key in ("left", "top", "width", "height", "windowState"))
        )
        if self._session and bounds != self._bounds:
            self._session.append(bounds)
        self._bounds = bounds
        return bounds

    def _take(self, report: str) -> None:
        """On the browser's thread, so a failure is kept for `capture` to raise."""
        with self._starting:
            message, session = json.loads(report), self._session
        if session is None:
            return
        try:
            if message["kind"] == "data":
                self._pass_on(session, message["text"].encode(errors="replace"))
            elif message["kind"] == "fit":
                self.resize_the_pty((message["columns"], message["rows"]), tuple(message["pixels"]))
            else:
                self._note_observation(session, message)
        except PtyscopeError as error:
            if not session.closed:
                self._failure = self._failure or f"the page's {message['kind']} failed: {error}"

    def _pass_on(self, session: PtySession, data: bytes) -> None:
        if is_terminal_reply(data):
            session.reply(data)
        else:
            with suppress(PtyscopeError):  # there is no process to take keys
                session.send(data)

    def _note_observation(self, session: PtySession, message: dict[str, Any]) -> None:
        seen = session.append(build_payload(Observation.kind, 1, message)).payload
        assert isinstance(seen, Observation)
        last, self._observation = self._observation, seen
        if not last or (last.parser_rows, last.dom_rows) != (seen.parser_rows, seen.dom_rows):
            self._rows_since = time.monotonic()


def probe_address() -> str:
    encoded = base64.b64encode((PAGE / "probe.js").read_bytes()).decode()
    return f"data:text/javascript;base64,{encoded}"


def _has(bounds: events.Window, wanted: dict[str, Any]) -> bool:
    present = {"width": bounds.width, "height": bounds.height, "windowState": bounds.state}
    return wanted.items() <= present.items()


def _xterm_files(app: Path | None) -> list[str]:
    """The style sheet and the scripts. An add-on that the app lacks comes from our own install."""
    modules = xterm_modules(app) / "@xterm"
    if not (modules / "xterm").is_dir():
        raise PtyscopeError(f"{modules} has no xterm; the window needs the package @xterm/xterm")
    paths = [modules / "xterm/css/xterm.css", modules / "xterm/lib/xterm.js"]
    for addon in ("addon-fit", "addon-unicode11"):
        owner = modules if (modules / addon).is_dir() else xterm_modules() / "@xterm"
        paths.append(owner / addon / f"lib/{addon}.js")
    return [path.read_text(encoding="utf-8") for path in paths]
