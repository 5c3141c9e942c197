"""An app's page: what the lab puts in it, and what it does there as a user would."""

import json
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from ....base.errors import PtyscopeError
from ..app_profile import Action, Move
from ..page_host import PAGE
from ..page_keys import read_chord
from ..remote import BrowserError, Point, Remote

Found = TypeVar("Found")
_SCRIPTS = ("probe.js", "controls.js", "frames.js", "running.js", "finder.js")
_STEPS_OF_A_DRAG = 5


def wait_until(
    look: Callable[[], Found | None], failure: Callable[[], str], seconds: float
) -> Found:
    deadline = time.monotonic() + seconds
    while not (found := look()):
        if time.monotonic() > deadline:
            raise PtyscopeError(failure())
        time.sleep(0.1)
    return found


def controls_of(terminal: str) -> str:
    return f"ptyscopeLab.of({json.dumps(terminal)})"


class AppPage:
    def __init__(self, browser: Remote, timeout: float, check: Callable[[], None]) -> None:
        """`check` raises an error once there is no point in waiting."""
        self._browser, self._timeout, self._check = browser, timeout, check
        source = "\n".join((PAGE / name).read_text(encoding="utf-8") for name in _SCRIPTS)
        browser.install(f"(() => {{\n{source.replace('export function', 'function')}\n}})();")

    def ask(self, expression: str) -> Any:
        """None while the page is between two documents."""
        self._check()
        try:
            self._browser.look_for_new_frames()
            return self._browser.evaluate(expression)
        except BrowserError as error:
            if self._browser.gone or "not a valid selector" in str(error):
                raise
            return None

    def terminals(self, selector: str | None) -> list[str]:
        """Those that are in view, the newest first."""
        if self.ask("document.readyState !== 'loading' && !!ptyscopeLab.unknown()"):
            with suppress(BrowserError):
                self._browser.adopt_a_running_terminal()
        return self.ask(f"ptyscopeLab.terminals({json.dumps(selector)})") or []

    def focus(self, terminal: str) -> None:
        controls, evaluate = controls_of(terminal), self._browser.evaluate
        if evaluate(f"{controls}.focus()") is False:
            evaluate(f"{controls}.observe()")  # which finds where its frame stands
            screen = evaluate(f"{controls}.look()")["screen"]
            self._browser.click(
                [(screen["x"] + screen["width"] / 2, screen["y"] + screen["height"] / 2)]
            )

    def type(self, terminal: str, text: str) -> None:
        with suppress(BrowserError):  # the page may be loading anew, and is then tried again
            self.focus(terminal)
            self._browser.evaluate(f"{controls_of(terminal)}.insert({json.dumps(text)})")

    def press(self, chord: str) -> None:
        self._browser.press(read_chord(chord))

    def make(self, name: str, move: Move) -> None:
        for action in move:
            try:
                self._act(action)
            except PtyscopeError as error:
                raise PtyscopeError(f'the move "{name}" failed: {error}') from None

    def _act(self, action: Action) -> None:
        if action.click:
            self._browser.click([self._find(action.click, uncovered=True)])
        elif action.drag and action.by:
            (x, y), (across, down) = self._find(action.drag, uncovered=True), action.by
            parts = (n / _STEPS_OF_A_DRAG for n in range(_STEPS_OF_A_DRAG + 1))
            self._browser.click([(x + across * part, y + down * part) for part in parts])
        elif action.wait_for:
            self._find(action.wait_for, uncovered=False)
        elif action.press:
            self.press(action.press)
        elif action.evaluate:
            self._await_the_document()
            self._browser.run(action.evaluate)
        else:
            self.ask("globalThis.ptyscopeIsOld = true")
            self._browser.reload()
            self._await_the_document()

    def _await_the_document(self) -> None:
        wait_until(
            lambda: self.ask("!globalThis.ptyscopeIsOld && document.readyState === 'complete'"),
            lambda: f"the page did not load within {self._timeout:g} s",
            self._timeout,
        )

    def _find(self, selector: str, uncovered: bool) -> Point:
        state = "is not in the page"

        def look() -> Point | None:
            nonlocal state
            found = self.ask(f"ptyscopeLab.middleOf({json.dumps(selector)})")
            state = "is covered by something else" if found else state
            return (found[0], found[1]) if found and (found[2] or not uncovered) else None

        return wait_until(
            look, lambda: f"after {self._timeout:g} s, {selector} {state}", self._timeout
        )
