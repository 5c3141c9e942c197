"""Replays the sides of a run in step, and calls back at chosen moments."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

from ...projection.ledger.ledger import Ledger
from ...projection.playback import Track
from ...projection.replay import Follower, Replay
from ...projection.terminal import Change
from ...projection.timeline.frames import TimelineBuilder
from ...store.events import Event, TerminalOptions
from ...store.recording import Recording

PTY, RENDERER = 0, 1


class Moment(NamedTuple):
    """After an event. With an offset, it is in that event, just before that byte changes a row."""

    seq: int
    offset: int | None = None


class Side:
    def __init__(
        self, recording: Recording, options: TerminalOptions | None, *first: Follower
    ) -> None:
        self.recording, self.replay = recording, Replay.of(recording, options)
        self.terminal, self.ledger = self.replay.terminal, Ledger(self.replay)
        self.replay.follow(*first, self.ledger)
        self.timeline: TimelineBuilder | None = None


class Stage(Follower):
    def __init__(self, recordings: Sequence[Recording], options: TerminalOptions) -> None:
        """`options` are for the PTY's side. The renderer's has its own."""
        pty = Side(recordings[0], options, self)  # before the ledger, which a wipe renumbers
        self.sides = [pty, *(Side(r, None) for r in recordings[1:])]
        self._after: dict[int, list[Callable[[], None]]] = defaultdict(list)
        self._within: list[tuple[Moment, Callable[[], None]]] = []  # the next is last

    @property
    def renderer(self) -> int:
        """The side that a real renderer should show."""
        return len(self.sides) - 1

    def at(self, moment: Moment, action: Callable[[], None]) -> None:
        if moment.offset is None:
            self._after[max(moment.seq, 0)].append(action)
        else:
            self._within.append((moment, action))

    def play(self, track: Track) -> None:
        first, *others = self.sides
        self._within.sort(key=lambda each: each[0], reverse=True)
        streams = [track(first.recording.events()), *(side.recording.events() for side in others)]
        for events in zip(*map(_with_the_next, streams), strict=True):
            for side, (event, following) in zip(self.sides, events, strict=True):
                side.replay.apply(event)
                if side.timeline:
                    side.timeline.after(event, following)
            for action in self._after.pop(first.replay.seq, ()):
                action()

    def changing(self, change: Change, first: int, end: int) -> None:
        replay, within = self.sides[PTY].replay, self._within
        while within and replay.seq >= within[-1][0].seq and replay.cause()[:2] >= within[-1][0]:
            within.pop()[1]()


def _with_the_next(events: Iterable[Event]) -> Iterator[tuple[Event, Event | None]]:
    return ((event, following) for event, following in pairwise(chain(events, [None])) if event)
