"""Brings a terminal to a size in cells, by changing the size of its window."""

import time
from collections.abc import Callable
from typing import Any, Protocol

from .host import Size
from .native_window import NativeWindow

_TRIES = 3
_LAID_OUT_WITHIN = 1.5
_MOST_PIXELS_FOR_ONE = 4
_SIDES = ("width", "height")


class Page(Protocol):
    window: NativeWindow

    def control(self, call: str) -> Any: ...

    def after_a_move(self) -> None: ...


class Sizer:
    """The terminal's container may take only a part of what the window gains, or nothing."""

    def __init__(self, page: Page, say: Callable[[str], None]) -> None:
        self._page, self._say = page, say
        # The pixels of window for one of container, across and down: None until known, and 0 if it is fixed.
        self._gains: list[float | None] = [None, None]

    def size_for(self, size: Size) -> None:
        for _ in range(_TRIES):
            short, cell = self._short_of(size)
            gains = (1 if gain is None else gain for gain in self._gains)
            wanted = [
                s * g if abs(s) >= c / 2 else 0 for s, c, g in zip(short, cell, gains, strict=True)
            ]
            if not any(wanted):
                return
            moved = self._grow(wanted)
            untried = [a for a in (0, 1) if self._gains[a] is None and abs(moved[a]) > cell[a]]
            gained = self._await_a_gain(size, short, untried)
            for axis in (0, 1):
                if abs(gained[axis]) > cell[axis]:
                    self._gains[axis] = min(
                        max(moved[axis] / gained[axis], 1), _MOST_PIXELS_FOR_ONE
                    )
            if fixed := [axis for axis in untried if abs(gained[axis]) < 1]:
                self._give_up_on(fixed, moved)
            elif not any(map(round, gained)):
                return

    def _short_of(self, size: Size) -> tuple[list[float], list[float]]:
        measured = self._page.control(f"shortOf({size[0]}, {size[1]})")
        return measured[:2], measured[2:]

    def _grow(self, pixels: list[float]) -> list[float]:
        """Returns by how much the window did."""
        window = self._page.window
        before = window.look()
        window.grow(*pixels)
        after = window.look()
        self._page.after_a_move()
        return [after.width - before.width, after.height - before.height]

    def _await_a_gain(self, size: Size, short: list[float], axes: list[int]) -> list[float]:
        deadline = time.monotonic() + _LAID_OUT_WITHIN
        while True:
            gained = [was - now for was, now in zip(short, self._short_of(size)[0], strict=True)]
            if all(abs(gained[axis]) >= 1 for axis in axes) or time.monotonic() > deadline:
                return gained

    def _give_up_on(self, axes: list[int], moved: list[float]) -> None:
        self._grow([-moved[axis] if axis in axes else 0 for axis in (0, 1)])
        for axis in axes:
            self._gains[axis] = 0
            self._say(
                f"the terminal's {_SIDES[axis]} does not follow the window, so it stays as it is"
            )
