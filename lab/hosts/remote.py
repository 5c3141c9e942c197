"""What the lab can do to a page and its window, through either protocol: DevTools or WebDriver."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from ...base.errors import PtyscopeError
from ...store.events import Window
from .host import Size, WindowState
from .page_keys import PageKey

PATIENCE = 60  # seconds, for any one command
Point = tuple[float, float]


class BrowserError(PtyscopeError):
    pass


class Remote(ABC):
    """What the page passes to its function `ptyscopeReport` comes to a callback, on a thread of ours."""

    gone = False

    @abstractmethod
    def evaluate(self, expression: str) -> Any:
        """A promise is waited for. All that the page has reported by then has been passed on."""

    @abstractmethod
    def run(self, script: str) -> None:
        """For its effect. It may use `await`, and its value may be anything."""

    @abstractmethod
    def install(self, script: str) -> None:
        """Have it run in every frame, of this document and of later ones."""

    def look_for_new_frames(self) -> None:  # noqa: B027
        """Where a script cannot be set to run by itself, put it into the documents that lack it."""

    def adopt_a_running_terminal(self) -> None:  # noqa: B027
        """If the protocol has a way to one that the page's own scripts have not."""

    @abstractmethod
    def open(self, url: str) -> None: ...

    @abstractmethod
    def reload(self) -> None: ...

    @abstractmethod
    def press(self, key: PageKey) -> None: ...

    @abstractmethod
    def click(self, path: Sequence[Point]) -> None:
        """Press the mouse's button at the first point, and let go at the last."""

    @abstractmethod
    def screenshot(self) -> bytes | None:
        """None if the window cannot be photographed as it is."""

    @abstractmethod
    def bounds(self) -> Window | None:
        """None if the protocol cannot reach the window."""

    @abstractmethod
    def set_size(self, size: Size) -> None:
        """In pixels. If there are no bounds, the page is made to see that size."""

    @abstractmethod
    def set_state(self, state: WindowState) -> None: ...

    @abstractmethod
    def close(self) -> None: ...
