"""Launches Chromium with a DevTools pipe: no port, and no library that would keep a page visible."""

import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from ...recorder.pty.processes import kill_session
from ..user_namespaces import chromium_keeps_its_sandbox, how_to_allow_them
from .devtools import DevTools
from .remote import BrowserError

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
    "--use-mock-keychain",  # or on macOS a dialog may wait for the user
    "--enable-unsafe-swiftshader",  # WebGL with no GPU
    "--enable-features=CDPScreenshotNewSurface",  # or a minimized window gives no screenshot
)
_NO_NETWORK = "--host-resolver-rules=MAP * ~NOTFOUND"
_LOG_PREFIX = re.compile(r"^\[[^ ]*\] ")
_GRAVE = re.compile(":FATAL:|No usable sandbox|new namespace|shared libraries|Missing X server")
_ANOTHER = "Install Chromium or Chrome again, name another in PTYSCOPE_CHROMIUM, or use --no-window"
_LONGEST_TEMPORARY_PATH = 22


def find_chromium() -> str | None:
    if chosen := os.environ.get("PTYSCOPE_CHROMIUM"):
        return shutil.which(chosen)
    folders = ("/Applications", f"{os.environ.get('HOME', '')}/Applications")
    candidates = (*_NAMES, *(f"{folder}/{path}" for folder in folders for path in _ON_MACOS))
    return next(filter(None, map(shutil.which, candidates)), None)


def folder_for_a_socket(purpose: str) -> Path:
    """A new temporary folder. A socket's path must be short."""
    short_enough = len(tempfile.gettempdir()) <= _LONGEST_TEMPORARY_PATH
    return Path(
        tempfile.mkdtemp(prefix=f"ptyscope-{purpose}-", dir=None if short_enough else "/tmp")
    )


class Browser(DevTools):
    """A Chromium of our own, with one window and one page."""

    def __init__(
        self, headed: bool, on_report: Callable[[str], None], network: bool = False
    ) -> None:
        self._chromium = _Chromium(headed, network)
        super().__init__(self._chromium, on_report)
        try:
            self.attach_to_the_first_page()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._chromium.kill()
        super().close()
        self._chromium.clean_up()


class _Chromium:
    """The process, and its pipe, on which each message ends with a NUL."""

    def __init__(self, headed: bool, network: bool) -> None:
        chromium = find_chromium()
        if chromium is None:
            raise BrowserError(
                "the window needs Chromium or Chrome; install one, name it in PTYSCOPE_CHROMIUM, "
                "or use --no-window"
            )
        self._profile = folder_for_a_socket("browser")  # its own temporary files go in there too
        flags = [*_FLAGS, f"--user-data-dir={self._profile}"]
        if not network:
            flags.append(_NO_NETWORK)
        if not chromium_keeps_its_sandbox():
            flags.append("--no-sandbox")
        if headed:
            flags.append("--app=data:,")
        else:
            flags += ["--headless", "--screen-info={1920x1200}", "about:blank"]
        with (self._profile / "stderr").open("wb") as complaints:
            self._process = subprocess.Popen(  # it reads descriptor 3 and writes 4
                ["/bin/sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >&2', "sh", chromium, *flags],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=complaints,
                start_new_session=True,
                env={**os.environ, "TMPDIR": str(self._profile)},
            )

    def send(self, message: bytes) -> None:
        assert self._process.stdin
        self._process.stdin.write(message + b"\0")
        self._process.stdin.flush()

    def messages(self) -> Iterator[bytes]:
        assert self._process.stdout
        unread = bytearray()
        with self._process.stdout as pipe:
            while data := os.read(pipe.fileno(), 1 << 20):
                unread += data
                if b"\0" in data:
                    *messages, unread = unread.split(b"\0")
                    yield from map(bytes, messages)

    def last_words(self) -> str:
        said = (self._profile / "stderr").read_text(errors="replace").strip()
        lines = said.splitlines()
        grave = [line for line in lines if _GRAVE.search(line)]
        cause = _LOG_PREFIX.sub("", grave[0]) if grave else " ".join(lines[-3:])
        if sys.platform == "linux" and re.search("sandbox|namespace", cause):
            # The rest of its words advise a flag that turns the sandbox off.
            first = re.split(r"[.!] ", cause)[0]
            return (
                f"its sandbox could not start ({first}). {how_to_allow_them()}. Or use --no-window"
            )
        return f"{cause[:400].rstrip('.') or 'it said nothing'}. {_ANOTHER}"

    def kill(self) -> None:
        if self._process.returncode is None:
            kill_session(self._process.pid)
            self._process.send_signal(signal.SIGKILL)
        self._process.wait()

    def clean_up(self) -> None:
        assert self._process.stdin
        with suppress(OSError):
            self._process.stdin.close()
        shutil.rmtree(self._profile, ignore_errors=True)
