"""Runs a user's SQL, which can read anything and change nothing."""

import sqlite3
from collections.abc import Generator
from functools import partial
from typing import Any, NamedTuple

from ...base.errors import PtyscopeError, StoreError
from ..sqlite.failures import as_store_error, sqlite_code
from ..sqlite.store_file import StoreFile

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
    rows: Generator[tuple[Any, ...]]

    @property
    def distinct_columns(self) -> list[str]:
        """For use as keys: a name that is there again becomes "name:1", "name:2" and so on."""
        names: list[str] = []
        for column in self.columns:
            name, number = column, 0
            while name in names or (number and name in self.columns):
                number += 1
                name = f"{column}:{number}"
            names.append(name)
        return names


def run_query(store: StoreFile, query: str) -> Table:
    """The rows must be read before the store is used again."""
    results = _results(store, query)
    return Table(list(next(results)), results)


def _results(store: StoreFile, query: str) -> Generator[tuple[Any, ...]]:
    """The column names, then the rows."""
    database = store.raw
    database.execute("PRAGMA query_only = ON")
    database.set_authorizer(_authorize)
    database.set_progress_handler(lambda: 0, 100_000)  # lets Ctrl-C in
    database.text_factory = partial(str, encoding="utf-8", errors="replace")
    try:
        cursor = database.execute(query)
        yield tuple(column[0] for column in cursor.description or ())
        yield from cursor
    except (sqlite3.Error, ValueError) as error:
        raise _explained(store, error) from None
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


def _explained(store: StoreFile, error: sqlite3.Error | ValueError) -> PtyscopeError:
    # Two of these have no code of their own. They begin with SQLite's words, never the user's.
    message, code = str(error), sqlite_code(error) & 0xFF
    if code in (sqlite3.SQLITE_AUTH, sqlite3.SQLITE_READONLY) or message.startswith(
        "cannot modify"
    ):
        return PtyscopeError("sql is read-only, and this statement would change something")
    if message.startswith("no such table: "):
        return PtyscopeError(f"{message} (the views are {', '.join(VIEWS)})")
    if isinstance(error, sqlite3.Error):
        of_the_store = as_store_error(store.path, error)
        if type(of_the_store) is not StoreError:
            return of_the_store
    return PtyscopeError(f"SQL: {message}")
