"""The host that has no window: the projection alone."""

from ...recorder.session import why_no_resizing
from .host import HostSetup, PtyHost, Size, WindowState

# Maximizing makes the terminal larger by about what it would in the window.
_CARD_GAINS, _WINDOW_GAINS = (22, 4), (40, 12)


class NoWindow(PtyHost):
    abilities = ("resize", "card", "window-state", "scroll")

    def __init__(self, setup: HostSetup) -> None:
        super().__init__(setup)
        if why_no_resizing():
            self.abilities = ("scroll",)
        self._size = setup.settings.cells("size")
        self._card_maximized = self._window_maximized = False

    def resize(self, size: Size) -> None:
        self._size = size
        self._fit()

    def maximize_card(self, on: bool) -> None:
        self._card_maximized = on
        self._fit()

    def set_window(self, state: WindowState) -> None:
        self._window_maximized = state == "maximized"
        self._fit()

    def _fit(self) -> None:
        columns, rows = self._size
        if self._card_maximized:
            columns, rows = columns + _CARD_GAINS[0], rows + _CARD_GAINS[1]
        if self._window_maximized:
            columns, rows = columns + _WINDOW_GAINS[0], rows + _WINDOW_GAINS[1]
        screen = self.run.screen(history=False)
        if (columns, rows) != (screen.columns, screen.rows):
            self.resize_the_pty((columns, rows))
