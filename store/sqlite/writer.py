"""Stamps a live run's events, and commits them from a thread of its own.

- What is appended is committed about every 25 ms. A flood is slowed to the disk's pace, so that a
  killed recorder lacks little more than its last commit.
- A store that is locked or full never holds the session up: events wait in memory and the commit
  is tried again. If they cannot be stored in the end, `close` says so.
- If the store is deleted or replaced, the whole run is stored again at the same path.
"""

import threading
import time
from collections.abc import Callable, Generator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from ...base.errors import DiskFullError, StoreError, StoreLockedError
from ..events import Event, Output, Payload
from . import appender, database
from .destination import Destination
from .failures import failures
from .liveness import WriterLock
from .mailbox import Mailbox

_COMMIT_EVERY = 0.025
_HEARTBEAT_EVERY = 2.0
_JOIN_WITHIN_MICROS = 4000  # far below a frame's gap, so joining cannot make or hide one
_LARGEST_JOINED = 1 << 16
_EVENT_BYTES = 200  # what an event takes beside its data, roughly
_FLOOD_BYTES = 1 << 20
_MOST_WAITING_BYTES = 128 << 20
_LAST_TIMEOUT = 10.0
_WORTH_MENTIONING = 2.0


class UnsavedEventsError(StoreError):
    def __init__(self, message: str, events: list[Event]) -> None:
        super().__init__(message)
        self.events = events


