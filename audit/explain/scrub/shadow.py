"""A second terminal, in which each private character is printed as a tag that gives its number.

So whatever moves cells in the real terminal moves their tags too, and a line can be asked which
characters of the output it is made of.
"""

import re
from collections import deque
from collections.abc import Callable
from functools import cache

from ....projection.effects import apply
from ....projection.ledger.ledger import Ledger
from ....projection.ledger.records import Copy
from ....projection.replay import Follower, Replay, new_terminal
from ....projection.sequences import Piece, SequenceReader
from ....projection.terminal import Terminal
from ....store.events import Event, OptionsChanged, Output, Reset, Resize, TerminalOptions
from .characters import PRIVATE, Classes
from .passages import NO_NUMBER, Line

# Code points that are one and two cells wide in every version of Unicode. They are used in turn.
_NARROW, _WIDE = range(0x60000, 0xE0000), range(0x20000, 0x2A000)
_TURN = len(_NARROW)


@cache
def _tags() -> str:
    return "".join(map(chr, _NARROW))


class Shadow(Follower):
    def __init__(
        self,
        replay: Replay,
        ledger: Ledger,
        options: TerminalOptions,
        classes: Classes,
        on_pieces: Callable[[int, list[Piece]], None],
    ) -> None:
        self._replay, self._ledger, self._classes = replay, ledger, classes
        self._terminal: Terminal = new_terminal(
            replay.terminal.columns, replay.terminal.rows, options
        )
        self._reader, self._on_pieces = SequenceReader(), on_pieces
        self._waiting: deque[tuple[int, str, int]] = deque()  # offset, tagged piece, next number
        self.first_unprinted = 0
        self._read: Event | None = None
        self._applied: Event | None = None
        self._wide: dict[int, int] = {}  # the number that each wide tag stands for now
        self._wide_count = 0

    def after(self, event: Event) -> None:
        if isinstance(event.payload, Resize | Reset | OptionsChanged):
            apply(self._terminal, event.payload)
        elif event is self._replay.output:
            self._applied = event
            self.catch_up()

    def catch_up(self) -> None:
        """A paint may end in the middle of an event. The shadow goes just as far."""
        event = self._replay.output
        if event and event is not self._read and isinstance(event.payload, Output):
            self._read = event
            pieces = self._reader.read(event.payload.data)
            self._on_pieces(event.seq, pieces)
            for offset, piece, is_token in pieces:
                tagged = piece if is_token else PRIVATE.sub(self._tag, piece)
                self._waiting.append((offset, tagged, len(self._classes)))
        if not (event and self._waiting):
            return
        due: list[str] = []
        reached = None if event is self._applied else self._replay.cause()[:2]
        while self._waiting and (reached is None or (event.seq, self._waiting[0][0]) < reached):
            _, piece, self.first_unprinted = self._waiting.popleft()
            due.append(piece)
        self._terminal.feed("".join(due).encode())

    def line_of(self, copy: Copy) -> Line:
        """Of a copy that has just been printed."""
        first = copy.row - self._ledger.screen_top
        tagged = self._terminal.text_of_rows(first, first + copy.height)
        newest, wide, start = len(self._classes) - 1, self._wide, _NARROW.start
        numbers = [
            wide.get(code, NO_NUMBER) if code < start else newest - (newest - code + start) % _TURN
            for code in map(ord, tagged)
        ]
        return Line(self._classes.characters(numbers, tagged), numbers)

    def _tag(self, match: re.Match[str]) -> str:
        text, first = match[0], len(self._classes)
        self._classes.add(text)
        width = 1 if text.isascii() else self._terminal.text_width(text)
        if width == 1:
            at = first % _TURN
            return _tags()[at : at + len(text)] + _tags()[: max(at + len(text) - _TURN, 0)]
        if width == 0:
            return "\u0301"
        tag = _WIDE[self._wide_count % len(_WIDE)]
        self._wide[tag], self._wide_count = first, self._wide_count + 1
        return chr(tag)
