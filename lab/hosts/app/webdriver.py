"""A page that is driven through W3C WebDriver: a Tauri app, or a page in WebKit or Firefox.

The protocol takes one command at a time, and has no events. So the page keeps its reports and the
results of its promises, and they are fetched together. No command waits long for the page.
"""

import json
import threading
import time
from collections.abc import Callable, Generator, Sequence
from contextlib import contextmanager, suppress
from itertools import count
from typing import Any

from selenium.common.exceptions import JavascriptException, WebDriverException
from selenium.webdriver import ActionChains, Keys, Proxy
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.common.options import ArgOptions
from selenium.webdriver.remote.client_config import ClientConfig
from selenium.webdriver.remote.webdriver import WebDriver as Client
from urllib3.exceptions import HTTPError

from ....store.events import Window
from ..host import Size, WindowState
from ..page_keys import PageKey
from ..remote import PATIENCE, BrowserError, Point, Remote

_BETWEEN_FETCHES = 0.03
_TRIES_AT_A_RECTANGLE = 3
_OUTBOX = "(globalThis.ptyscopeOutbox ??= [])"
_FETCH = f"return JSON.stringify([globalThis.ptyscopeAwaited, {_OUTBOX}.splice(0)])"
_REPORT = f"if (window === top) globalThis.ptyscopeReport = (text) => void {_OUTBOX}.push(text);"
_KEYS = {
    **{"Backspace": Keys.BACKSPACE, "Tab": Keys.TAB, "Enter": Keys.RETURN, "Escape": Keys.ESCAPE},
    **{"PageUp": Keys.PAGE_UP, "PageDown": Keys.PAGE_DOWN, "End": Keys.END, "Home": Keys.HOME},
    **{
        "ArrowLeft": Keys.LEFT,
        "ArrowUp": Keys.UP,
        "ArrowRight": Keys.RIGHT,
        "ArrowDown": Keys.DOWN,
    },
    **{"Insert": Keys.INSERT, "Delete": Keys.DELETE},
    **{"Alt": Keys.ALT, "Control": Keys.CONTROL, "Meta": Keys.META, "Shift": Keys.SHIFT},
    **{f"F{number}": chr(ord(Keys.F1) + number - 1) for number in range(1, 13)},
}


class _Capabilities(ArgOptions):
    """Just those that the user has named."""

    def __init__(self, given: dict[str, Any]) -> None:
        super().__init__()
        self._given = given

    def to_capabilities(self) -> Any:
        return self._given


