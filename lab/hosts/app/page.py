"""An app's page: what the lab puts in it, and what it does there as a user would."""

import json
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from ....base.errors import PtyscopeError
from ..app_profile import Action, Move
from ..devtools import BrowserError, DevTools
from ..page_host import PAGE
from ..page_keys import as_typed, key_event, read_chord

Found = TypeVar("Found")
# The middle of the first element for a selector that can be seen, and is not moving.
_MIDDLE_OF = """(async (selector) => {
  const element = [...document.querySelectorAll(selector)].find((each) => each.getClientRects().length);
  element?.scrollIntoViewIfNeeded();
  const middle = ({ x, y, width, height }) => [x + width / 2, y + height / 2];
  const before = element && middle(element.getBoundingClientRect());
  await new Promise((done) => setTimeout(done, 50));
  const now = element?.isConnected && middle(element.getBoundingClientRect());
  return now && `${now}` === `${before}` && [...now, element.contains(document.elementFromPoint(...now))];
})"""
_RELEASE_SHIFT = "function () { this.dispatchEvent(new KeyboardEvent('keyup', { keyCode: 16 })) }"


def wait_until(
    look: Callable[[], Found | None], failure: Callable[[], str], seconds: float
) -> Found:
    deadline = time.monotonic() + seconds
    while not (found := look()):
        if time.monotonic() > deadline:
            raise PtyscopeError(failure())
        time.sleep(0.1)
    return found


class AppPage:
    def __init__(self, browser: DevTools, timeout: float, check: Callable[[], None]) -> None:
        """`check` raises an error once there is no point in waiting."""
        self._browser, self._timeout, self._check = browser, timeout, check
        probe = (
            (PAGE / "probe.js").read_text(encoding="utf-8").replace("export function", "function")
        )
        scripts = [
            probe,
            *((PAGE / name).read_text(encoding="utf-8") for name in ("controls.js", "finder.js")),
        ]
        source = "(() => {\n" + "\n".join(scripts) + "\n})();"
        browser.call("Page.enable")
        browser.call("Page.addScriptToEvaluateOnNewDocument", source=source)
        self.ask(source)

    def ask(self, expression: str) -> Any:
        """None while the page is between two documents."""
        self._check()
        try:
            return self._browser.evaluate(expression)
        except BrowserError as error:
            if self._browser.gone or "not a valid selector" in str(error):
                raise
            return None

    def open(self, url: str) -> None:
        if problem := self._browser.call("Page.navigate", url=url).get("errorText"):
            raise PtyscopeError(f"{url} cannot be opened: {problem}")

    def terminals(self, selector: str | None) -> list[str]:
        """Those that are in view, the newest first."""
        if self.ask("document.readyState !== 'loading' && !!ptyscopeLab.unknown()"):
            with suppress(BrowserError):
                self._adopt_a_running_terminal()
        return self.ask(f"ptyscopeLab.terminals({json.dumps(selector)})") or []

    def type(self, keys: str) -> None:
        for piece, chord in as_typed(keys):
            if chord:
                self._press(chord)
            else:
                self._browser.call("Input.insertText", text=piece)

    def press(self, key: str) -> None:
        """By the name that a test would use."""
        if len(key) == 1 and not key.isascii():
            self.type(key)
        else:
            self._dispatch(key_event(key))

    def make(self, name: str, move: Move) -> None:
        for action in move:
            try:
                self._act(action)
            except PtyscopeError as error:
                raise PtyscopeError(f'the move "{name}" failed: {error}') from None

    def _act(self, action: Action) -> None:
        if action.click:
            x, y = self._find(action.click, uncovered=True)
            self._browser.call("Input.dispatchMouseEvent", type="mouseMoved", x=x, y=y)
            for kind in ("mousePressed", "mouseReleased"):
                click = {"x": x, "y": y, "button": "left", "clickCount": 1}
                self._browser.call("Input.dispatchMouseEvent", type=kind, **click)
        elif action.wait_for:
            self._find(action.wait_for, uncovered=False)
        elif action.press:
            self._press(action.press)
        elif action.evaluate:
            self._await_the_document()
            self._browser.run(action.evaluate)
        else:
            self.ask("globalThis.ptyscopeIsOld = true")
            self._browser.call("Page.reload")
            self._await_the_document()

    def _await_the_document(self) -> None:
        wait_until(
            lambda: self.ask("!globalThis.ptyscopeIsOld && document.readyState === 'complete'"),
            lambda: f"the page did not load within {self._timeout:g} s",
            self._timeout,
        )

    def _find(self, selector: str, uncovered: bool) -> tuple[float, float]:
        state = "is not in the page"

        def look() -> tuple[float, float] | None:
            nonlocal state
            found = self.ask(f"{_MIDDLE_OF}({json.dumps(selector)})")
            state = "is covered by something else" if found else state
            return (found[0], found[1]) if found and (found[2] or not uncovered) else None

        return wait_until(
            look, lambda: f"after {self._timeout:g} s, {selector} {state}", self._timeout
        )

    def _press(self, chord: str) -> None:
        self._dispatch(read_chord(chord))

    def _dispatch(self, event: dict[str, Any]) -> None:
        self._browser.call("Input.dispatchKeyEvent", type="keyDown", **event)
        self._browser.call("Input.dispatchKeyEvent", type="keyUp", **event)

    def _adopt_a_running_terminal(self) -> None:
        """Its handler of key releases has it as `this`. A breakpoint that never stops can pass that on."""
        call = self._browser.call
        found = call("Runtime.evaluate", expression="ptyscopeLab.unknown()", objectGroup="ptyscope")
        textarea = found["result"].get("objectId")
        call("Debugger.enable")
        try:
            for listener in call("DOMDebugger.getEventListeners", objectId=textarea)["listeners"]:
                if listener["type"] == "keyup":
                    call(
                        "Debugger.setBreakpointOnFunctionCall",
                        objectId=listener["handler"]["objectId"],
                        condition="(ptyscopeLab.adoptCore(this), false)",
                    )
            call("Runtime.callFunctionOn", objectId=textarea, functionDeclaration=_RELEASE_SHIFT)
        finally:
            call("Debugger.disable")
            call("Runtime.releaseObjectGroup", objectGroup="ptyscope")
