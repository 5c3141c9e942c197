"""The user's own terminal, while a recording or a replay has borrowed it."""

import fcntl
import os
import re
import select
import struct
import termios
import tty
from contextlib import suppress
from typing import Any

from ...store.events import LARGEST_SIDE, Resize

STDIN, STDOUT, STDERR = 0, 1, 2
_mode_changes = re.compile(rb"\x1b\[(?:\?([0-9;]{1,60})([hl])|([<>])[0-9]{0,4}u)").findall
_ON_BY_DEFAULT = {b"7", b"25"}
_LEFT_ON = {
    b"1", b"47", b"1047", b"1049", b"1000", b"1002", b"1003", b"1004", b"1006", b"1016",
    b"2004", b"2026", b"2031", b"2048",
}  # fmt: skip


class Console:
    def __init__(self) -> None:
        self.attributes: list[Any] | None = None  # as they were; None without a terminal
        with suppress(termios.error):
            self.attributes = termios.tcgetattr(STDIN)
        self.answers_queries = self.attributes is not None and os.isatty(STDOUT)
        self._shows = os.isatty(STDOUT)
        self._changed_modes: set[bytes] = set()
        self._keyboards = 0

    def size(self) -> Resize | None:
        for descriptor in (STDIN, STDOUT, STDERR):
            with suppress(OSError):
                packed = fcntl.ioctl(descriptor, termios.TIOCGWINSZ, b"\0" * 8)
                rows, columns, width, height = struct.unpack("4H", packed)
                if rows and columns:
                    return Resize(
                        min(columns, LARGEST_SIDE), min(rows, LARGEST_SIDE), width, height
                    )
        return None

    @property
    def in_background(self) -> bool:
        """Then the terminal is the shell's, and reading or setting it would stop us."""
        try:
            return os.tcgetpgrp(STDIN) != os.getpgrp()
        except OSError:
            return False

    def make_raw(self) -> None:
        if self.attributes:
            with suppress(termios.error):
                tty.setraw(STDIN, termios.TCSANOW)  # keeps what was typed ahead

    def restore(self) -> None:
        if self.attributes and not self.in_background:
            with suppress(termios.error):
                termios.tcsetattr(STDIN, termios.TCSANOW, self.attributes)

    def write(self, data: bytes) -> None:
        rest = data
        while rest:
            try:
                rest = rest[os.write(STDOUT, rest) :]
            except BlockingIOError:
                select.select([], [STDOUT], [])
        if self._shows and b"\x1b" in data:
            self._note_modes(data)

    def undo_modes(self) -> None:
        """Put back what a killed program could not: its screen, cursor, mouse and keyboard."""
        undo = b"\x1b[<u" * min(self._keyboards, 16)
        for mode in sorted(self._changed_modes):
            undo += b"\x1b[?" + mode + (b"h" if mode in _ON_BY_DEFAULT else b"l")
        with suppress(OSError):
            if undo and select.select([], [STDOUT], [], 0.5)[1]:
                os.write(STDOUT, undo + b"\x1b[0m")

    def _note_modes(self, data: bytes) -> None:
        for modes, switch, keyboard in _mode_changes(data):
            if keyboard:
                self._keyboards = max(self._keyboards + (1 if keyboard == b">" else -1), 0)
            for mode in modes.split(b";"):
                if mode in (_LEFT_ON if switch == b"h" else _ON_BY_DEFAULT):
                    self._changed_modes.add(mode)
                else:
                    self._changed_modes.discard(mode)
