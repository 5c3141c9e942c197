"""Reads and writes the derived tables. `index` decides what goes into them, and when."""

import hashlib
import struct
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, Literal

import sqlalchemy as sql
from sqlalchemy import func, select

from ...base.errors import StoreError
from ..sqlite import database, schema
from ..sqlite.connection import Connection
from ..sqlite.schema import (
    cache_blocks,
    cache_checkpoints,
    cache_line_digests,
    cache_lines,
    cache_stamps,
)
from ..sqlite.store_file import StoreFile
from ..sqlite.stored_recording import StoredRecording
from . import search_index
from .steps import in_steps

CachePart = Literal["checkpoints", "projection", "audit"]
TABLES: dict[CachePart, tuple[sql.Table, ...]] = {
    "checkpoints": (cache_checkpoints, cache_blocks),
    "projection": (schema.cache_states, cache_lines, cache_line_digests),
    "audit": (schema.cache_checks, schema.cache_findings, schema.cache_audits),
}
_SHORT = 0xFFFF_FFFF


class RunDeletedError(StoreError):
    """A run was pruned while it was being indexed."""


class Cache:
    """One run's part of the derived tables. All writes but `drop` belong inside `writing`."""

    def __init__(self, run: StoredRecording) -> None:
        self._store, self._run = run.store, run.key

    @contextmanager
    def writing(self, timeout: float = database.LOCK_TIMEOUT) -> Generator[None]:
        with self._store.writing(timeout):
            if not self._store.execute(select(schema.log_runs.c.key).filter_by(key=self._run)):
                raise RunDeletedError(f"{self._store.path}: the run has just been pruned")
            yield

    def drop(
        self, part: CachePart, after: int = -1, timeout: float = database.LOCK_TIMEOUT
    ) -> None:
        """Forget a part, or only what it holds beyond a seq."""
        _drop(self._store, self._run, part, after, timeout)

    def replace(self, table: sql.Table, rows: Sequence[Mapping[str, Any]]) -> None:
        self._store.execute(sql.delete(table).filter_by(run=self._run))
        self.add(table, rows)

    def add(self, table: sql.Table, rows: Sequence[Mapping[str, Any]]) -> None:
        if rows:
            values = [{"run": self._run, **row} for row in rows]
            self._store.execute(sql.insert(table).prefix_with("OR IGNORE"), values)

    def add_lines(self, lines: Sequence[Mapping[str, Any]]) -> set[int]:
        """Each text is kept once for each buffer, with the first seq that showed it.

        Returns their short digests.
        """
        newest = self._store.scalar(select(func.max(cache_lines.c.key))) or 0
        rows: list[dict[str, Any]] = [{"digest": _digest(line), **line} for line in lines]
        self.add(cache_lines, rows)
        search_index.add(self._store, newest)
        return {row["digest"] & _SHORT for row in rows}

    def add_line_digests(self, seq: int, short_digests: set[int]) -> None:
        packed = struct.pack(f"<{len(short_digests)}I", *sorted(short_digests))
        self.add(cache_line_digests, [{"seq": seq, "digests": packed}])

    def line_digests(self) -> Iterator[tuple[int, tuple[int, ...]]]:
        """The first seq after each checkpoint, with the short digests of the lines until the next."""
        query = select(cache_line_digests.c.seq, cache_line_digests.c.digests).filter_by(
            run=self._run
        )
        for seq, packed in self._store.execute(query.order_by(cache_line_digests.c.seq)):
            yield seq, struct.unpack_from(f"<{len(packed) // 4}I", packed)

    def lines(self) -> Iterator[tuple[int, str]]:
        """Each line's short digest and text."""
        lines, after = cache_lines.c, -(2**63)
        query = select(lines.digest, lines.text).filter_by(run=self._run).order_by(lines.digest)
        while rows := self._store.execute(query.where(lines.digest > after).limit(20_000)):
            yield from ((digest & _SHORT, text) for digest, text in rows)
            after = rows[-1][0]

    def audit(self) -> bytes | None:
        return self._store.scalar(select(schema.cache_audits.c.audit).filter_by(run=self._run))

    def add_checkpoint(self, seq: int, state: bytes, blocks: Mapping[str, bytes]) -> None:
        self.add(cache_blocks, [{"digest": name, "rows": rows} for name, rows in blocks.items()])
        self.add(cache_checkpoints, [{"seq": seq, "state": state}])

    def checkpoint(self, at_most: int) -> bytes | None:
        saved = cache_checkpoints.c
        query = select(saved.state).where(saved.run == self._run, saved.seq <= at_most)
        return self._store.scalar(query.order_by(saved.seq.desc()).limit(1))

    def checkpoint_seqs(self) -> list[int]:
        query = select(cache_checkpoints.c.seq).filter_by(run=self._run).order_by("seq")
        return [row[0] for row in self._store.execute(query)]

    def blocks(self, digests: list[str]) -> dict[str, bytes]:
        blocks = cache_blocks.c
        query = select(blocks.digest, blocks.rows).filter_by(run=self._run)
        return {
            row[0]: row[1] for row in self._store.execute(query.where(blocks.digest.in_(digests)))
        }

    def rows(self, table: sql.Table) -> list[tuple[Any, ...]]:
        """A table's rows for this run, less the keys that differ from store to store."""
        columns = [column for column in table.c if column.name not in ("key", "run")]
        query = select(*columns).where(table.c.run == self._run).order_by(*columns)
        return [tuple(row) for row in self._store.execute(query)]


