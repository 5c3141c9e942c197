"""A driven run's line on Windows, where Python has no Unix socket: a named pipe, and a key to it.

The store's folder may be open to others there. So the key is in the user's own temporary folder, and
the file in the store only says that the run is being driven.
"""

import os
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing import AuthenticationError
from multiprocessing.connection import Client, Listener
from pathlib import Path
from typing import Any


def exchange(path: Path, request: bytes) -> bytes:
    with Client(_address(path), authkey=_key_file(path).read_bytes()) as line:
        line.send_bytes(request)
        try:
            return line.recv_bytes()
        except (EOFError, OSError):
            return b""


class Server:
    """With as much of a `socketserver`'s face as the driven run uses."""

    timeout: float | None = None

    def __init__(self, path: Path, answer: Callable[[bytes], bytes]) -> None:
        self._key_file, self._answer, key = _key_file(path), answer, os.urandom(32)
        self._answering: list[threading.Thread] = []
        self._listener = Listener(_address(path), authkey=key)
        self._key_file.write_bytes(key)
        path.touch()
        threading.Thread(target=self._accept, daemon=True).start()

    def handle_request(self) -> None:
        time.sleep(self.timeout or 0)

    def server_close(self) -> None:
        self._key_file.unlink(missing_ok=True)
        for thread in self._answering:
            thread.join()

    def _accept(self) -> None:
        while True:
            with suppress(AuthenticationError, EOFError, OSError):
                thread = threading.Thread(target=self._serve, args=[self._listener.accept()])
                thread.start()
                self._answering = [*(each for each in self._answering if each.is_alive()), thread]

    def _serve(self, line: Any) -> None:
        with line, suppress(EOFError, OSError):
            line.send_bytes(self._answer(line.recv_bytes()))


def _address(path: Path) -> str:
    return rf"\\.\pipe\ptyscope-{path.stem}"


def _key_file(path: Path) -> Path:
    return Path(tempfile.gettempdir(), f"ptyscope-{path.stem}.key")
