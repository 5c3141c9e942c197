"""Answers a program's queries from the projection, where there is no terminal to do it.

Projecting is far slower than recording, and most programs never ask. So output waits in an unnamed
file, and is projected when the program is quiet or has asked something.
"""

import weakref
from collections import deque
from typing import IO, TYPE_CHECKING

from ...base.terminal_queries import QUERY
from ...store.events import Resize, TerminalOptions

if TYPE_CHECKING:
    from ...projection.terminal import Terminal

_HELD_IN_MEMORY = 1 << 20
_SLICE = 1 << 16


class QueryReplier:
    def __init__(self, size: Resize, options: TerminalOptions) -> None:
        self._size, self._options = size, options
        self._terminal: Terminal | None = None
        self._held: list[bytes] = []
        self._held_size = 0
        self._spool: IO[bytes] | None = None
        self._spooled = self._projected = 0
        self._tail = b""
        self._fed = self._applied = 0  # bytes of output in all
        self._resizes: deque[tuple[int, Resize]] = deque()  # each with the bytes that precede it

    @property
    def behind(self) -> bool:
        return self._projected < self._spooled

    def feed(self, data: bytes) -> bytes:
        """Returns the replies that are due."""
        self._held.append(data)
        self._held_size += len(data)
        self._fed += len(data)
        recent, seen = self._tail + data, len(self._tail)  # a query may be split between two reads
        self._tail = recent[-32:]
        if b"\x1b" in recent and any(match.end() > seen for match in QUERY.finditer(recent)):
            return self._catch_up()
        return self._spill() if self._held_size > _HELD_IN_MEMORY else b""

    def resize(self, size: Resize) -> None:
        self._resizes.append((self._fed, size))

    def work_a_little(self) -> bytes:
        if self._spool is None:
            return b""
        self._spool.seek(self._projected)
        data = self._spool.read(min(_SLICE, self._spooled - self._projected))
        self._projected += len(data)
        if not self.behind:
            self._spooled = self._projected = 0
        return self._project(data)

    def _catch_up(self) -> bytes:
        replies = b""
        while self.behind:
            replies += self.work_a_little()
        held, self._held, self._held_size = b"".join(self._held), [], 0
        return replies + self._project(held)

    def _project(self, data: bytes) -> bytes:
        from ...projection.effects import apply

        terminal, replies = self._projection(), b""
        start, self._applied = self._applied, self._applied + len(data)
        done = 0
        while self._resizes and self._resizes[0][0] <= self._applied:
            fed, size = self._resizes.popleft()
            replies += terminal.feed(data[done : fed - start])
            apply(terminal, size)
            done = fed - start
        return replies + terminal.feed(data[done:])

    def _spill(self) -> bytes:
        import tempfile

        try:
            if self._spool is None:
                self._spool = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
                weakref.finalize(self, self._spool.close)
            self._spool.seek(self._spooled)
            if self._spool.write(b"".join(self._held)) != self._held_size:
                return self._catch_up()
        except OSError:  # a full disk only makes it slower
            return self._catch_up()
        self._spooled += self._held_size
        self._held, self._held_size = [], 0
        return b""

    def _projection(self) -> "Terminal":
        from ...projection.replay import new_terminal

        if self._terminal is None:
            self._terminal = new_terminal(self._size.columns, self._size.rows, self._options)
        return self._terminal
