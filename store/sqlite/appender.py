"""Appends events to a run, and chains a checksum over each commit.

This is on the recorder's path to its child and under every byte it logs, so it speaks to sqlite3
directly.
"""

import hashlib
import json
import os
import sqlite3
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from ...base.clock import now
from ..events import PAYLOAD_VERSION, Event, Output, Screenshot, split_payload

# One transaction takes this much at most, so that no other writer waits long for it.
_BATCH_BYTES, _BATCH_EVENTS = 1 << 20, 2000
_ROWS_IN_A_STATEMENT = 200  # each statement sets up the triggers anew
_ONE_ROW = "(?, ?, ?, ?, ?, ?, ?, ?)"
_INSERT_ONE = (
    "INSERT INTO log_events (run, seq, micros, kind, version, payload, image, data)"
    f" VALUES {_ONE_ROW}"
)
_INSERT_MANY = _INSERT_ONE + f", {_ONE_ROW}" * (_ROWS_IN_A_STATEMENT - 1)
_OF_OUTPUT = f"%d %d output {PAYLOAD_VERSION} None None %d\n".encode()  # its `fingerprint`


class Record(NamedTuple):
    """An event as it is stored."""

    seq: int
    micros: int
    kind: str
    version: int
    payload: str | None
    image: str | None
    data: bytes | None


class Tip(NamedTuple):
    """Where a run's next commit goes on from."""

    key: int
    checksum: bytes


def new_run_id() -> str:
    return os.urandom(16).hex()


def first_checksum(run_id: str, name: str | None) -> bytes:
    return hashlib.sha256(json.dumps([run_id, name]).encode()).digest()


def fingerprint(record: Record) -> bytes:
    """All of a record but its data, which follows it into the checksum."""
    size = -1 if record.data is None else len(record.data)
    return "{} {} {} {} {} {} {}\n".format(*record[:-1], size).encode()


def start_run(database: sqlite3.Connection, run_id: str, name: str | None) -> Tip:
    name = name.encode(errors="replace").decode() if name else None
    insert = "INSERT INTO log_runs (id, name, added_at) VALUES (?, ?, ?)"
    key = database.execute(insert, (run_id, name, now())).lastrowid
    return Tip(key or 0, first_checksum(run_id, name))


def tip_of(database: sqlite3.Connection, key: int) -> tuple[Tip, int]:
    """Where a stored run goes on from, and its last seq."""
    query = "SELECT checksum, last_seq FROM log_commits WHERE run = ? ORDER BY 2 DESC LIMIT 1"
    checksum, last_seq = database.execute(query, (key,)).fetchone()
    return Tip(key, checksum), last_seq


def batches(events: Iterable[Event]) -> Iterator[list[Event]]:
    batch: list[Event] = []
    size = 0
    for event in events:
        batch.append(event)
        size += len(getattr(event.payload, "data", b""))
        if size >= _BATCH_BYTES or len(batch) == _BATCH_EVENTS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def append(database: sqlite3.Connection, tip: Tip, events: Iterable[Event]) -> Tip:
    """Add events inside the caller's transaction. The new tip counts only once that commits."""
    checksum = hashlib.sha256(tip.checksum)
    last_seq = None

    def rows() -> Iterator[tuple[object, ...]]:
        nonlocal last_seq
        for event in events:
            last_seq, micros, payload = event
            if type(payload) is Output:  # the same as below, in a third of the time
                data = payload.data
                checksum.update(_OF_OUTPUT % (last_seq, micros, len(data)))
                checksum.update(data)
                yield tip.key, last_seq, micros, "output", PAYLOAD_VERSION, None, None, data
                continue
            record = _record(database, event)
            checksum.update(fingerprint(record))
            checksum.update(record.data or b"")
            yield (tip.key, *record)

    unwritten = rows()
    while some := list(islice(unwritten, _ROWS_IN_A_STATEMENT)):
        if len(some) == _ROWS_IN_A_STATEMENT:
            database.execute(_INSERT_MANY, list(chain.from_iterable(some)))
        else:  # a statement for each count would be cached, with a copy of its last data
            database.executemany(_INSERT_ONE, some)
    if last_seq is None:
        return tip
    tip = Tip(tip.key, checksum.digest())
    database.execute("INSERT INTO log_commits VALUES (?, ?, ?)", (tip.key, last_seq, tip.checksum))
    return tip


def _record(database: sqlite3.Connection, event: Event) -> Record:
    payload = event.payload
    fields, data = split_payload(payload)
    image = None
    if isinstance(payload, Screenshot):
        image, data = hashlib.sha256(payload.data).hexdigest(), None
        database.execute(
            "INSERT INTO log_images SELECT :hash, :png"
            " WHERE NOT EXISTS (SELECT 1 FROM log_images WHERE sha256 = :hash)",
            {"hash": image, "png": payload.data},
        )
    text = None
    if fields:  # a command line can hold bytes that are not text, and SQLite refuses those
        text = json.dumps(fields, ensure_ascii=False, separators=(",", ":"))
        text = text.encode(errors="replace").decode()
    return Record(event.seq, event.micros, payload.kind, PAYLOAD_VERSION, text, image, data)
