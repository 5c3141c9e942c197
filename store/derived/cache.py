"""The derived tables. Each part of a run's cache is stamped with all that it depends on."""

import hashlib
from collections.abc import Generator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, Literal, NamedTuple

import sqlalchemy as sql
from sqlalchemy import func, select

from ..base.errors import StoreError
from ..sqlite import database, schema
from ..sqlite.schema import cache_blocks, cache_checkpoints, cache_lines, cache_stamps
from ..sqlite.store_file import Store, StoredRecording

Part = Literal["checkpoints", "projection", "audit"]
TABLES: dict[Part, tuple[sql.TableClause, ...]] = {
    "checkpoints": (cache_checkpoints, cache_blocks),
    "projection": (schema.cache_states, cache_lines),
    "audit": (schema.cache_checks, schema.cache_findings),
}
# Two trailing spaces give every character a trigram that starts with it; see `search`.
_INDEX = "INSERT INTO cache_search (rowid, text) SELECT key, text || '  ' FROM cache_lines"
_UNINDEX = sql.text(
    "INSERT INTO cache_search (cache_search, rowid, text)"
    " SELECT 'delete', key, text || '  ' FROM cache_lines WHERE key IN :keys AND key <= :through"
).bindparams(sql.bindparam("keys", expanding=True))
# While the search index is being filled anew, this stamp says up to which line's key it goes.
_REFILLING = {"run": 0, "part": "search"}
_ALL_LINES = 2**62
# What one transaction takes at most, so that no recorder waits long for it.
ROWS_AT_A_TIME, CHARACTERS_AT_A_TIME = 1000, 200_000


class Checkpoint(NamedTuple):
    seq: int
    state: bytes
    blocks: dict[str, bytes]  # those that no earlier checkpoint of the same pass has stored


class RenderedLine(NamedTuple):
    seq: int
    micros: int
    buffer: str
    text: str


class RunDeletedError(StoreError):
    """A run was pruned while it was being indexed."""


class Cache:
    """One run's part of the derived tables. All writes but `drop` belong inside `writing`."""

    def __init__(self, run: StoredRecording) -> None:
        self._store, self._run = run.store, run.key

    @contextmanager
    def writing(self, patience: float = database.PATIENCE_SECONDS) -> Generator[None]:
        with self._store.writing(patience):
            if not self._store.execute(select(schema.log_runs.c.key).filter_by(key=self._run)):
                raise RunDeletedError(f"{self._store.path}: the run has just been pruned")
            yield

    def through(self, part: Part, stamp: str) -> int:
        """How far a part is filled; -1 if it is not, or was filled by other code."""
        stamps = cache_stamps.c
        query = select(stamps.last_seq).filter_by(run=self._run, part=part, stamp=stamp)
        last_seq = self._store.scalar(query)
        return -1 if last_seq is None else last_seq

    def stamp(self, part: Part, stamp: str, last_seq: int) -> None:
        row = {"run": self._run, "part": part, "stamp": stamp, "last_seq": last_seq}
        self._store.execute(sql.insert(cache_stamps).prefix_with("OR REPLACE"), row)

    def drop(
        self, part: Part, after: int = -1, patience: float = database.PATIENCE_SECONDS
    ) -> None:
        """Forget a part, or only what it holds beyond a seq."""
        _drop(self._store, self._run, part, after, patience)

    def replace(self, table: sql.TableClause, rows: Sequence[Mapping[str, Any]]) -> None:
        self._store.execute(sql.delete(table).filter_by(run=self._run))
        self.add(table, rows)

    def add(self, table: sql.TableClause, rows: Sequence[Mapping[str, Any]]) -> None:
        if rows:
            values = [{"run": self._run, **row} for row in rows]
            self._store.execute(sql.insert(table).prefix_with("OR IGNORE"), values)

    def add_lines(self, lines: Sequence[RenderedLine]) -> None:
        """Each text is kept once for each buffer, with the first seq that showed it."""
        newest = self._store.scalar(select(func.max(cache_lines.c.key))) or 0
        self.add(cache_lines, [{"digest": _digest(line), **line._asdict()} for line in lines])
        _index(self._store, newest, _indexed_through(self._store))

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


def holds(store: Store, run: int) -> bool:
    tables = (cache_stamps, *(table for tables in TABLES.values() for table in tables))
    return any(store.execute(select(t.c.run).filter_by(run=run).limit(1)) for t in tables)


