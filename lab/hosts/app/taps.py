"""The lab's end of the taps: the PTYs in which an app has run `${program}`."""

import fcntl
import os
import queue
import select
import shlex
import shutil
import socket
import struct
import sys
import termios
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from ....store.events import Resize
from ..browser import folder_for_a_socket


class Tap:
    """What is typed collects in `typed`, until there is someone to take it."""

    def __init__(self, line: socket.socket, descriptor: int) -> None:
        self._line, self._descriptor = line, descriptor
        self._outbox: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self.typed = bytearray()
        self.on_input: Callable[[bytes], None] = self.typed.extend
        self.on_resize: Callable[[Resize], None] = lambda size: None
        self.size, self.gone = self._read_the_size(), False
        self._threads = [
            threading.Thread(target=job, daemon=True) for job in (self._read, self._write)
        ]
        for thread in self._threads:
            thread.start()

    def write(self, data: bytes) -> None:
        """It never blocks, though the app may have stopped reading."""
        self._outbox.put(data)

    def close(self) -> None:
        self._outbox.put(None)
        with suppress(OSError):
            self._line.shutdown(socket.SHUT_RDWR)
        for thread in self._threads:
            thread.join(1)
        self._line.close()
        os.close(self._descriptor)

    def _read_the_size(self) -> Resize:
        packed = fcntl.ioctl(self._descriptor, termios.TIOCGWINSZ, bytes(8))
        rows, columns, width, height = struct.unpack("4H", packed)
        return Resize(columns, rows, width, height)

    def _read(self) -> None:
        with suppress(OSError, ValueError):
            while True:
                ready = select.select([self._line, self._descriptor], [], [])[0]
                if self._line in ready:
                    if not self._line.recv(4096):
                        break
                    if (size := self._read_the_size()) != self.size:
                        self.size = size
                        self.on_resize(size)
                elif data := os.read(self._descriptor, 1 << 16):
                    self.on_input(data)
                else:
                    break
        self.gone = True

    def _write(self) -> None:
        with suppress(OSError):
            while data := self._outbox.get():
                while data:
                    select.select([], [self._descriptor], [])
                    with suppress(BlockingIOError):  # the app may have set it so
                        data = data[os.write(self._descriptor, data) :]


class Taps:
    def __init__(self) -> None:
        self._folder = folder_for_a_socket("tap")
        address, self.program = str(self._folder / "lab"), self._folder / "program"
        self._server = socket.create_server(address, family=socket.AF_UNIX)
        self._all: list[Tap] = []
        command = [sys.executable, "-I", str(Path(__file__).with_name("tap.py")), address]
        self.program.write_text(f"#!/bin/sh\nexec {shlex.join(command)}\n")
        self.program.chmod(0o700)
        threading.Thread(target=self._accept, daemon=True).start()

    def alive(self) -> list[Tap]:
        return [tap for tap in self._all if not tap.gone]

    def close(self) -> None:
        with suppress(OSError):
            self._server.shutdown(socket.SHUT_RDWR)
        self._server.close()
        for tap in self._all:
            tap.close()
        shutil.rmtree(self._folder, ignore_errors=True)

    def _accept(self) -> None:
        with suppress(OSError):
            while True:
                line = self._server.accept()[0]
                with suppress(OSError, IndexError):  # that one has ended at once
                    descriptor = socket.recv_fds(line, 1, 1)[1][0]
                    os.set_inheritable(descriptor, False)
                    self._all.append(Tap(line, descriptor))
