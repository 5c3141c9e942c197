"""A run in a store, read a page at a time."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

import sqlalchemy as sql
from sqlalchemy import func, select

from ...base.errors import PtyscopeError, StoreError
from ..events import Event, Output
from ..payloads import build_payload
from ..recording import Recording
from .appender import Record
from .connection import Connection
from .failures import failures
from .schema import log_events, log_images

_PAGE = 512  # events read at a time, so that no read transaction stays open for long
_ROWS = (
    f"SELECT {', '.join(Record._fields)} FROM log_events"
    " WHERE run = ? AND seq BETWEEN ? AND ? ORDER BY seq"
)


def stored_event(
    seq: int, micros: int, kind: str, version: int, text: str | None, data: bytes | None
) -> Event:
    if kind == "output" and type(data) is bytes:
        return Event(seq, micros, Output(data))
    fields = json.loads(text or "{}") | ({} if data is None else {"data": data})
    return Event(seq, micros, build_payload(kind, version, fields))


class StoredRecording(Recording):
    """A run as far as it had got when it was looked up."""

    def __init__(
        self, store: Connection, key: int, run_id: str, name: str | None, last: int
    ) -> None:
        self.store, self.key, self.name, self.last_seq = store, key, name, last
        self.id: str = run_id  # pyright: ignore[reportIncompatibleVariableOverride]

    def events(self, first: int = 0, last: int | None = None) -> Iterator[Event]:
        last = self.last_seq if last is None else min(last, self.last_seq)
        for start in range(first, last + 1, _PAGE):
            yield from self._events_of(self._rows(start, min(start + _PAGE - 1, last)))

    def as_it_is_now(self) -> "StoredRecording":
        last_seq = self.store.scalar(select(func.max(log_events.c.seq)).filter_by(run=self.key))
        return StoredRecording(self.store, self.key, self.id, self.name, last_seq)

    def records(self) -> Iterator[Record]:
        """The events as they are stored."""
        for start in range(0, (self.last_seq or 0) + 1, _PAGE):
            yield from map(
                Record._make, self._rows(start, min(start + _PAGE - 1, self.last_seq or 0))
            )

    def image(self, sha256: str) -> bytes | None:
        return self.store.scalar(select(log_images.c.png).where(log_images.c.sha256 == sha256))

    def of_kind(self, *kinds: str) -> Iterator[Event]:
        kind = log_events.c.kind
        indexed = kind != sql.literal_column("'output'")  # names the partial index
        matching = select(log_events.c.key).where(
            log_events.c.run == self.key, indexed, kind.in_(kinds)
        )
        events = self._events_of(self._select(log_events.c.key.in_(matching)))
        return (event for event in events if event.seq <= self.last_seq)

    def seq_at(self, micros: int) -> int:
        events = log_events.c
        query = select(events.seq).where(events.run == self.key, events.micros <= micros)
        seq = self.store.scalar(query.order_by(events.micros.desc(), events.seq.desc()).limit(1))
        return min(seq or 0, self.last_seq)

    def output_size(self, first: int = 0, last: int | None = None) -> int:
        events = log_events.c
        span = events.seq.between(first, self.last_seq if last is None else last)
        total = select(func.sum(func.length(events.data))).where(span)
        return self.store.scalar(total.where(events.run == self.key, events.kind == "output")) or 0

    def output(self, first: int, last: int) -> bytes:
        rows = self._rows(first, last)
        return b"".join([row[6] for row in rows if row[2] == Output.kind and type(row[6]) is bytes])

    def _rows(self, first: int, last: int) -> Sequence[Any]:
        """Past SQLAlchemy, which would take twice as long."""
        with failures(self.store.path):
            return self.store.raw.execute(_ROWS, (self.key, first, last)).fetchall()

    def _select(self, where: sql.ColumnElement[bool]) -> Sequence[Any]:
        query = select(*(log_events.c[name] for name in Record._fields)).where(where)
        return self.store.execute(query.order_by(log_events.c.seq))

    def _events_of(self, rows: Sequence[Any]) -> Iterator[Event]:
        for seq, micros, kind, version, text, image, data in rows:
            if image:
                data = self.image(image)
            try:
                yield stored_event(seq, micros, kind, version, text, data)
            except (PtyscopeError, ValueError, TypeError) as error:
                raise StoreError(f"{self.store.path}: {self.label}, seq {seq}: {error}") from None