def drop_runs(store: Store, runs: Sequence[int]) -> None:
    """Deleting from the search index would add tombstones that hold the text, so it is emptied."""
    _empty_the_index(store)
    for run in runs:
        for part in TABLES:
            _drop(store, run, part, -1, database.PATIENCE_SECONDS)
    _empty_the_index(store)  # a search may have begun to fill it meanwhile


def drop_all(store: Store) -> None:
    drop_runs(store, [run.key for run in store.recordings()])
    with store.writing():
        for table in (cache_stamps, *(table for tables in TABLES.values() for table in tables)):
            store.execute(sql.delete(table))
        store.execute(sql.text("INSERT INTO cache_search (cache_search) VALUES ('delete-all')"))


def index_lags(store: Store) -> bool:
    return _indexed_through(store) != _ALL_LINES


def refill_the_index(store: Store) -> None:
    lines = cache_lines.c
    while index_lags(store):
        with store.writing():
            through = _indexed_through(store)
            query = select(lines.key, func.length(lines.text)).where(lines.key > through)
            steps = _in_steps(store.execute(query.order_by(lines.key).limit(ROWS_AT_A_TIME)))
            if steps:
                _index(store, through, steps[0][-1])
                store.execute(
                    sql.update(cache_stamps).filter_by(**_REFILLING).values(last_seq=steps[0][-1])
                )
            else:
                store.execute(sql.delete(cache_stamps).filter_by(**_REFILLING))
        database.give_way()


def _empty_the_index(store: Store) -> None:
    store.execute(sql.text("PRAGMA secure_delete = FAST"))  # zeroing all its pages would take long
    try:
        with store.writing():
            store.execute(sql.text("INSERT INTO cache_search (cache_search) VALUES ('delete-all')"))
            row = {**_REFILLING, "stamp": "", "last_seq": 0}
            store.execute(sql.insert(cache_stamps).prefix_with("OR REPLACE"), row)
    finally:
        store.execute(sql.text("PRAGMA secure_delete = ON"))


def _indexed_through(store: Store) -> int:
    through = store.scalar(select(cache_stamps.c.last_seq).filter_by(**_REFILLING))
    return _ALL_LINES if through is None else through


def _index(store: Store, after: int, through: int) -> None:
    statement = sql.text(f"{_INDEX} WHERE key > :after AND key <= :through")
    store.execute(statement, {"after": after, "through": through})


def _in_steps(keys_and_lengths: Sequence[tuple[int, int]]) -> list[list[int]]:
    steps: list[list[int]] = []
    characters = 0
    for key, length in keys_and_lengths:
        if not steps or len(steps[-1]) == ROWS_AT_A_TIME or characters > CHARACTERS_AT_A_TIME:
            steps.append([])
            characters = 0
        steps[-1].append(key)
        characters += length
    return steps


def _drop(store: Store, run: int, part: Part, after: int, patience: float) -> None:
    with store.writing(patience):
        store.execute(sql.delete(cache_stamps).filter_by(run=run, part=part))
    for table in TABLES[part]:
        if "seq" in table.c or after < 0:
            _delete_in_steps(store, table, run, after)


def _delete_in_steps(store: Store, table: sql.TableClause, run: int, after: int) -> None:
    rowid = sql.literal_column("rowid", sql.Integer)
    bulk = next(
        (table.c[name] for name in ("text", "state", "rows") if name in table.c), table.c.run
    )
    query = select(rowid, func.length(bulk)).where(table.c.run == run).order_by(rowid)
    if after >= 0:
        query = query.where(table.c.seq > after)
    for keys in _in_steps(store.execute(query)):
        with store.writing():
            if table is cache_lines:  # another process may have deleted them, and reused their keys
                ours = select(table.c.key).where(table.c.key.in_(keys), table.c.run + 0 == run)
                keys = [key for (key,) in store.execute(ours)]
                store.execute(_UNINDEX, {"keys": keys, "through": _indexed_through(store)})
            store.execute(sql.delete(table).where(rowid.in_(keys), table.c.run + 0 == run))
        database.give_way()


def index_is_whole(store: Store) -> bool:
    """Every character of every line starts one trigram."""
    through = _indexed_through(store)
    trigrams = "SELECT coalesce(sum(cnt), 0) FROM cache_search_terms"
    characters = f"SELECT coalesce(sum(length(text)), 0) FROM cache_lines WHERE key <= {through}"
    return bool(store.scalar(sql.text(f"SELECT ({trigrams}) = ({characters})")))


def _digest(line: RenderedLine) -> int:
    digest = hashlib.blake2b(f"{line.buffer} {line.text}".encode(), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)
