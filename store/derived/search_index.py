"""Keeps the trigram index in step with the lines. `search` reads it."""

import sqlalchemy as sql
from sqlalchemy import func, select

from ..sqlite import database
from ..sqlite.connection import Connection
from ..sqlite.schema import EMPTY_THE_SEARCH_INDEX, cache_lines, cache_stamps
from .steps import ROWS_AT_A_TIME, in_steps

# Two trailing spaces give every character a trigram that starts with it; see `search`.
_INDEX = "INSERT INTO cache_search (rowid, text) SELECT key, text || '  ' FROM cache_lines"
_UNINDEX = sql.text(
    "INSERT INTO cache_search (cache_search, rowid, text)"
    " SELECT 'delete', key, text || '  ' FROM cache_lines WHERE key IN :keys AND key <= :through"
).bindparams(sql.bindparam("keys", expanding=True))
# While the search index is being filled anew, this stamp says up to which line's key it goes.
_REFILLING = {"run": 0, "part": "search"}
_ALL_LINES = 2**62


def add(store: Connection, after: int) -> None:
    """Index the lines with a higher key, inside the caller's transaction."""
    _index(store, after, _indexed_through(store))


def remove(store: Connection, keys: list[int]) -> None:
    """Before these lines are deleted, inside the caller's transaction."""
    store.execute(_UNINDEX, {"keys": keys, "through": _indexed_through(store)})


def is_whole(store: Connection) -> bool:
    """Every character of every line starts one trigram."""
    through = _indexed_through(store)
    trigrams = "SELECT coalesce(sum(cnt), 0) FROM cache_search_terms"
    characters = f"SELECT coalesce(sum(length(text)), 0) FROM cache_lines WHERE key <= {through}"
    return bool(store.scalar(sql.text(f"SELECT ({trigrams}) = ({characters})")))


def lags(store: Connection) -> bool:
    return _indexed_through(store) != _ALL_LINES


def refill(store: Connection) -> None:
    lines = cache_lines.c
    while lags(store):
        with store.writing():
            through = _indexed_through(store)
            query = select(lines.key, func.length(lines.text)).where(lines.key > through)
            steps = in_steps(store.execute(query.order_by(lines.key).limit(ROWS_AT_A_TIME)))
            if steps:
                _index(store, through, steps[0][-1])
                store.execute(
                    sql.update(cache_stamps).filter_by(**_REFILLING).values(last_seq=steps[0][-1])
                )
            else:
                store.execute(sql.delete(cache_stamps).filter_by(**_REFILLING))
        database.give_way()


def empty(store: Connection) -> None:
    store.execute(sql.text("PRAGMA secure_delete = FAST"))  # zeroing all its pages would take long
    try:
        with store.writing():
            store.execute(sql.text(EMPTY_THE_SEARCH_INDEX))
            row = {**_REFILLING, "stamp": "", "last_seq": 0}
            store.execute(sql.insert(cache_stamps).prefix_with("OR REPLACE"), row)
    finally:
        store.execute(sql.text("PRAGMA secure_delete = ON"))


def _indexed_through(store: Connection) -> int:
    through = store.scalar(select(cache_stamps.c.last_seq).filter_by(**_REFILLING))
    return _ALL_LINES if through is None else through


def _index(store: Connection, after: int, through: int) -> None:
    statement = sql.text(f"{_INDEX} WHERE key > :after AND key <= :through")
    store.execute(statement, {"after": after, "through": through})
