"""Runs a user's SQL, which can read anything and change nothing."""

import sqlite3
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

from .errors import PtyscopeError
from .store import Store

VIEWS = ("runs", "events", "states", "lines", "screenshots", "checks", "findings")
_READING = {
    sqlite3.SQLITE_SELECT,
    sqlite3.SQLITE_READ,
    sqlite3.SQLITE_FUNCTION,
    sqlite3.SQLITE_RECURSIVE,
}
_DESCRIBING = {
    "table_info", "table_xinfo", "table_list", "index_list", "index_info",
    "integrity_check", "quick_check", "foreign_key_list",
}  # fmt: skip
_SETTINGS = {
    "journal_mode", "page_size", "page_count", "user_version", "application_id",
    "data_version", "freelist_count",
}  # fmt: skip


class Table(NamedTuple):
    columns: list[str]
    rows: Iterator[tuple[Any, ...]]


def run_query(store: Store, query: str) -> Table:
    """The rows must be read before the store is used again."""
    results = _results(store.raw, query)
    return Table(list(next(results)), results)


def _results(database: sqlite3.Connection, query: str) -> Iterator[tuple[Any, ...]]:
    """The column names, then the rows."""
    database.execute("PRAGMA query_only = ON")
    database.set_authorizer(_authorize)
    database.set_progress_handler(lambda: 0, 100_000)  # lets Ctrl-C in
    database.text_factory = partial(str, encoding="utf-8", errors="replace")
    try:
        cursor = database.execute(query)
        yield tuple(column[0] for column in cursor.description or ())
        yield from cursor
    except (sqlite3.Error, ValueError) as error:
        raise PtyscopeError(_describe(str(error))) from None
    finally:
        database.text_factory = str
        database.set_progress_handler(None, 0)
        database.set_authorizer(None)
        database.execute("PRAGMA query_only = OFF")


def _authorize(action: int, first: str | None, second: str | None, *_: str | None) -> int:
    if action == sqlite3.SQLITE_PRAGMA:
        name = (first or "").lower()
        allowed = name in _DESCRIBING or (name in _SETTINGS and second is None)
    else:  # SQLite asks to update its schema table when it opens json_each and the like
        allowed = action in _READING or (action, first) == (sqlite3.SQLITE_UPDATE, "sqlite_master")
    return sqlite3.SQLITE_OK if allowed else sqlite3.SQLITE_DENY


def _describe(message: str) -> str:
    if any(words in message for words in ("authoriz", "readonly", "cannot modify")):
        return "sql is read-only, and this statement would change something"
    if "no such table" in message:
        return f"{message} (the views are {', '.join(VIEWS)})"
    return f"SQL: {message}"
