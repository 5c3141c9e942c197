"""The window around a page. Where the protocol cannot move it, as in Electron, its size is emulated."""

import time
from collections.abc import Callable

from ...store import events
from .host import Size, WindowState
from .remote import Remote

_FOLLOWS_WITHIN = 3.0
_SMALLEST = 100


class NativeWindow:
    def __init__(self, page: Remote) -> None:
        self._page, self.is_real = page, page.bounds() is not None
        self._log: Callable[[events.Window], object] | None = None
        self._bounds: events.Window | None = None
        self._as_found = self.look()

    def log_to(self, log: Callable[[events.Window], object]) -> None:
        self._log, self._bounds = log, None
        self.look()

    def look(self) -> events.Window:
        """Its bounds, which are logged if they have changed."""
        bounds = self._page.bounds()
        if bounds is None:
            return events.Window(0, 0, *self._page.evaluate("[innerWidth, innerHeight]"))
        if self._log and bounds != self._bounds:
            self._log(bounds)
        self._bounds = bounds
        return bounds

    def grow(self, wider: float, taller: float) -> None:
        bounds = self.look()
        width, height = bounds.width + round(wider), bounds.height + round(taller)
        self._set_size((max(width, _SMALLEST), max(height, _SMALLEST)))

    def set_state(self, state: WindowState) -> None:
        if self.is_real and self.look().state != state:
            if state != "normal":
                self.set_state("normal")
            self._move(lambda: self._page.set_state(state))

    def put_back(self) -> None:
        """As it was found. An emulated size ends with the connection."""
        self._log, found = None, self._as_found
        if self.is_real:
            self.set_state("normal")
            self._set_size((found.width, found.height))
            if found.state in ("minimized", "maximized"):
                self.set_state(found.state)

    def _set_size(self, size: Size) -> None:
        now = self.look()
        if size != (now.width, now.height):
            self._move(lambda: self._page.set_size(size))

    def _move(self, move: Callable[[], None]) -> None:
        """And wait until the window and then the page have followed."""
        page, before = self._page, self.look()
        viewport = page.evaluate("[innerWidth, innerHeight]")
        move()
        deadline = time.monotonic() + _FOLLOWS_WITHIN
        while time.monotonic() < deadline:
            bounds = self.look()
            *size, hidden = page.evaluate("[innerWidth, innerHeight, document.hidden]")
            resized = (bounds.width, bounds.height) != (before.width, before.height)
            has_followed = bounds != before and (size != viewport or not resized)
            if has_followed and hidden == (bounds.state == "minimized"):
                return
            time.sleep(0.01)
