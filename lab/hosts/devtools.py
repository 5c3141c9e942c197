"""The DevTools protocol, spoken to one page over any connection."""

import base64
import json
import queue
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import suppress
from itertools import count
from typing import Any, Protocol

from ...base.errors import PtyscopeError

_PATIENCE = 60


class BrowserError(PtyscopeError):
    pass


class Connection(Protocol):
    def send(self, message: bytes) -> None: ...

    def messages(self) -> Iterator[bytes]:
        """Ends when the browser has gone."""
        ...

    def last_words(self) -> str:
        """What the browser said before it went, if anything."""
        ...


class DevTools:
    """`on_report` gets what the page passes to its `ptyscopeReport` function, on a thread of ours."""

    def __init__(self, connection: Connection, on_report: Callable[[str], None]) -> None:
        self._connection, self._on_report = connection, on_report
        self._ids = count(1)
        self._waiting: dict[int, Future[Any]] = {}
        self._outbox: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._session: str | None = None
        self.window_id: int | None = None  # Electron has none
        self.gone = False
        self.page_error: str | None = None  # the first exception that the page did not catch
        self._threads = [
            threading.Thread(target=job, daemon=True) for job in (self._read, self._write)
        ]
        for thread in self._threads:
            thread.start()

    def call(self, method: str, **parameters: Any) -> Any:
        number = next(self._ids)
        answer = self._waiting[number] = Future[Any]()
        self._post(number, method, parameters)
        try:
            reply = None if self.gone else answer.result(_PATIENCE)
        except TimeoutError:
            raise BrowserError(f"Chromium did not answer {method} within {_PATIENCE} s") from None
        if reply is None:
            raise BrowserError(f"Chromium has gone{self._last_words()}")
        if "error" in reply:
            raise BrowserError(f"Chromium refused {method}: {reply['error']['message']}")
        return reply["result"]

    def evaluate(self, expression: str) -> Any:
        result = self.call(
            "Runtime.evaluate", expression=expression, awaitPromise=True, returnByValue=True
        )
        if failure := result.get("exceptionDetails"):
            raise BrowserError(_page_failure(failure))
        return result["result"].get("value")

    def run(self, script: str) -> None:
        """For its effect. It may use `await`, and its value may be anything."""
        result = self.call("Runtime.evaluate", expression=script, awaitPromise=True, replMode=True)
        if "promise" in result["result"].get("subtype", ""):
            result = self.call("Runtime.awaitPromise", promiseObjectId=result["result"]["objectId"])
        if failure := result.get("exceptionDetails"):
            raise BrowserError(_page_failure(failure))

    def tell(self, expression: str) -> None:
        """Evaluate without waiting. It keeps its order among all calls, and never blocks."""
        self._post(next(self._ids), "Runtime.evaluate", {"expression": expression})

    def screenshot(self) -> bytes:
        shot = self.call("Page.captureScreenshot", format="png", optimizeForSpeed=True)
        return base64.b64decode(shot["data"])

    def show(self, html: str) -> None:
        frame = self.call("Page.getFrameTree")["frameTree"]["frame"]["id"]
        self.call("Page.setDocumentContent", frameId=frame, html=html)

    def close(self) -> None:
        """Call this once the connection has ended."""
        self._outbox.put(None)
        for thread in self._threads:
            thread.join(5)

    def attach_to_the_first_page(self) -> None:
        pages: list[Any] = []
        for _ in range(300):
            targets = self.call("Target.getTargets")["targetInfos"]
            if pages := [target for target in targets if target["type"] == "page"]:
                break
            time.sleep(0.1)
        if not pages:
            raise BrowserError("Chromium opened no window")
        self.attach_to(pages[0]["targetId"])

    def attach_to(self, target: str) -> None:
        with suppress(BrowserError):
            self.window_id = self.call("Browser.getWindowForTarget", targetId=target)["windowId"]
        self._session = self.call("Target.attachToTarget", targetId=target, flatten=True)[
            "sessionId"
        ]
        self.call("Inspector.enable")
        self.call("Runtime.enable")
        self.call("Runtime.addBinding", name="ptyscopeReport")

    def _post(self, number: int, method: str, parameters: dict[str, Any]) -> None:
        message: dict[str, Any] = {"id": number, "method": method, "params": parameters}
        if self._session and not method.startswith(("Browser.", "Target.")):
            message["sessionId"] = self._session
        self._outbox.put(json.dumps(message).encode())

    def _write(self) -> None:
        with suppress(OSError, ValueError):
            while message := self._outbox.get():
                self._connection.send(message)

    def _read(self) -> None:
        try:
            for message in self._connection.messages():
                if not self._take(json.loads(message)):
                    return
        finally:
            self.gone = True
            for answer in list(self._waiting.values()):
                answer.set_result(None)

    def _take(self, message: dict[str, Any]) -> bool:
        """Returns whether the page is still there."""
        if answer := self._waiting.pop(message.get("id", 0), None):
            answer.set_result(message)
        elif message.get("method") == "Runtime.bindingCalled":
            self._on_report(message["params"]["payload"])
        elif message.get("method") == "Page.javascriptDialogOpening":  # as on leaving a page
            self._post(next(self._ids), "Page.handleJavaScriptDialog", {"accept": True})
        elif message.get("method") == "Runtime.exceptionThrown":
            self.page_error = self.page_error or _page_failure(
                message["params"]["exceptionDetails"]
            )
        return message.get("method") not in ("Inspector.targetCrashed", "Inspector.detached")

    def _last_words(self) -> str:
        if self._session:
            return " (it crashed, or its window was closed)"
        said = self._connection.last_words()
        return f": {said}" if said else ""


def _page_failure(details: dict[str, Any]) -> str:
    said = details.get("exception", {}).get("description", details["text"])
    return f"the page failed: {said.splitlines()[0]}"