class Writer:
    def __init__(
        self, path: Path, name: str | None, warn: Callable[[str], None] | None = None
    ) -> None:
        database.prepare(path)
        self.path, self.name = path.absolute(), name
        self.run_id = appender.new_run_id()
        with failures(path):
            self._writer_lock = WriterLock(path, self.run_id)
            self.mailbox = Mailbox(path, self.run_id)
        self.last_seq = -1
        self._warn = warn
        self._began = 0
        self._lock = threading.Lock()
        self._progress = threading.Condition(self._lock)
        self._wake = threading.Event()
        self._committing = threading.Lock()
        self._waiting: list[Event] = []
        self._waiting_bytes = 0
        self._reads: list[bytes] = []  # output that later reads may still join
        self._reads_micros = self._reads_bytes = 0
        self._committed_seq = -1
        self._committed_at = time.monotonic()
        self._trouble: Exception | None = None
        self._abandoned = False
        self._deadline: float | None = None
        self._thread = threading.Thread(target=self._commit_until_closed, daemon=True)

    def start(self) -> None:
        """Start committing. Spawn children first: forking a process that has threads is unsafe."""
        self._thread.start()

    def append(self, payload: Payload) -> Event:
        with self._lock:
            self._seal()
            self.last_seq += 1
            event = Event(self.last_seq, self._micros(), payload)
            if not self._abandoned:
                self._waiting.append(event)
                self._count(_size_of(event))
            return event

    def append_read(self, data: bytes) -> None:
        """Append output, joined to the read before it if that was only just now."""
        with self._lock:
            if self._abandoned:
                return
            micros = self._micros()
            if not (
                self._reads
                and micros - self._reads_micros < _JOIN_WITHIN_MICROS
                and self._reads_bytes < _LARGEST_JOINED
            ):
                self._seal()
                self.last_seq += 1
                self._reads_micros = micros
                self._waiting_bytes += _EVENT_BYTES
            self._reads.append(data)
            self._reads_bytes += len(data)
            self._count(len(data))

    @contextmanager
    def at_rest(self) -> Generator[None]:
        """For a process that is about to stop: it must not do so with the store locked."""
        with suppress(StoreError):
            self.flush(timeout=0.5)
        with self._committing:
            yield

    def hurry(self) -> None:
        """Have `close` wait no longer for a locked store."""
        self._deadline = time.monotonic()

    def flush(self, timeout: float = _LAST_TIMEOUT) -> None:
        """Wait until all that was appended is in the store."""
        with self._lock:
            target = self.last_seq
            self._wake.set()
            self._progress.wait_for(
                lambda: self._committed_seq >= target or self._abandoned, timeout
            )
            if self._committed_seq < target:
                raise StoreError(self._loss())

    def close(self) -> None:
        if self._thread.is_alive():
            self._deadline = self._deadline or time.monotonic() + _LAST_TIMEOUT
            self._wake.set()
            self._thread.join()
        self.let_go()
        if self._committed_seq < self.last_seq or self._abandoned:
            raise UnsavedEventsError(self._loss(), self._waiting)

    def let_go(self) -> None:
        """From here on, others see that no one is writing this run."""
        self.mailbox.close()
        self._writer_lock.close()

    def _loss(self) -> str:
        kept = f"up to seq {self._committed_seq}" if self._committed_seq >= 0 else "nothing"
        cause = self._trouble or f"{self.path} does not answer"
        return f"the recording is incomplete: {cause}. The store holds {kept}"

    def _micros(self) -> int:
        now = time.monotonic_ns()
        self._began = self._began or now
        return (now - self._began) // 1000

    def _seal(self) -> None:
        if self._reads:
            output = Output(b"".join(self._reads))
            self._waiting.append(Event(self.last_seq, self._reads_micros, output))
            self._reads, self._reads_bytes = [], 0

    def _count(self, size: int) -> None:
        self._waiting_bytes += size
        if self._waiting_bytes < _FLOOD_BYTES:
            return
        self._wake.set()
        if self._waiting_bytes > 2 * _FLOOD_BYTES and self._trouble is None:
            self._progress.wait(0.5)
        elif self._waiting_bytes > _MOST_WAITING_BYTES:
            self._seal()
            self._abandoned = True
            if self._warn:
                self._warn(f"recording has stopped, and the session goes on: {self._trouble}")

    def _commit_until_closed(self) -> None:
        with closing(Destination(self.path, self.run_id, self.name)) as destination:
            while True:
                closed = self._deadline is not None
                try:
                    with self._committing:
                        self._commit_all(destination, closed)
                except Exception as error:  # whatever it is, the session must go on and be told
                    if not self._is_worth_another_try(destination, error):
                        return
                    time.sleep(0.1)
                    continue
                if closed:
                    return
                self._wake.wait(_COMMIT_EVERY)
                self._wake.clear()

    def _is_worth_another_try(self, destination: Destination, error: Exception) -> bool:
        first_failure = self._trouble is None
        with self._lock:
            self._trouble = error
            self._progress.notify_all()
        if isinstance(error, DiskFullError):
            destination.free_the_wal()
        if self._deadline is None or first_failure:
            return True
        return isinstance(error, StoreLockedError) and time.monotonic() < self._deadline

    def _commit_all(self, destination: Destination, closed: bool) -> None:
        idle = time.monotonic() - self._committed_at
        if not closed and self.last_seq == self._committed_seq and idle < _HEARTBEAT_EVERY:
            return
        while True:
            self._follow_the_path(destination)
            with self._lock:
                self._seal()
                waiting = self._waiting[:]
            if self._committed_seq < 0 and not waiting:
                return
            batches = list(appender.batches(waiting)) or [[]]  # an empty one is a heartbeat
            for batch in batches:
                destination.commit(batch, last=closed and batch is batches[-1])
                self._note_stored(len(batch))
            if not destination.has_gone():
                break
        self._note_success()

    def _follow_the_path(self, destination: Destination) -> None:
        if destination.has_gone():
            events = destination.take_back()
            with self._lock:
                self._waiting[:0] = events
                self._committed_seq = -1
            if self._warn:
                self._warn(f"{self.path} was deleted or replaced; this run is stored there again")
        if not destination.is_open:
            held = destination.open()
            self._note_stored(held - self._committed_seq)
        with suppress(OSError):  # the run is recorded without it, and takes no marks from outside
            self._writer_lock.renew()
            self.mailbox.renew()

    def _note_stored(self, count: int) -> None:
        with self._lock:
            size = sum(map(_size_of, self._waiting[:count]))
            del self._waiting[:count]
            self._waiting_bytes = max(self._waiting_bytes - size, 0)
            self._committed_seq += count
            self._progress.notify_all()

    def _note_success(self) -> None:
        waited, self._committed_at = time.monotonic() - self._committed_at, time.monotonic()
        if self._abandoned:
            return
        trouble, self._trouble = self._trouble, None
        if trouble and self._warn and waited > _WORTH_MENTIONING:
            self._warn(f"recording has caught up after {waited:.0f} s and lost nothing: {trouble}")


def _size_of(event: Event) -> int:
    return len(getattr(event.payload, "data", b"")) + _EVENT_BYTES
