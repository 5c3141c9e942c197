"""The window around a page. Where DevTools cannot move it, as in Electron, its size is emulated."""

import time
from collections.abc import Callable
from typing import Any

from ...store import events
from .devtools import DevTools
from .host import WindowState

_FOLLOWS_WITHIN = 3.0
_BOUNDS = ("left", "top", "width", "height", "windowState")


class NativeWindow:
    def __init__(self, page: DevTools) -> None:
        self._page, self.is_real = page, page.window_id is not None
        self._log: Callable[[events.Window], object] | None = None
        self._bounds: events.Window | None = None
        self._as_found = self.look()

    def log_to(self, log: Callable[[events.Window], object]) -> None:
        self._log, self._bounds = log, None
        self.look()

    def look(self) -> events.Window:
        """Its bounds, which are logged if they have changed."""
        if not self.is_real:
            return events.Window(0, 0, *self._page.evaluate("[innerWidth, innerHeight]"))
        seen = self._page.call("Browser.getWindowBounds", windowId=self._page.window_id)["bounds"]
        bounds = events.Window(*(seen[key] for key in _BOUNDS))
        if self._log and bounds != self._bounds:
            self._log(bounds)
        self._bounds = bounds
        return bounds

    def grow(self, wider: float, taller: float) -> None:
        bounds = self.look()
        size = {
            "width": max(bounds.width + round(wider), 100),
            "height": max(bounds.height + round(taller), 100),
        }
        if self.is_real:
            self._move(size)
        else:
            emulate = "Emulation.setDeviceMetricsOverride"
            self._page.call(emulate, **size, deviceScaleFactor=0, mobile=False)

    def set_state(self, state: WindowState) -> None:
        if self.is_real:
            if self.look().state not in (state, "normal") and state != "normal":
                self._move({"windowState": "normal"})
            self._move({"windowState": state})

    def put_back(self) -> None:
        """As it was found. An emulated size ends with the connection."""
        self._log, found = None, self._as_found
        if self.is_real:
            self.set_state("normal")
            self._move({"width": found.width, "height": found.height})
            self._move({"windowState": found.state})

    def _move(self, wanted: dict[str, Any]) -> None:
        """Set the bounds, and wait until the window and then the page have followed."""
        page, before = self._page, self.look()
        present = {"width": before.width, "height": before.height, "windowState": before.state}
        if wanted.items() <= present.items():
            return
        viewport = page.evaluate("[innerWidth, innerHeight]")
        page.call("Browser.setWindowBounds", windowId=page.window_id, bounds=wanted)
        deadline = time.monotonic() + _FOLLOWS_WITHIN
        while time.monotonic() < deadline:
            bounds = self.look()
            *size, hidden = page.evaluate("[innerWidth, innerHeight, document.hidden]")
            resized = (bounds.width, bounds.height) != (before.width, before.height)
            has_followed = bounds != before and (size != viewport or not resized)
            if has_followed and hidden == (bounds.state == "minimized"):
                return
            time.sleep(0.01)