class WebDriver(Remote):
    def __init__(
        self, address: str, capabilities: dict[str, Any], on_report: Callable[[str], None]
    ) -> None:
        self._on_report, self._script = on_report, ""
        self._lock, self._ids = threading.RLock(), count(1)
        self._results: dict[int, dict[str, Any]] = {}
        self._state: WindowState = "normal"  # the protocol does not tell it
        self._normal: Size | None = None
        address = address.rstrip("/")
        direct = ClientConfig(address, proxy=Proxy({"proxyType": "direct"}), timeout=PATIENCE)
        with self._command("a session"):
            self._client: Any = Client(
                address, options=_Capabilities(capabilities), client_config=direct
            )
        self._closing = threading.Event()
        self._fetcher = threading.Thread(target=self._keep_fetching, daemon=True)
        self._fetcher.start()

    def evaluate(self, expression: str) -> Any:
        return self._await(f"return ({expression}\n)")

    def run(self, script: str) -> None:
        try:
            self._await(f"await ({script.rstrip().removesuffix(';')}\n)")
        except BrowserError as error:
            if not isinstance(error.__cause__, JavascriptException):
                raise
            self._await(script)  # it is no expression, and so has not run

    def install(self, script: str) -> None:
        self._script = f"if (!globalThis.ptyscopeLab) {{ {_REPORT} {script} }} return window.length"

    def look_for_new_frames(self) -> None:
        def enter() -> None:
            for number in range(self._client.execute_script(self._script)):
                self._client.switch_to.frame(number)
                enter()
                self._client.switch_to.parent_frame()

        with self._command("a script"):
            # Entering a frame takes the focus from it, so that is done only where need be.
            if not self._client.execute_script(self._script) or self.evaluate(
                "ptyscopeLab.isEverywhere()"
            ):
                return
            try:
                enter()
            except WebDriverException:  # a frame has gone meanwhile
                self._client.switch_to.default_content()

    def open(self, url: str) -> None:
        with self._command(url):
            self._client.get(url)

    def reload(self) -> None:
        with self._command("a reload"):
            self._fetch()
            self._client.refresh()

    def press(self, key: PageKey) -> None:
        keys = [_KEYS.get(name, name) for name in (*sorted(key.held), key.key)]
        with self._command("a key"):
            actions = ActionChains(self._client)
            for each in keys:
                actions.key_down(each)
            for each in reversed(keys):
                actions.key_up(each)
            actions.perform()

    def click(self, path: Sequence[Point]) -> None:
        with self._command("a click"):
            actions: Any = ActionBuilder(self._client, duration=0)
            actions.pointer_action.move_to_location(*path[0]).pointer_down()
            for point in path[1:]:
                actions.pointer_action.move_to_location(*point)
            actions.pointer_action.pointer_up()
            actions.perform()

    def screenshot(self) -> bytes | None:
        with self._command("a screenshot"):  # WebKit never answers for a minimized window
            return None if self._state == "minimized" else self._client.get_screenshot_as_png()

    def bounds(self) -> Window | None:
        with self._command("the window's rectangle"):
            seen = self._client.get_window_rect()
        left, top, width, height = (round(seen[key]) for key in ("x", "y", "width", "height"))
        return Window(left, top, width, height, self._state)

    def set_size(self, size: Size) -> None:
        """A window manager may take the first new size after another state only as a restore."""
        with self._command("a new size"):
            for _ in range(_TRIES_AT_A_RECTANGLE):
                now = self._client.set_window_rect(width=size[0], height=size[1])
                if (now["width"], now["height"]) == size:
                    break

    def set_state(self, state: WindowState) -> None:
        if self._state == "normal" and (bounds := self.bounds()):
            self._normal = bounds.width, bounds.height
        with self._command(f"a {state} window"):
            if state == "maximized":
                self._client.maximize_window()
            elif state == "minimized":
                self._client.minimize_window()
            elif self._normal:
                self.set_size(self._normal)
            self._state = state

    def close(self) -> None:
        self._closing.set()
        self._fetcher.join(PATIENCE)
        with suppress(BrowserError), self._command("the end of the session"):
            self._client.quit()

    @contextmanager
    def _command(self, what: str) -> Generator[None]:
        with self._lock:
            try:
                yield
            except WebDriverException as error:
                self.gone = (
                    "invalid session" in str(error).lower() or "Window" in type(error).__name__
                )
                said = (error.msg or type(error).__name__).splitlines()[0].partition("; For doc")[0]
                raise BrowserError(f"WebDriver refused {what}: {said}") from error
            except (HTTPError, OSError) as error:
                self.gone = True
                raise BrowserError(f"WebDriver did not answer for {what}: {error}") from None

    def _await(self, body: str) -> Any:
        number, deadline = next(self._ids), time.monotonic() + PATIENCE
        script = (
            f"globalThis.ptyscopeAwaited = {number}; (async () => {{ {body}\n }})()"
            ".then((value) => ({ value }), (error) => ({ error: String(error) }))"
            f".then((result) => {_OUTBOX}.push({{ number: {number}, ...result }}))"
        )
        with self._command("a script"):
            self._client.execute_script(script)
        while time.monotonic() < deadline:
            awaited = self._fetch()
            if result := self._results.pop(number, None):
                if "error" in result:
                    raise BrowserError(f"the page failed: {result['error']}")
                return result.get("value")
            if awaited != number:
                raise BrowserError("the page has gone to another document")
            time.sleep(_BETWEEN_FETCHES / 3)
        raise BrowserError(f"the page did not answer within {PATIENCE} s")

    def _fetch(self) -> int | None:
        """Returns the number of the last script that this document was given."""
        with self._command("a script"):
            awaited, messages = json.loads(self._client.execute_script(_FETCH) or "[null, []]")
            for message in messages:
                if isinstance(message, str):
                    self._on_report(message)
                else:
                    self._results[message["number"]] = message
        return awaited

    def _keep_fetching(self) -> None:
        while not (self._closing.wait(_BETWEEN_FETCHES) or self.gone):
            with suppress(BrowserError):  # the lab's next command meets it too
                self._fetch()
