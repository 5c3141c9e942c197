"""A browser, or an Electron or WebView2 app, that is reached through its DevTools port."""

import json
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from typing import Any
from urllib.parse import urlsplit

from websockets.exceptions import WebSocketException
from websockets.sync.client import connect

from ..devtools import DevTools
from ..remote import BrowserError


def pages_at(address: str, url: str | None) -> list[dict[str, Any]]:
    """The pages whose address starts with `url`. Nothing is run in any of them."""
    targets = _ask(address, "list")
    pages = [target for target in targets if target["type"] in ("page", "webview")]
    pages = [page for page in pages if not page["url"].startswith("devtools:")]
    exact = [page for page in pages if page["url"] == url]
    return exact or [page for page in pages if page["url"].startswith(url or "")]


def _ask(address: str, what: str) -> Any:
    without_a_proxy = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        with without_a_proxy.open(f"{address.rstrip('/')}/json/{what}", timeout=10) as answer:
            return json.load(answer)
    except (OSError, ValueError) as error:
        raise BrowserError(f"{address} is no DevTools port ({error})") from None


class Attached(DevTools):
    def __init__(self, address: str, page: str, on_report: Callable[[str], None]) -> None:
        path = urlsplit(str(_ask(address, "version")["webSocketDebuggerUrl"])).path
        self._socket = _Socket(f"ws://{urlsplit(address).netloc}{path}")
        super().__init__(self._socket, on_report)
        try:
            self.attach_to(page)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        """The browser goes on."""
        self._socket.close()
        super().close()


class _Socket:
    def __init__(self, address: str) -> None:
        self._stack = ExitStack()
        try:
            connection = connect(address, max_size=None, proxy=None, ping_interval=None)
            self._socket = self._stack.enter_context(connection)
        except (OSError, WebSocketException) as error:
            raise BrowserError(f"DevTools refused the connection: {error}") from None

    def send(self, message: bytes) -> None:
        with suppress(WebSocketException):
            self._socket.send(message.decode())

    def messages(self) -> Iterator[bytes]:
        with suppress(WebSocketException):
            while True:
                yield self._socket.recv(decode=False)

    def last_words(self) -> str:
        return ""

    def close(self) -> None:
        self._stack.close()
