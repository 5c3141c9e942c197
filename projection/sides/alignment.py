"""Finds the stretches of the PTY's output that the renderer got, in order.

Where the two part, terminal output offers many places to go on from, since its frames are much alike.
So the one is taken from which they agree for longest.
"""

from itertools import count, pairwise, takewhile
from typing import NamedTuple

from .streams import Streams

SLACK = 1_000_000  # microseconds that a delivery may take
_CLOCKS_DIFFER_BY = 50_000  # at most, within one run
_CONVINCING = 24  # characters that do not agree by chance
_WRITES_TRIED, _MOST_SEARCHES, _LONGEST_SLIDE = 200, 2000, 1000


class Match(NamedTuple):
    sent: int
    got: int
    length: int

    @property
    def sent_end(self) -> int:
        return self.sent + self.length

    @property
    def got_end(self) -> int:
        return self.got + self.length


def align(streams: Streams, clocks_differ_by: int = _CLOCKS_DIFFER_BY) -> list[Match]:
    return _Aligner(streams, clocks_differ_by).run()


class _Aligner:
    def __init__(self, streams: Streams, clocks_differ_by: int) -> None:
        self._skew = clocks_differ_by
        self._streams, self._sent, self._got = streams, streams.sent.text, streams.got.text
        self._matches: list[Match] = []
        self._searches = 0

    def run(self) -> list[Match]:
        sent = 0
        resets = [place for place, _ in self._streams.resets]
        for start, end in pairwise([0, *resets, len(self._got)]):
            got = start
            found = self._match_at(sent, got, end) if got < end else None
            while found:
                if found.length:
                    self._matches.append(found)
                sent, got = found.sent_end, found.got_end
                found = self._go_on(sent, got, end) if got < end else None
                found = found and self._slid_back(found, sent, got, start)
            sent = self._matches[-1].sent_end if self._matches else 0
        return self._matches

    def _match_at(self, sent: int, got: int, end: int) -> Match:
        """The renderer cannot have got what the program had not yet written."""
        writes, length = self._streams.got, _agreeing(self._sent, sent, self._got, got, end - got)
        for index in range(writes.index_at(got), writes.index_at(got + length - 1) + 1):
            written = self._written_by(index) - sent
            if written < min(length, writes.end_of(index) - got):
                return Match(sent, got, max(written, writes.starts[index] - got, 0))
        return Match(sent, got, length)

    def _written_by(self, write: int) -> int:
        return self._streams.sent.length_by(self._streams.got.times[write] + self._skew)

    def _go_on(self, sent: int, got: int, end: int) -> Match | None:
        if nearby := self._after_a_small_change(sent, got, end):
            return nearby
        self._searches += 1
        if self._searches > _MOST_SEARCHES:  # the sides have little to do with each other
            return None
        found = [self._further_in_sent(sent, got, end), self._further_in_got(sent, got, end, SLACK)]
        if found := [match for match in found if match and match.length]:
            return max(found, key=lambda match: match.length)
        writes = self._streams.got
        first = writes.index_at(got) + 1
        if (late := self._further_in_got(sent, got, end, None)) and late.length:
            # After a snapshot, the rest of an old frame is also in the next one, which has come whole.
            whole = self._further_in_sent(sent, writes.starts[writes.index_at(late.got)], end)
            is_better = whole and got <= whole.got < late.got and whole.got_end >= late.got_end
            return whole if is_better else late
        doubling = takewhile(lambda place: place < end, (got + 2**n for n in count()))
        for place in sorted({*doubling, *writes.starts[first : first + _WRITES_TRIED]}):
            match = self._further_in_sent(sent, place, end) if place < end else None
            if match and match.length:
                return match
        return None

    def _after_a_small_change(self, sent: int, got: int, end: int) -> Match | None:
        """These may come so thickly that no long stretch agrees between them."""
        text, other = self._sent, self._got
        if other[got] == "\ufffd" and text[sent : sent + 1] > "\x7f":
            while got < end and other[got] == "\ufffd":
                got += 1
            while text[sent : sent + 1] > "\x7f":
                sent += 1
            while got < end and other[got] > "\x7f":
                got += 1
            return self._match_at(sent, got, end)
        if other[got] == "\r" and text[sent : sent + 1] == "\n":
            return self._match_at(sent, got + 1, end)
        return None

    def _further_in_sent(self, sent: int, got: int, end: int) -> Match | None:
        written = self._written_by(self._streams.got.index_at(got))
        place = _longest(self._got, got, end, self._sent, sent, len(self._sent), written)
        return None if place is None else self._match_at(place, got, end)

    def _further_in_got(self, sent: int, got: int, end: int, within: int | None) -> Match | None:
        """What a host adds comes at once, while a frame may recur minutes later by chance."""
        if sent == len(self._sent):
            return None
        streams = self._streams
        written_at = streams.sent.times[streams.sent.index_at(sent)]
        first = max(got, streams.got.length_by(written_at - self._skew))
        now = max(streams.got.times[streams.got.index_at(got)], written_at)
        last = end if within is None else streams.got.length_by(now + within)
        place = _longest(self._sent, sent, len(self._sent), self._got, first, end, last)
        return None if place is None else self._match_at(sent, place, end)

    def _slid_back(self, match: Match, sent: int, got: int, start: int) -> Match:
        """Hosts drop and add whole chunks. So go back to where one begins, if that fits too."""
        last = self._matches[-1] if self._matches else None
        room = min(got - start, last.length if last and last.got_end == got else 0)
        skipped = min(match.sent - sent, match.got - got)
        most, back = skipped + min(room, _LONGEST_SLIDE), 0
        while back < most and self._sent[match.sent - back - 1] == self._got[match.got - back - 1]:
            back += 1
        if back > skipped:
            reads, writes = self._streams.sent, self._streams.got
            back = skipped + max(
                range(back - skipped + 1),
                key=lambda n: (writes.begins_at(got - n), reads.begins_at(sent - n), -n),
            )
        match = Match(match.sent - back, match.got - back, match.length + back)
        if last and (overlap := max(last.sent_end - match.sent, last.got_end - match.got)) > 0:
            self._matches.pop()
            if last.length > overlap:
                self._matches.append(last._replace(length=last.length - overlap))
        return match


def _longest(
    text: str, start: int, end: int, other: str, first: int, other_end: int, last: int
) -> int | None:
    """The place in `other`, from `first` to `last`, at which most of `text[start:end]` stands."""
    best, length = None, min(_CONVINCING, end - start)
    while length <= end - start:
        place = other.find(text[start : start + length], first, min(last + length, other_end))
        if place < 0 and best is None and (tail := _at_the_end(text, start, end, other, other_end)):
            return other_end - tail if first <= other_end - tail <= last else None
        if place < 0:
            break
        best, first = place, place + 1
        length = _agreeing(text, start, other, place, min(end - start, other_end - place)) + 1
    return best


def _at_the_end(text: str, start: int, end: int, other: str, other_end: int) -> int:
    """How much of a text's start the other ends with, where too little is left to be convincing."""
    lengths = range(min(_CONVINCING, end - start), _CONVINCING // 3, -1)
    return next((n for n in lengths if other.endswith(text[start : start + n], 0, other_end)), 0)


def _agreeing(one: str, start: int, other: str, other_start: int, most: int) -> int:
    """The length of the common start, found by slices, which is far quicker than by characters."""
    most, length, step = min(most, len(one) - start), 0, 64
    while length < most and step:
        step = min(step, most - length)
        a, b = start + length, other_start + length
        if one[a : a + step] == other[b : b + step]:
            length, step = length + step, step * 2
        else:
            step //= 2
    return length
