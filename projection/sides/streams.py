"""The output of both sides as two long texts, which know their events.

They are texts, not bytes, because a sound host may decode what it passes on.
"""

import codecs
from bisect import bisect_right
from collections.abc import Iterable

from ...store import events
from ...store.events import Event
from ..replay import Cause

FULL_RESET = "\x1bc"


class Text:
    def __init__(self) -> None:
        self.text = ""  # once it is finished
        self.starts: list[int] = []  # of each event's piece
        self.seqs: list[int] = []
        self.times: list[int] = []
        self.length = 0
        self._pieces: list[str] = []
        self._decode = codecs.getincrementaldecoder("utf-8")("replace").decode

    def add(self, event: Event, data: bytes) -> None:
        if piece := self._decode(data):
            self._pieces.append(piece)
            self.starts.append(self.length)
            self.seqs.append(event.seq)
            self.times.append(event.micros)
            self.length += len(piece)

    def finish(self) -> None:
        self.text, self._pieces = "".join(self._pieces), []

    def index_at(self, position: int) -> int:
        """Of the event that holds a position."""
        return bisect_right(self.starts, position) - 1

    def cause_at(self, position: int) -> Cause:
        index = self.index_at(position)
        offset = len(self.text[self.starts[index] : position].encode())
        return Cause(self.seqs[index], offset, "", self.times[index])

    def length_by(self, micros: int) -> int:
        return self._start_of(bisect_right(self.times, micros))

    def length_through(self, seq: int) -> int:
        return self._start_of(bisect_right(self.seqs, seq))

    def _start_of(self, index: int) -> int:
        return self.starts[index] if index < len(self.starts) else self.length


class Streams:
    def __init__(self, two_sided: Iterable[Event]) -> None:
        self.sent, self.got = Text(), Text()
        self.resets: list[tuple[int, Event]] = []  # of the renderer, by their place in `got`
        for event in two_sided:
            match event.payload:
                case events.Output(data):
                    self.sent.add(event, data)
                case events.Reset():  # the lab's, which it sends to an app in line with the output
                    self.sent.add(event, FULL_RESET.encode())
                case events.RendererOutput(data):
                    self.got.add(event, data)
                case events.RendererAttached() | events.RendererReset():
                    self.resets.append((self.got.length, event))
                case _:
                    pass
        self.sent.finish()
        self.got.finish()
