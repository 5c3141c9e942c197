"""The host that is a real window: xterm.js in Chromium, which sizes the PTY and answers queries."""

import base64
import codecs
import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import get_args

from ...base.errors import PtyscopeError
from ...projection.engines.npm import find_package, version_of, xterm_modules
from ...projection.engines.xterm import WIDTHS_SCRIPT, what_it_lacks, xterm_options
from ...projection.terminal import width_runs
from ...store import events
from ...store.events import RunStarted
from .browser import Browser
from .host import Ability, Command, HostSetup, PtyHost
from .native_window import NativeWindow
from .page_host import PAGE, PageHost

FAULTS = {
    **PtyHost.faults,
    "no-fit": "never fits the terminal to its card",
    "stale-pty": "resizes the terminal and does not tell the PTY",
    "stretched": "scales the terminal, so that it no longer matches its cells",
    "frozen-rows": "stops drawing after the first resize",
    "clear-on-pause": "clears the terminal when the process ends",
    "blank": "shows nothing",
    "drop-hidden": "throws output away while the card is hidden",
    "replay-twice": "restores the buffer with no reset when it is attached again",
    "too-wide": "fits five columns more than there is room for",
    "no-ink": "has the right rows, and draws none",
    "jump-to-top": "scrolls to the top when the card is shown again",
}


class Window(PageHost):
    abilities = get_args(Ability)
    faults = FAULTS
    controls = "app"

    def __init__(self, setup: HostSetup, debug: bool = True) -> None:
        super().__init__(setup)
        settings, options = setup.settings, setup.options
        xterm, addons = _packages(setup)
        version = version_of(xterm)
        self._version = events.xterm_version_in(version)
        if lacking := what_it_lacks(version, options):
            setup.say(lacking)
        scripts = [xterm / "lib/xterm.js", *map(_script_of, addons)]
        scripts += [WIDTHS_SCRIPT, PAGE / "controls.js", PAGE / "app.js"]
        self._decode = codecs.getincrementaldecoder("utf-8")("replace").decode
        self.browser = self._chromium = Browser(setup.headed, self._take)
        try:
            self.window = NativeWindow(self.browser)
            style = (xterm / "css/xterm.css").read_text(encoding="utf-8")
            self._chromium.show(
                f"{(PAGE / 'index.html').read_text(encoding='utf-8')}<style>{style}</style>"
            )
            for script in scripts:
                self.browser.evaluate(script.read_text(encoding="utf-8") + "\n;0")
            columns, rows = settings.cells("size")
            font = {"fontFamily": settings.font, "fontSize": settings.font_size}
            start = {
                "title": setup.name,
                "options": {"cols": columns, "rows": rows, **font, **xterm_options(options)},
                "unicode": options.unicode,
                "widths": width_runs(options.unicode),
                "renderer": setup.renderer,
                "version": version,
                "faults": list(setup.faults),
                "debug": debug,
                "probeAddress": probe_address(),
            }
            cell = self.browser.evaluate(f"startApp({json.dumps(start)})")
            self._pixels = round(columns * cell["width"]), round(rows * cell["height"])
            if debug:
                self.resize((columns, rows))
        except BaseException:
            self.close()
            raise

    def start(self, command: Command, started: RunStarted) -> None:
        (width, height), options = self._pixels, replace(started.options, xterm=self._version)
        super().start(
            command, replace(started, pixel_width=width, pixel_height=height, options=options)
        )
        self.control("startFitting()")

    def pass_to_the_terminal(self, payload: events.Payload) -> None:
        if isinstance(payload, events.Output):
            values: list[object] = [self._decode(payload.data)]
        elif isinstance(payload, events.Resize):
            values = [payload.columns, payload.rows]
        elif isinstance(payload, events.Reset | events.ProcessEnded):
            values = []
        else:
            return
        self._chromium.tell(f"app.deliver({json.dumps([payload.kind, *values])})")

    def maximize_card(self, on: bool) -> None:
        self.control(f"maximizeCard({json.dumps(on)})")
        self.after_a_move()

    def hide(self, hidden: bool) -> None:
        self.control(f"hide({json.dumps(hidden)})")
        self.control("observe()")

    def reattach(self) -> None:
        self.control("reattach()")

    def after_a_move(self) -> None:
        self.control("fit()")

    def check(self) -> None:
        super().check()
        if self._chromium.page_error:
            raise PtyscopeError(self._chromium.page_error)

    def close(self) -> None:
        self.browser.close()

    def _take(self, report: str) -> None:
        message = json.loads(report)
        if message["kind"] == "data":
            self.pass_to_the_program(message["text"].encode(errors="replace"))
        elif message["kind"] == "fit":
            with suppress(PtyscopeError):  # the run has ended
                self.resize_the_pty((message["columns"], message["rows"]), tuple(message["pixels"]))
        else:
            self.log.take(message)


def probe_address() -> str:
    encoded = base64.b64encode((PAGE / "probe.js").read_bytes()).decode()
    return f"data:text/javascript;base64,{encoded}"


def _packages(setup: HostSetup) -> tuple[Path, list[Path]]:
    """xterm.js and its add-ons. One that the app lacks comes from our own install."""
    modules = xterm_modules(setup.xterm, setup.options.xterm)
    xterm = find_package(modules, "xterm")
    if xterm is None:
        raise PtyscopeError(f"{modules} has no xterm; the window needs the package @xterm/xterm")
    addons: list[Path] = []
    for name in ("addon-fit", "addon-unicode11", "addon-serialize"):
        addons += filter(None, [find_package(modules, name) or find_package(xterm_modules(), name)])
    if setup.renderer == "webgl":  # it works only with the xterm.js that it was made for
        webgl = find_package(modules, "addon-webgl")
        if webgl is None:
            raise PtyscopeError(
                f"{modules} has no @xterm/addon-webgl, which --renderer webgl needs"
            )
        addons.append(webgl)
    return xterm, addons


def _script_of(package: Path) -> Path:
    return package / f"lib/{package.name}.js"
