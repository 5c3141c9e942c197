"""The DevTools protocol, spoken to one page over any connection."""

import base64
import json
import queue
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import suppress
from itertools import count
from typing import Any, Protocol

from ...store.events import Window
from .host import Size, WindowState
from .page_keys import PageKey
from .remote import PATIENCE, BrowserError, Point, Remote

_MODIFIERS = {"Alt": 1, "Control": 2, "Meta": 4, "Shift": 8}
_BOUNDS = ("left", "top", "width", "height", "windowState")
_RELEASE_SHIFT = "function () { this.dispatchEvent(new KeyboardEvent('keyup', { keyCode: 16 })) }"
# A frame from another site runs in a process of its own, and is reached through a session of its own.
_FRAMES = {
    "autoAttach": True,
    "waitForDebuggerOnStart": True,
    "flatten": True,
    "filter": [{"type": "iframe"}],
}


class Connection(Protocol):
    def send(self, message: bytes) -> None: ...

    def messages(self) -> Iterator[bytes]:
        """Ends when the browser has gone."""
        ...

    def last_words(self) -> str:
        """What the browser said before it went, if anything."""
        ...


class DevTools(Remote):
    def __init__(self, connection: Connection, on_report: Callable[[str], None]) -> None:
        self._connection, self._on_report = connection, on_report
        self._ids = count(1)
        self._waiting: dict[int, Future[Any]] = {}
        self._outbox: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._session: str | None = None
        self.window_id: int | None = None  # Electron has none
        self._script = ""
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
            reply = None if self.gone else answer.result(PATIENCE)
        except TimeoutError:
            raise BrowserError(f"Chromium did not answer {method} within {PATIENCE} s") from None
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
        result = self.call("Runtime.evaluate", expression=script, awaitPromise=True, replMode=True)
        if "promise" in result["result"].get("subtype", ""):
            result = self.call("Runtime.awaitPromise", promiseObjectId=result["result"]["objectId"])
        if failure := result.get("exceptionDetails"):
            raise BrowserError(_page_failure(failure))

    def tell(self, expression: str) -> None:
        """Evaluate without waiting. It keeps its order among all calls, and never blocks."""
        self._post(next(self._ids), "Runtime.evaluate", {"expression": expression})

    def install(self, script: str) -> None:
        self._script = script
        self.call("Page.enable")
        self.call("Page.addScriptToEvaluateOnNewDocument", source=script, runImmediately=True)
        self._post(next(self._ids), "Target.setAutoAttach", _FRAMES, self._session)

    def adopt_a_running_terminal(self) -> None:
        """Its handler of key releases has it as `this`. A breakpoint that never stops can pass that on."""
        call = self.call
        found = call("Runtime.evaluate", expression="ptyscopeLab.unknown()", objectGroup="ptyscope")
        if not (textarea := found["result"].get("objectId")):
            return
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

    def open(self, url: str) -> None:
        if problem := self.call("Page.navigate", url=url).get("errorText"):
            raise BrowserError(f"{url} cannot be opened: {problem}")

    def reload(self) -> None:
        self.call("Page.reload")

    def press(self, key: PageKey) -> None:
        event = {"key": key.key, "code": key.code, "windowsVirtualKeyCode": key.key_code}
        event |= {"modifiers": sum(_MODIFIERS[name] for name in key.held), "text": key.text}
        self.call("Input.dispatchKeyEvent", type="keyDown", **event)
        self.call("Input.dispatchKeyEvent", type="keyUp", **event)

    def click(self, path: Sequence[Point]) -> None:
        def mouse(kind: str, point: Point, **more: object) -> None:
            self.call("Input.dispatchMouseEvent", type=kind, x=point[0], y=point[1], **more)

        mouse("mouseMoved", path[0])
        mouse("mousePressed", path[0], button="left", clickCount=1)
        for point in path[1:]:
            mouse("mouseMoved", point, button="left")
        mouse("mouseReleased", path[-1], button="left", clickCount=1)

    def bounds(self) -> Window | None:
        if self.window_id is None:
            return None
        seen = self.call("Browser.getWindowBounds", windowId=self.window_id)["bounds"]
        return Window(*(seen[key] for key in _BOUNDS))

    def set_size(self, size: Size) -> None:
        bounds = {"width": size[0], "height": size[1]}
        if self.window_id is None:
            self.call(
                "Emulation.setDeviceMetricsOverride", **bounds, deviceScaleFactor=0, mobile=False
            )
        else:
            self.call("Browser.setWindowBounds", windowId=self.window_id, bounds=bounds)

    def set_state(self, state: WindowState) -> None:
        self.call("Browser.setWindowBounds", windowId=self.window_id, bounds={"windowState": state})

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

    def _post(
        self, number: int, method: str, parameters: dict[str, Any], session: str | None = None
    ) -> None:
        message: dict[str, Any] = {"id": number, "method": method, "params": parameters}
        if session or (self._session and not method.startswith(("Browser.", "Target."))):
            message["sessionId"] = session or self._session
        self._outbox.put(json.dumps(message).encode())

    def _enter_a_frame(self, session: str) -> None:
        script = {"source": self._script, "runImmediately": True}
        commands: dict[str, dict[str, Any]] = {
            "Page.enable": {},
            "Page.addScriptToEvaluateOnNewDocument": script,
            "Target.setAutoAttach": _FRAMES,
            "Runtime.runIfWaitingForDebugger": {},
        }
        for method, parameters in commands.items():
            self._post(next(self._ids), method, parameters, session)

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
        elif message.get("method") == "Target.attachedToTarget" and self._script:
            self._enter_a_frame(message["params"]["sessionId"])
        elif message.get("method") == "Runtime.exceptionThrown":
            self.page_error = self.page_error or _page_failure(
                message["params"]["exceptionDetails"]
            )
        has_ended = message.get("method") in ("Inspector.targetCrashed", "Inspector.detached")
        return not (has_ended and message.get("sessionId") == self._session)

    def _last_words(self) -> str:
        if self._session:
            return " (it crashed, or its window was closed)"
        said = self._connection.last_words()
        return f": {said}" if said else ""


def _page_failure(details: dict[str, Any]) -> str:
    said = details.get("exception", {}).get("description", details["text"])
    return f"the page failed: {said.splitlines()[0]}"
