"""What became of the PTY's output on its way to the renderer."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import Literal, NamedTuple

from ...projection.identity import key_of
from ...projection.replay import Cause
from ...projection.sequences import plain_text
from ...projection.sides.alignment import SLACK, Match, align
from ...projection.sides.streams import Streams
from ...store import events
from ..rule import Context

Kind = Literal["dropped", "repeated", "reordered", "broken", "changed"]
_CLEARS = re.compile(r"\x1bc|\x1b\[[23]J")  # with which a host may begin a restore
_FURTHEST_SWAP = 8  # in differences


class Misdelivery(NamedTuple):
    kind: Kind
    cause: Cause  # the first byte that was dropped or changed, or else the first that was added
    lacking: str
    added: str
    hidden: bool  # the pane was


class _Difference(NamedTuple):
    """Between two matches."""

    sent: int
    sent_end: int
    got: int
    got_end: int
    is_the_last: bool


class Delivery:
    def __init__(self, context: Context) -> None:
        recording = context.recording
        self.streams = streams = Streams(recording.events())
        self.sent, self.got = streams.sent, streams.got
        self._sights: list[int] = []  # when the pane was surely there to be seen
        self._visibility: list[tuple[int, bool]] = [(-1, True)]
        self._note_the_sights(context)
        self._matches = [match for match in map(self._in_time, align(streams)) if match.length]
        self._got_starts = [match.got for match in self._matches]
        # Each restore: its place in `got`, when it began, and how much of `sent` it may stand for.
        self._restores = [
            (place, event.micros, self._reach_of_a_restore(place))
            for place, event in streams.resets[1:]
        ]
        self.restoring_writes: set[int] = set()  # in which the host itself clears the screen
        self.faults = list(self._judge_all())

    def reach(self, got: int, seq: int, micros: int) -> int:
        """How much of the PTY's output a renderer that has got so much should show at an event."""
        index = bisect_left(self._got_starts, got)
        last = self._matches[index - 1] if index else Match(0, 0, 0)
        reach = min(last.sent + got - last.got, last.sent_end)
        if got >= last.got_end:  # what comes next was never delivered as it was, once it is overdue
            resumes = self._matches[index].sent if index < len(self._matches) else self.sent.length
            written = self.got.times[self.got.index_at(got - 1)] if got > last.got_end else 0
            reach = max(reach, min(resumes, self.sent.length_by(max(micros - SLACK, written))))
        return min(reach, self.sent.length_through(seq))

    @property
    def greeting(self) -> str:
        """What the renderer got before any of the PTY's output."""
        first = self._matches[0] if self._matches else None
        return self.got.text[: first.got] if first and not first.sent else ""

    def _note_the_sights(self, context: Context) -> None:
        kinds = (events.Observation, events.Mark, events.RendererDetached, events.RunEnded)
        for _, micros, payload in context.recording.of_kind(*(kind.kind for kind in kinds)):
            if isinstance(payload, events.Observation):
                self._visibility.append((micros, payload.visible))
            elif self._visibility[-1][1] and len(self._visibility) > 1:
                self._sights.append(micros)
            if isinstance(payload, events.RendererDetached):
                return

    def _in_time(self, match: Match) -> Match:
        """Output that was seen to be missing is not delivered by coming with a later restore."""
        resets = self.streams.resets
        index = bisect_right(resets, match.got, key=lambda reset: reset[0]) - 1
        overdue = self._overdue_by(resets[index][1].micros) if index > 0 else 0
        late = min(max(overdue - match.sent, 0), match.length)
        return Match(match.sent + late, match.got + late, match.length - late)

    def _reach_of_a_restore(self, place: int) -> int:
        if place == self.got.length:
            return self.sent.length
        return self.sent.length_by(self.got.times[self.got.index_at(place)] + SLACK)

    def _differences(self) -> Iterator[_Difference]:
        early = self.sent.length_through(self.streams.resets[0][1].seq)  # before the probe came
        end = Match(self.sent.length, self.got.length, 0)
        for before, after in pairwise([Match(0, 0, 0), *self._matches, end]):
            start = min(max(before.sent_end, early), after.sent)
            if start < after.sent or before.got_end < after.got:
                yield _Difference(start, after.sent, before.got_end, after.got, after is end)

    def _judge_all(self) -> Iterator[Misdelivery]:
        differences = list(map(self._unexcused, self._differences()))
        index = 0
        while index < len(differences):
            first = differences[index]
            if swapped := self._swapped(differences[index : index + _FURTHEST_SWAP]):
                moved = "".join(self.sent.text[each.sent : each.sent_end] for each in swapped)
                cause = self.sent.cause_at(min(first.sent, self.sent.length - 1))
                yield Misdelivery("reordered", cause, moved, moved, self._is_hidden(cause.micros))
            elif fault := self._judge(first):
                yield fault
            index += len(swapped) or 1

    def _unexcused(self, difference: _Difference) -> _Difference:
        """A restore may stand for any output before it. What is left is what was overdue by then."""
        sent, sent_end, got, got_end, is_the_last = difference
        if clear := _CLEARS.search(self.got.text, got, got_end):
            place = clear.start()
            write = self.got.cause_at(place)
            self.restoring_writes.add(write.seq)
            self._restores.append((place, write.micros, self._reach_of_a_restore(place)))
        restores = [each for each in self._restores if each[0] <= got_end and sent <= each[2]]
        if restores and sent_end <= max(reach for _, _, reach in restores):
            overdue = self._overdue_by(min(began for _, began, _ in restores))
            got_end = got
        elif is_the_last:
            overdue = self._overdue_by(None)
        else:
            return difference
        sent_end = max(min(sent_end, overdue), sent)
        return _Difference(sent, sent_end, got, got_end, is_the_last)

    def _overdue_by(self, micros: int | None) -> int:
        """How much of the output was old at the last sight of the pane before a time."""
        before = len(self._sights) if micros is None else bisect_left(self._sights, micros)
        return self.sent.length_by(self._sights[before - 1] - SLACK) if before else 0

    def _swapped(self, differences: list[_Difference]) -> list[_Difference]:
        """The first few, if what they lack is just what they add."""
        lacking, added = Counter[str](), Counter[str]()
        for count, each in enumerate(differences, start=1):
            lacking.update(self.sent.text[each.sent : each.sent_end])
            added.update(self.got.text[each.got : each.got_end])
            if not (lacking or added):
                break
            if lacking == added:
                return differences[:count]
        return []

    def _judge(self, difference: _Difference) -> Misdelivery | None:
        lacking = self.sent.as_written(difference.sent, difference.sent_end)
        added = self.got.text[difference.got : difference.got_end]
        if lacking:
            cause = self.sent.cause_at(difference.sent)
            kind = "broken" if "\ufffd" in added else "changed" if added else "dropped"
            if added and len(lacking) > 2 * len(added) and kind == "changed":
                kind = "dropped"  # and the host put a notice there
            last = self.sent.cause_at(difference.sent_end - 1)
            hidden = self._is_hidden(cause.micros) or self._is_hidden(last.micros)
            return Misdelivery(kind, cause, lacking, added, hidden)
        if added and self._came_before(added, difference.sent):
            cause = self.got.cause_at(difference.got)
            return Misdelivery("repeated", cause, "", added, self._is_hidden(cause.micros))
        return None

    def _came_before(self, added: str, place: int) -> bool:
        """Any other text that a host adds is a message of its own."""
        lines = printed_lines(added)
        if not (lines and place):
            return False
        if added in self.sent.text[max(place - len(added), 0) : place + len(added)]:
            return True
        before = self.sent.text[:place]
        known = key_of(plain_text(before.encode()))
        again = sum(key_of(line) in known for line in lines)
        return added in before or (again > 1 and 2 * again > len(lines))

    def _is_hidden(self, micros: int) -> bool:
        index = bisect_right(self._visibility, micros, key=lambda change: change[0])
        return not self._visibility[index - 1][1]


def printed_lines(output: str) -> list[str]:
    """The different lines with letters or digits in them."""
    lines = (plain_text(line.encode()).strip() for line in re.split(r"[\r\n]", output))
    return list(dict.fromkeys(line for line in lines if any(map(str.isalnum, line))))
