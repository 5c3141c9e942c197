"""The output of both sides as two long texts, which know their events.

They are texts, not bytes, because a sound host may decode what it passes on. And they leave out what it
may keep for itself: a title, a clipboard, an image, or a query that it answers.
"""

import codecs
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable

from ...base.terminal_queries import QUERY
from ...store import events
from ...store.events import Event
from ..replay import Cause

FULL_RESET = "\x1bc"
_LEFT_OUT = re.compile(rf"\x1b[\]P_^][^\x07\x1b]*(?:\x07|\x1b\\)|{QUERY.pattern.decode()}")


class Text:
    def __init__(self) -> None:
        self.text = ""  # once it is finished
        self.starts: list[int] = []  # of each event's piece
        self.seqs: list[int] = []
        self.times: list[int] = []
        self.length = 0
        self._pieces: list[str] = []
        self._whole, self._whole_starts = "", list[int]()  # with nothing left out
        self._cuts: list[int] = []  # where in `text` something is left out
        self._left_out = [0]  # how much before each cut, and in all
        self._decode = codecs.getincrementaldecoder("utf-8")("replace").decode

    def add(self, event: Event, data: bytes) -> None:
        if piece := self._decode(data):
            self._pieces.append(piece)
            self.starts.append(self.length)
            self.seqs.append(event.seq)
            self.times.append(event.micros)
            self.length += len(piece)

    def finish(self) -> None:
        self._whole, self._whole_starts, self._pieces = "".join(self._pieces), self.starts, []
        spans = [match.span() for match in _LEFT_OUT.finditer(self._whole)]
        for start, end in spans:
            self._cuts.append(start - self._left_out[-1])
            self._left_out.append(self._left_out[-1] + end - start)
        ends = [end for _, end in spans]
        self.starts = []
        for start in self._whole_starts:
            passed = bisect_right(ends, start)
            within = max(start - spans[passed][0], 0) if passed < len(spans) else 0
            self.starts.append(start - self._left_out[passed] - within)
        self.text = _LEFT_OUT.sub("", self._whole)
        self.length = len(self.text)

    def as_written(self, start: int, end: int) -> str:
        """A stretch, with what is left out within it."""
        last = end + self._left_out[bisect_left(self._cuts, end)]
        return self._whole[self._in_the_whole(start) : last]

    def index_at(self, position: int) -> int:
        """Of the event that holds a position."""
        return bisect_right(self.starts, position) - 1

    def begins_at(self, position: int) -> bool:
        return bool(self.starts) and self.starts[self.index_at(position)] == position

    def end_of(self, index: int) -> int:
        return self._start_of(index + 1)

    def cause_at(self, position: int) -> Cause:
        index = self.index_at(position)
        offset = len(self._whole[self._whole_starts[index] : self._in_the_whole(position)].encode())
        return Cause(self.seqs[index], offset, "", self.times[index])

    def length_by(self, micros: int) -> int:
        return self._start_of(bisect_right(self.times, micros))

    def length_through(self, seq: int) -> int:
        return self._start_of(bisect_right(self.seqs, seq))

    def _in_the_whole(self, position: int) -> int:
        return position + self._left_out[bisect_right(self._cuts, position)]

    def _start_of(self, index: int) -> int:
        return self.starts[index] if index < len(self.starts) else self.length


class Streams:
    def __init__(self, two_sided: Iterable[Event]) -> None:
        self.sent, self.got = Text(), Text()
        resets: list[Event] = []
        for event in two_sided:
            match event.payload:
                case events.Output(data):
                    self.sent.add(event, data)
                case events.Reset():  # the lab's, which it sends to an app in line with the output
                    self.sent.add(event, FULL_RESET.encode())
                case events.RendererOutput(data):
                    self.got.add(event, data)
                case events.RendererAttached() | events.RendererReset():
                    resets.append(event)
                case _:
                    pass
        self.sent.finish()
        self.got.finish()
        # Of the renderer, each with its place in `got`.
        self.resets = [(self.got.length_through(event.seq), event) for event in resets]