def holds(store: Connection, run: int) -> bool:
    tables = (cache_stamps, *(table for tables in TABLES.values() for table in tables))
    return any(store.execute(select(t.c.run).filter_by(run=run).limit(1)) for t in tables)


def drop_runs(store: Connection, runs: Sequence[int]) -> None:
    """Deleting from the search index would add tombstones that hold the text, so it is emptied."""
    search_index.empty(store)
    for run in runs:
        for part in TABLES:
            _drop(store, run, part, -1, database.LOCK_TIMEOUT)
    search_index.empty(store)  # a search may have begun to fill it meanwhile


def drop_all(store: StoreFile) -> None:
    drop_runs(store, [run.key for run in store.recordings()])
    with store.writing():
        for table in (cache_stamps, *(table for tables in TABLES.values() for table in tables)):
            store.execute(sql.delete(table))
        store.execute(sql.text(schema.EMPTY_THE_SEARCH_INDEX))


def _drop(store: Connection, run: int, part: CachePart, after: int, timeout: float) -> None:
    with store.writing(timeout):
        store.execute(sql.delete(cache_stamps).filter_by(run=run, part=part))
    for table in TABLES[part]:
        if "seq" in table.c or after < 0:
            _delete_in_steps(store, table, run, after)


def _delete_in_steps(store: Connection, table: sql.Table, run: int, after: int) -> None:
    rowid = sql.literal_column("rowid", sql.Integer)
    # The column that may be large. A table with none goes by the number of its rows alone.
    large = [table.c[name] for name in ("text", "state", "rows") if name in table.c]
    bulk = large[0] if large else table.c.run
    query = select(rowid, func.length(bulk)).where(table.c.run == run).order_by(rowid)
    if after >= 0:
        query = query.where(table.c.seq > after)
    for keys in in_steps(store.execute(query)):
        with store.writing():
            # Another process may have deleted these rows, and reused their keys. The "+ 0" keeps
            # SQLite from going through all of the run's rows by their index.
            if table is cache_lines:
                ours = select(table.c.key).where(table.c.key.in_(keys), table.c.run + 0 == run)
                keys = [key for (key,) in store.execute(ours)]
                search_index.remove(store, keys)
            store.execute(sql.delete(table).where(rowid.in_(keys), table.c.run + 0 == run))
        database.give_way()


def _digest(line: Mapping[str, Any]) -> int:
    digest = hashlib.blake2b(f"{line['buffer']} {line['text']}".encode(), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)
