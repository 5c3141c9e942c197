"""Chromium, driven over its DevTools pipe: no port, and no library that would keep a page visible."""

import json
import os
import queue
import shutil
import signal
import subprocess
import tempfile
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

from ....store.base.errors import PtyscopeError
from ...pty.processes import kill_session

_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
_ON_MACOS = (
    "Chromium.app/Contents/MacOS/Chromium",
    "Google Chrome.app/Contents/MacOS/Google Chrome",
)
_FLAGS = (
    "--remote-debugging-pipe",
    "--no-first-run",
    "--no-default-browser-check",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--disable-breakpad",
    "--password-store=basic",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--enable-features=CDPScreenshotNewSurface",  # or a minimized window gives no screenshot
)
_PATIENCE = 60
_LONGEST_TEMPORARY_PATH = 22


class BrowserError(PtyscopeError):
    pass


def find_chromium() -> str | None:
    if chosen := os.environ.get("PTYSCOPE_CHROMIUM"):
        return shutil.which(chosen)
    candidates = (*_NAMES, *(f"/Applications/{path}" for path in _ON_MACOS))
    return next(filter(None, map(shutil.which, candidates)), None)


def _new_profile_folder() -> Path:
    """Chromium's own temporary files go in it too, and one is a socket, whose path must be short."""
    short_enough = len(tempfile.gettempdir()) <= _LONGEST_TEMPORARY_PATH
    return Path(tempfile.mkdtemp(prefix="ptyscope-browser-", dir=None if short_enough else "/tmp"))


class Browser:
    """One window with one page. `on_report` gets what the page passes to its `report` function."""

    def __init__(self, headed: bool, on_report: Callable[[str], None]) -> None:
        chromium = find_chromium()
        if chromium is None:
            raise BrowserError(
                "the window needs Chromium or Chrome; install one, name it in PTYSCOPE_CHROMIUM, "
                "or use --no-window"
            )
        self._on_report = on_report
        self._profile = _new_profile_folder()
        flags = [
            *_FLAGS,
            f"--user-data-dir={self._profile}",
            *["--no-sandbox"] * (os.geteuid() == 0),
        ]
        flags += (
            ["--app=data:,"]
            if headed
            else ["--headless", "--screen-info={1920x1200}", "about:blank"]
        )
        with (self._profile / "stderr").open("wb") as complaints:
            self.process = subprocess.Popen(  # it reads descriptor 3 and writes 4
                ["/bin/sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >&2', "sh", chromium, *flags],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=complaints,
                start_new_session=True,
                env={**os.environ, "TMPDIR": str(self._profile)},
            )
        self._ids = count(1)
        self._waiting: dict[int, Future[Any]] = {}
        self._outbox: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._session: str | None = None
        self.gone = False
        self.page_error: str | None = None  # the first exception that the page did not catch
        self._threads = [
            threading.Thread(target=job, daemon=True) for job in (self._read, self._write)
        ]
        for thread in self._threads:
            thread.start()
        try:
            self._attach()
        except BaseException:
            self.close()
            raise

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

    def tell(self, expression: str) -> None:
        """Evaluate without waiting. It keeps its order among all calls, and never blocks."""
        self._post(next(self._ids), "Runtime.evaluate", {"expression": expression})

    def show(self, html: str) -> None:
        frame = self.call("Page.getFrameTree")["frameTree"]["frame"]["id"]
        self.call("Page.setDocumentContent", frameId=frame, html=html)

    def close(self) -> None:
        self._outbox.put(None)
        if self.process.returncode is None:
            kill_session(self.process.pid)
            self.process.send_signal(signal.SIGKILL)
        self.process.wait()
        for thread in self._threads:
            thread.join(5)
        shutil.rmtree(self._profile, ignore_errors=True)

    def _attach(self) -> None:
        pages: list[Any] = []
        for _ in range(300):
            targets = self.call("Target.getTargets")["targetInfos"]
            if pages := [target for target in targets if target["type"] == "page"]:
                break
            threading.Event().wait(0.1)
        if not pages:
            raise BrowserError("Chromium opened no window")
        target = pages[0]["targetId"]
        self.window_id = self.call("Browser.getWindowForTarget", targetId=target)["windowId"]
        self._session = self.call("Target.attachToTarget", targetId=target, flatten=True)[
            "sessionId"
        ]
        self.call("Inspector.enable")
        self.call("Runtime.enable")
        self.call("Runtime.addBinding", name="report")

    def _post(self, number: int, method: str, parameters: dict[str, Any]) -> None:
        message: dict[str, Any] = {"id": number, "method": method, "params": parameters}
        if self._session and not method.startswith(("Browser.", "Target.")):
            message["sessionId"] = self._session
        self._outbox.put(json.dumps(message).encode() + b"\0")

    def _write(self) -> None:
        assert self.process.stdin
        with suppress(OSError), self.process.stdin as pipe:
            while message := self._outbox.get():
                pipe.write(message)
                pipe.flush()

    def _read(self) -> None:
        assert self.process.stdout
        unread = bytearray()
        try:
            with self.process.stdout as pipe:
                while data := os.read(pipe.fileno(), 1 << 20):
                    unread += data
                    if b"\0" in data:
                        *messages, unread = unread.split(b"\0")
                        if not all(self._take(json.loads(message)) for message in messages):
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
        elif message.get("method") == "Runtime.exceptionThrown":
            self.page_error = self.page_error or _page_failure(
                message["params"]["exceptionDetails"]
            )
        return message.get("method") not in ("Inspector.targetCrashed", "Inspector.detached")

    def _last_words(self) -> str:
        if self._session:
            return " (it crashed, or its window was closed)"
        said = (self._profile / "stderr").read_text(errors="replace").strip().splitlines()
        return "".join(f": {line[-200:]}" for line in said[-1:])


def _page_failure(details: dict[str, Any]) -> str:
    said = details.get("exception", {}).get("description", details["text"])
    return f"the page failed: {said.splitlines()[0]}"
