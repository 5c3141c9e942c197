"""A run's events, wherever they are. Nothing downstream knows a store from a file."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import islice

from ..base.errors import PtyscopeError
from ..base.progress import Progress
from .events import Event, Output, RunStarted
from .spool import Spool


class Recording(ABC):
    id: str | None = None  # a recording that was never stored may have none
    name: str | None = None

    @abstractmethod
    def events(self, first: int = 0, last: int | None = None) -> Iterator[Event]:
        """The events from `first` to `last`, both included."""

    @property
    def label(self) -> str:
        return self.name or (self.id or "unnamed")[:8]

    @cached_property
    def started(self) -> RunStarted:
        payload = self.event(0).payload
        if not isinstance(payload, RunStarted):
            raise PtyscopeError(f"{self.label} does not begin with run-started")
        return payload

    @cached_property
    def last_seq(self) -> int:
        return max(event.seq for event in self.events())

    def event(self, seq: int) -> Event:
        for event in self.events(seq, seq):
            return event
        raise PtyscopeError(f"{self.label} has no seq {seq}; its last is {self.last_seq}")

    def of_kind(self, *kinds: str) -> Iterator[Event]:
        """The events of some kinds other than output."""
        if self._kinds.isdisjoint(kinds):
            return iter(())
        return (event for event in self.events() if event.payload.kind in kinds)

    @cached_property
    def _kinds(self) -> set[str]:
        """Most that are asked for are not there."""
        return {event.payload.kind for event in self.events()}

    def seq_at(self, micros: int) -> int:
        """The last event at or before a time."""
        return max((event.seq for event in self.events() if event.micros <= micros), default=0)

    def with_progress(self, progress: Progress, doing: str) -> "Recording":
        """A pass over all of it shows how far it has got."""
        return _Tracked(self, lambda e: progress(e, self.last_seq, f"{doing} {self.label}"))

    def with_start(self, started: RunStarted) -> "Recording":
        def change(events: Iterator[Event]) -> Iterator[Event]:
            return (event if event.seq else event._replace(payload=started) for event in events)

        return ChangedRecording(self, change)

    def output_size(self, first: int = 0, last: int | None = None) -> int:
        payloads = (event.payload for event in self.events(first, last))
        return sum(len(payload.data) for payload in payloads if isinstance(payload, Output))

    def output(self, first: int, last: int) -> bytes:
        """All that the program wrote in a stretch of the run."""
        payloads = (event.payload for event in self.events(first, last))
        return b"".join(payload.data for payload in payloads if isinstance(payload, Output))


class ListRecording(Recording):
    def __init__(
        self, events: Iterable[Event], name: str | None = None, run_id: str | None = None
    ) -> None:
        self._events, self.name, self.id = list(events), name, run_id
        self.last_seq = len(self._events) - 1

    def events(self, first: int = 0, last: int | None = None) -> Iterator[Event]:
        return iter(self._events[first : None if last is None else last + 1])


class ChangedRecording(Recording):
    """Another recording, with some payloads changed as they are read. Each keeps its kind."""

    def __init__(
        self, original: Recording, change: Callable[[Iterator[Event]], Iterator[Event]]
    ) -> None:
        self._original, self._change = original, change
        self.name, self.id = original.name, original.id

    def events(self, first: int = 0, last: int | None = None) -> Iterator[Event]:
        return self._change(self._original.events(first, last))

    @cached_property
    def last_seq(self) -> int:
        return self._original.last_seq

    def of_kind(self, *kinds: str) -> Iterator[Event]:
        return self._change(self._original.of_kind(*kinds))


class _Tracked(ChangedRecording):
    def __init__(
        self, original: Recording, track: Callable[[Iterator[Event]], Iterable[Event]]
    ) -> None:
        super().__init__(original, iter)
        self._track = track

    def events(self, first: int = 0, last: int | None = None) -> Iterator[Event]:
        events = super().events(first, last)
        return iter(self._track(events)) if (first, last) == (0, None) else events


class StreamedRecording(Recording):
    """For events that are too many to hold.

    A plain pass from the start makes them again. Any other question puts them in a temporary file.
    """

    def __init__(
        self, read: Callable[[], Iterator[Event]], name: str | None, run_id: str | None
    ) -> None:
        self._read, self.name, self.id = read, name, run_id
        self._spool: Spool | None = None

    def events(self, first: int = 0, last: int | None = None) -> Iterator[Event]:
        if self._spool is None and first <= 1:
            return islice(self._read(), first, None if last is None else last + 1)
        return self._spooled().events(first, last)

    @cached_property
    def last_seq(self) -> int:
        return len(self._spooled()) - 1

    def of_kind(self, *kinds: str) -> Iterator[Event]:
        return self._spooled().of_kind(kinds)

    def with_progress(self, progress: Progress, doing: str) -> Recording:
        """Reading a file shows its own."""
        return self if self._spool is None else super().with_progress(progress, doing)

    def _spooled(self) -> Spool:
        if self._spool is None:
            self._spool = Spool(self._read())
        return self._spool
