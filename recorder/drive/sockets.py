"""A driven run's line: a Unix socket in the store's folder of live runs, which only its owner can enter."""

import socket
import socketserver
from collections.abc import Callable
from contextlib import chdir
from pathlib import Path


def exchange(path: Path, request: bytes) -> bytes:
    with socket.socket(socket.AF_UNIX) as line:
        with chdir(path.parent):
            line.connect(path.name)
        line.sendall(request)
        with line.makefile("rb") as answer:
            return answer.readline()


class Server(socketserver.ThreadingUnixStreamServer):
    def __init__(self, path: Path, answer: Callable[[bytes], bytes]) -> None:
        class Handler(socketserver.StreamRequestHandler):
            def handle(self) -> None:
                self.wfile.write(answer(self.rfile.readline()))

        with chdir(path.parent):
            super().__init__(path.name, Handler)
        path.chmod(0o600)
