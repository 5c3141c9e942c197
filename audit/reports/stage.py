"""Replays the sides of a run in step, and calls back at chosen moments."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

from ...projection.ledger.ledger import Ledger
from ...projection.playback import Track
from ...projection.replay import Follower, Replay
from ...projection.skimming import skim
from ...projection.states import has_reports
from ...projection.terminal import Change
from ...projection.timeline.frames import TimelineBuilder
from ...store.events import Event, TerminalOptions
from ...store.recording import Recording

PTY, RENDERER = 0, 1
_WithTheNext = tuple[Event, Event | None]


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
        steps = zip(*map(_with_the_next, streams), strict=True)
        if not (others or has_reports(first.recording)):
            steps = self._skimmed(steps)
        for events in steps:
            for side, (event, following) in zip(self.sides, events, strict=True):
                side.replay.apply(event)
                if side.timeline:
                    side.timeline.after(event, following)
            for action in self._after.pop(first.replay.seq, ()):
                action()

    def _skimmed(
        self, steps: Iterable[tuple[_WithTheNext, ...]]
    ) -> Iterator[tuple[_WithTheNext, ...]]:
        """Without a spinner's frames, where the timeline would have no room for them."""
        side, last_two = self.sides[PTY], deque[tuple[_WithTheNext, ...]](maxlen=2)
        within = {moment.seq for moment, _ in self._within}

        def events() -> Iterator[Event]:
            for step in steps:
                last_two.append(step)
                yield step[0][0]

        def is_needed(event: Event) -> bool:
            if event.seq in self._after or event.seq in within:
                return True
            return bool(side.timeline and not side.timeline.leave_out_if_short_of_room(event))

        for event in skim(side.replay, events(), is_needed):
            yield last_two[-1] if last_two[-1][0][0] is event else last_two[0]

    def changing(self, change: Change, first: int, end: int) -> None:
        replay, within = self.sides[PTY].replay, self._within
        while within and replay.seq >= within[-1][0].seq and replay.cause()[:2] >= within[-1][0]:
            within.pop()[1]()


def _with_the_next(events: Iterable[Event]) -> Iterator[_WithTheNext]:
    return ((event, following) for event, following in pairwise(chain(events, [None])) if event)
