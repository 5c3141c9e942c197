"""The user's own console on Windows, while a recording has borrowed it."""

import codecs
import ctypes
import msvcrt
import os
import sys
from collections.abc import Iterator
from contextlib import suppress

from ...store.events import LARGEST_SIDE, Resize
from . import win32

assert sys.platform == "win32"

STDIN, STDOUT = 0, 1
_KEYS_AS_SEQUENCES = 0x200  # alone, so that nothing is echoed and Ctrl-C is a key
_OBEYS_SEQUENCES = 0x1 | 0x2 | 0x4 | 0x8  # and a line feed does not return the carriage
_AT_A_TIME = 8192


class Console:
    def __init__(self) -> None:
        modes = {descriptor: _mode_of(descriptor) for descriptor in (STDIN, STDOUT)}
        self._modes = {descriptor: mode for descriptor, mode in modes.items() if mode is not None}
        self.has_keys, self.answers_queries = STDIN in self._modes, len(self._modes) == 2
        self._decode = codecs.getincrementaldecoder("utf-8")("replace").decode
        for descriptor in (STDIN, STDOUT):
            with suppress(OSError):
                msvcrt.setmode(descriptor, os.O_BINARY)

    def size(self) -> Resize | None:
        for descriptor in (STDOUT, 2):
            with suppress(OSError):
                return Resize(
                    *(min(side, LARGEST_SIDE) for side in os.get_terminal_size(descriptor))
                )
        return None

    def make_raw(self) -> None:
        self._set({STDIN: _KEYS_AS_SEQUENCES, STDOUT: _OBEYS_SEQUENCES})

    def restore(self) -> None:
        """ConPTY asks for keys in its own spelling and for focus reports, and may not take that back."""
        if STDOUT in self._modes:
            with suppress(OSError):
                self.write(b"\x1b[?9001l\x1b[?1004l\x1b[?25h\x1b[m")
        self._set(self._modes)

    def reads(self) -> Iterator[bytes]:
        """It blocks, and ends with the input. A console is read as UTF-16, whatever its code page."""
        decode = codecs.getincrementaldecoder("utf-16-le")("replace").decode
        units, count = ctypes.create_string_buffer(2 * _AT_A_TIME), ctypes.c_ulong()
        with suppress(OSError):
            while self.has_keys:
                handle = msvcrt.get_osfhandle(STDIN)
                win32.read_console(handle, units, _AT_A_TIME, ctypes.byref(count), None)
                yield decode(units.raw[: 2 * count.value]).encode()
            yield from iter(lambda: os.read(STDIN, 1 << 16), b"")

    def write(self, data: bytes) -> None:
        if STDOUT not in self._modes:
            while data:
                data = data[os.write(STDOUT, data) :]
            return
        text, handle = self._decode(data), msvcrt.get_osfhandle(STDOUT)
        for start in range(0, len(text), _AT_A_TIME):
            units = text[start : start + _AT_A_TIME].encode("utf-16-le")
            win32.write_console(
                handle, units, len(units) // 2, ctypes.byref(ctypes.c_ulong()), None
            )

    def _set(self, modes: dict[int, int]) -> None:
        for descriptor in self._modes:
            with suppress(OSError):
                win32.set_console_mode(msvcrt.get_osfhandle(descriptor), modes[descriptor])


def _mode_of(descriptor: int) -> int | None:
    """None if it is no console."""
    mode = ctypes.c_ulong()
    try:
        win32.get_console_mode(msvcrt.get_osfhandle(descriptor), ctypes.byref(mode))
    except OSError:
        return None
    return mode.value
