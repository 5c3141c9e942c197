"""Stamps a live run's events, and commits them from a thread of its own.

- What is appended is committed within about 25 ms. A flood is slowed to the disk's pace, so that a
  killed recorder lacks no more than that.
- A store that is locked or full never holds the session up: events wait in memory and the commit
  is tried again. If they cannot be stored in the end, `close` says so.
"""

import sqlite3
import threading
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from . import appending, database
from .errors import StoreError
from .events import Event, Output, Payload
from .liveness import Mailbox

_COMMIT_EVERY = 0.025
_HEARTBEAT_EVERY = 2.0
_JOIN_WITHIN_MICROS = 4000  # far below a frame's gap, so joining cannot make or hide one
_LARGEST_JOINED = 1 << 16
_FLOOD_BYTES = 1 << 20
_MOST_WAITING_BYTES = 128 << 20
_LAST_PATIENCE = 10.0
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
        self.run_id = appending.new_run_id()
        with database.failures(path):
            self.mailbox = Mailbox(path, self.run_id)
        self.last_seq = -1
        self.size = 0  # of what is committed, roughly
        self._warn = warn
        self._began = 0
        self._lock = threading.Lock()
        self._progress = threading.Condition(self._lock)
        self._wake = threading.Event()
        self._waiting: list[Event] = []
        self._waiting_bytes = 0
        self._reads: list[bytes] = []  # output that later reads may still join
        self._reads_micros = self._reads_bytes = 0
        self._committed_seq = -1
        self._trouble: str | None = None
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
                self._count(len(getattr(payload, "data", b"")) + 200)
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
            self._reads.append(data)
            self._reads_bytes += len(data)
            self._count(len(data))

    def flush(self) -> None:
        """Wait until all that was appended is in the store."""
        with self._lock:
            target = self.last_seq
            self._wake.set()
            self._progress.wait_for(
                lambda: self._committed_seq >= target or self._abandoned, _LAST_PATIENCE
            )
            if self._committed_seq < target:
                raise StoreError(self._loss())

    def close(self) -> None:
        if self._thread.is_alive():
            self._deadline = time.monotonic() + _LAST_PATIENCE
            self._wake.set()
            self._thread.join()
        self.mailbox.close()
        if self._committed_seq < self.last_seq or self._abandoned:
            raise UnsavedEventsError(self._loss(), self._waiting)

    def _loss(self) -> str:
        kept = f"up to seq {self._committed_seq}" if self._committed_seq >= 0 else "nothing"
        return f"the recording is incomplete: {self.path}: {self._trouble}. The store holds {kept}"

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
        tip: appending.Tip | None = None
        last_commit = time.monotonic()
        while True:
            try:
                with closing(database.connect(self.path)) as connection:
                    while True:
                        closed = self._deadline is not None
                        if self.last_seq > self._committed_seq or (
                            tip and time.monotonic() - last_commit > _HEARTBEAT_EVERY
                        ):
                            tip = self._commit(connection, tip, last_commit)
                            last_commit = time.monotonic()
                        if closed:
                            return
                        self._wake.wait(_COMMIT_EVERY)
                        self._wake.clear()
            except Exception as error:  # whatever it is, the session must go on and be told
                with self._lock:
                    self._trouble = database.describe(error)
                    self._progress.notify_all()
            if self._deadline is not None and (
                time.monotonic() > self._deadline or "locked" not in self._trouble
            ):
                return
            time.sleep(0.1)

    def _commit(
        self, connection: sqlite3.Connection, tip: appending.Tip | None, last_commit: float
    ) -> appending.Tip:
        with database.transaction(connection, self.path, patience=0.4):
            with self._lock:
                self._seal()
                batch, size = self._waiting[:], self._waiting_bytes
            tip = tip or appending.start_run(connection, self.run_id, self.name)
            tip = appending.append(connection, tip, batch)
            if self._deadline is None:
                beat = (tip.key, int(time.time()))
                connection.execute("INSERT OR REPLACE INTO heartbeats VALUES (?, ?)", beat)
            else:
                connection.execute("DELETE FROM heartbeats WHERE run = ?", (tip.key,))
        with self._lock:
            del self._waiting[: len(batch)]
            self._waiting_bytes -= size
            self.size += size
            self._committed_seq = batch[-1].seq if batch else self._committed_seq
            trouble = self._trouble
            self._trouble = trouble if self._abandoned else None
            self._progress.notify_all()
        waited = time.monotonic() - last_commit
        if trouble and not self._trouble and self._warn and waited > _WORTH_MENTIONING:
            self._warn(f"recording has caught up after {waited:.0f} s and lost nothing: {trouble}")
        return tip
