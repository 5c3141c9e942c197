"""The derived tables. Each part of a run's cache is stamped with all that it depends on."""

import hashlib
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

import sqlalchemy as sql
from sqlalchemy import func, select

from . import schema
from .schema import cache_blocks, cache_checkpoints, cache_lines, cache_stamps
from .store import Store, StoredRecording

Part = Literal["checkpoints", "projection", "audit"]
TABLES: dict[Part, tuple[sql.TableClause, ...]] = {
    "checkpoints": (cache_checkpoints, cache_blocks),
    "projection": (schema.cache_states, cache_lines),
    "audit": (schema.cache_checks, schema.cache_findings),
}
# Two trailing spaces give every character a trigram that starts with it; see `search`.
_INDEX = "INSERT INTO cache_search (rowid, text) SELECT key, text || '  ' FROM cache_lines"
_UNINDEX = (
    "INSERT INTO cache_search (cache_search, rowid, text)"
    " SELECT 'delete', key, text || '  ' FROM cache_lines WHERE run = :run AND seq > :seq"
)


class Checkpoint(NamedTuple):
    seq: int
    state: bytes
    blocks: dict[str, bytes]  # those that no earlier checkpoint of the same pass has stored


class RenderedLine(NamedTuple):
    seq: int
    micros: int
    buffer: str
    text: str


class Cache:
    """One run's part of the derived tables. Writes belong inside `Store.writing`."""

    def __init__(self, run: StoredRecording) -> None:
        self._store, self._run = run.store, run.key

    def through(self, part: Part, stamp: str) -> int:
        """How far a part is filled; -1 if it is not, or was filled by other code."""
        stamps = cache_stamps.c
        query = select(stamps.last_seq).filter_by(run=self._run, part=part, stamp=stamp)
        last_seq = self._store.scalar(query)
        return -1 if last_seq is None else last_seq

    def stamp(self, part: Part, stamp: str, last_seq: int) -> None:
        row = {"run": self._run, "part": part, "stamp": stamp, "last_seq": last_seq}
        self._store.execute(sql.insert(cache_stamps).prefix_with("OR REPLACE"), row)

    def drop(self, part: Part, after: int = -1) -> None:
        """Forget a part, or only what it holds beyond a seq."""
        execute = self._store.execute
        execute(sql.delete(cache_stamps).filter_by(run=self._run, part=part))
        for table in TABLES[part]:
            if table is cache_lines:
                execute(sql.text(_UNINDEX), {"run": self._run, "seq": after})
            if "seq" in table.c:
                execute(sql.delete(table).where(table.c.run == self._run, table.c.seq > after))
            elif after < 0:
                execute(sql.delete(table).where(table.c.run == self._run))

    def add(self, table: sql.TableClause, rows: Sequence[Mapping[str, Any]]) -> None:
        if rows:
            values = [{"run": self._run, **row} for row in rows]
            self._store.execute(sql.insert(table).prefix_with("OR IGNORE"), values)

    def add_lines(self, lines: Sequence[RenderedLine]) -> None:
        """Each text is kept once for each buffer, with the first seq that showed it."""
        newest = self._store.scalar(select(func.max(cache_lines.c.key))) or 0
        self.add(cache_lines, [{"digest": _digest(line), **line._asdict()} for line in lines])
        self._store.execute(sql.text(f"{_INDEX} WHERE key > :newest"), {"newest": newest})

    def add_checkpoint(self, checkpoint: Checkpoint) -> None:
        blocks = checkpoint.blocks.items()
        self.add(cache_blocks, [{"digest": digest, "rows": rows} for digest, rows in blocks])
        self.add(cache_checkpoints, [{"seq": checkpoint.seq, "state": checkpoint.state}])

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

    def rows(self, table: sql.TableClause) -> list[tuple[Any, ...]]:
        """A table's rows for this run, less the keys that differ from store to store."""
        columns = [column for column in table.c if column.name not in ("key", "run")]
        query = select(*columns).where(table.c.run == self._run).order_by(*columns)
        return [tuple(row) for row in self._store.execute(query)]


def stale_runs(store: Store, stamps: Mapping[Part, str]) -> list[StoredRecording]:
    runs, events, stamped = schema.log_runs.c, schema.log_events.c, cache_stamps.c
    last_seq = select(func.max(events.seq)).where(events.run == stamped.run).scalar_subquery()
    current = (sql.and_(stamped.part == part, stamped.stamp == s) for part, s in stamps.items())
    fresh = (
        select(stamped.run)
        .where(sql.or_(*current), stamped.last_seq == last_seq)
        .group_by(stamped.run)
        .having(func.count() == len(stamps))
    )
    return store.recordings(runs.key.not_in(fresh))


def drop_all(store: Store) -> None:
    for table in (cache_stamps, *(table for tables in TABLES.values() for table in tables)):
        store.execute(sql.delete(table))
    rebuild_index(store)


def rebuild_index(store: Store) -> None:
    store.execute(sql.text("INSERT INTO cache_search (cache_search) VALUES ('delete-all')"))
    store.execute(sql.text(_INDEX))


def index_is_whole(store: Store) -> bool:
    """Every character of every line starts one trigram."""
    trigrams = "SELECT coalesce(sum(cnt), 0) FROM cache_search_terms"
    characters = "SELECT coalesce(sum(length(text)), 0) FROM cache_lines"
    return bool(store.scalar(sql.text(f"SELECT ({trigrams}) = ({characters})")))


def _digest(line: RenderedLine) -> int:
    digest = hashlib.blake2b(f"{line.buffer} {line.text}".encode(), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)
