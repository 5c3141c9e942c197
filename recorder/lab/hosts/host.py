"""What a scenario does to a terminal, and the host that has no window: the projection alone."""

from contextlib import suppress
from typing import Literal, Protocol

from ...session import Session, WaitError

Size = tuple[int, int]
WindowState = Literal["normal", "minimized", "maximized"]
Scroll = Literal["top", "mid", "bottom"]


class Host(Protocol):
    def resize(self, size: Size) -> None: ...

    def maximize_card(self, on: bool) -> None: ...

    def set_window(self, state: WindowState) -> None: ...

    def scroll(self, where: Scroll) -> None: ...

    def settle(self, quiet: float, timeout: float) -> None:
        """Return once the rows have stayed the same for `quiet` seconds, or at the timeout."""

    def capture(self, state: str) -> None:
        """Log all that can be observed now."""


class NoWindow:
    """Maximizing makes the terminal larger by about what it would in the window."""

    def __init__(self, session: Session, size: Size) -> None:
        self._session, self._size = session, size
        self._card = self._window = False

    def resize(self, size: Size) -> None:
        self._size = size
        self._fit()

    def maximize_card(self, on: bool) -> None:
        self._card = on
        self._fit()

    def set_window(self, state: WindowState) -> None:
        self._window = state == "maximized"
        self._fit()

    def scroll(self, where: Scroll) -> None:
        """There is no viewport."""

    def settle(self, quiet: float, timeout: float) -> None:
        with suppress(WaitError):  # the audit reads that from the log
            self._session.wait_until_settled(quiet, timeout)

    def capture(self, state: str) -> None:
        """The projection is computed from the log, so there is nothing to add."""

    def _fit(self) -> None:
        columns = self._size[0] + 22 * self._card + 40 * self._window
        rows = self._size[1] + 4 * self._card + 12 * self._window
        screen = self._session.screen(history=False)
        if (columns, rows) != (screen.columns, screen.rows):
            self._session.resize(columns, rows)
