"""A run in a store, read a page at a time."""

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING

import sqlalchemy as sql
from sqlalchemy import func, select

from ..base.errors import PtyscopeError, StoreError
from ..events import Event, Output
from ..payloads import build_payload
from ..recording import Recording
from .appending import Record
from .schema import log_events, log_images

if TYPE_CHECKING:
    from .store_file import StoreFile

_PAGE = 256  # events read at a time, so that no read transaction stays open for long


def stored_event(
    seq: int, micros: int, kind: str, version: int, text: str | None, data: bytes | None
) -> Event:
    if kind == Output.kind and type(data) is bytes:
        return Event(seq, micros, Output(data))
    fields = json.loads(text or "{}") | ({} if data is None else {"data": data})
    return Event(seq, micros, build_payload(kind, version, fields))


class StoredRecording(Recording):
    """A run as far as it had got when it was looked up."""

    def __init__(
        self, store: "StoreFile", key: int, run_id: str, name: str | None, last: int
    ) -> None:
        self.store, self.key, self.name, self.last_seq = store, key, name, last
        self.id: str = run_id  # pyright: ignore[reportIncompatibleVariableOverride]

    def events(self, first: int = 0, last: int | None = None) -> Iterator[Event]:
        for page in self._pages(first, self.last_seq if last is None else min(last, self.last_seq)):
            yield from self._read(page)

    def records(self) -> Iterator[Record]:
        """The events as they are stored."""
        columns = [log_events.c[name] for name in Record._fields]
        for page in self._pages(0, self.last_seq or 0):
            query = select(*columns).where(page).order_by(log_events.c.seq)
            yield from (Record(*row) for row in self.store.execute(query))

    def image(self, sha256: str) -> bytes | None:
        return self.store.scalar(select(log_images.c.png).where(log_images.c.sha256 == sha256))

    def of_kind(self, *kinds: str) -> Iterator[Event]:
        kind = log_events.c.kind
        indexed = kind != sql.literal_column("'output'")  # names the partial index
        matching = select(log_events.c.key).where(
            log_events.c.run == self.key, indexed, kind.in_(kinds)
        )
        events = self._read(log_events.c.key.in_(matching))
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

    def _pages(self, first: int, last: int) -> Iterator[sql.ColumnElement[bool]]:
        """Conditions that each select some of the events from `first` to `last`."""
        for start in range(first, last + 1, _PAGE):
            span = log_events.c.seq.between(start, min(start + _PAGE - 1, last))
            yield (log_events.c.run == self.key) & span

    def _read(self, where: sql.ColumnElement[bool]) -> Iterator[Event]:
        query = select(*(log_events.c[name] for name in Record._fields)).where(where)
        rows = self.store.execute(query.order_by(log_events.c.seq))
        for seq, micros, kind, version, text, image, data in rows:
            if image:
                data = self.image(image)
            try:
                yield stored_event(seq, micros, kind, version, text, data)
            except (PtyscopeError, ValueError, TypeError) as error:
                raise StoreError(f"{self.store.path}: {self.label}, seq {seq}: {error}") from None
