"""The store's schema, as Alembic revisions. Importing this does not import Alembic.

A revision usually just runs its file of SQL. Batch mode is never used: it drops a table's triggers, and those
are what keeps the log append-only.
"""

import sqlite3
from pathlib import Path

FOLDER = Path(__file__).parent
REVISIONS = ("0001", "0002", "0003")
# A new store gets these from their SQL files, without the half second that importing Alembic takes.
# A revision with Python steps ends this list, and Alembic runs it and all that follow.
SQL_ONLY = ("0001", "0002", "0003")
HEAD = REVISIONS[-1]


def run_sql(database: sqlite3.Connection, revision: str) -> None:
    """Statement by statement, since `executescript` would commit the caller's transaction."""
    statement = ""
    for line in (
        (FOLDER / "versions" / f"{revision}.sql")
        .read_text(encoding="utf-8")
        .splitlines(keepends=True)
    ):
        statement += line
        if sqlite3.complete_statement(statement):
            database.execute(statement)
            statement = ""
