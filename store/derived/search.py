"""Finds rendered lines in all runs, through the trigram index."""

from typing import Any

import sqlalchemy as sql

from ...base.errors import PtyscopeError
from ..sqlite.store_file import StoreFile

_TERMS = "SELECT term FROM cache_search_terms WHERE term >= :start AND term < :end LIMIT 2000"
# Lines are stored as they leave the screen, which is nearly the order in which they came.
_LINES = """
SELECT r.id AS run_id, r.name, l.seq, l.micros / 1e6 AS seconds, l.buffer, l.text
FROM cache_lines l JOIN log_runs r ON r.key = l.run
WHERE l.key IN (
    SELECT s.rowid FROM cache_search s
    JOIN cache_lines l ON l.key = s.rowid JOIN log_runs r ON r.key = l.run
    WHERE cache_search MATCH :query AND (:run IS NULL OR l.run = :run)
    ORDER BY s.rowid DESC LIMIT :limit
)
ORDER BY l.run DESC, l.seq DESC, l.key DESC
"""


def search(store: StoreFile, text: str, limit: int, run: int | None = None) -> list[dict[str, Any]]:
    """The newest first, whatever their case."""
    text = text.encode(errors="replace").decode().replace("\0", "")
    if not text.strip():
        raise PtyscopeError("give some text to search for")
    terms = [text]
    if len(text) < 3:  # the index knows only trigrams, so take all that start this way
        bounds = {"start": text.lower(), "end": text.lower() + "\U0010ffff"}
        terms = [row[0] for row in store.execute(sql.text(_TERMS), bounds)]
    if not terms:
        return []
    query = " OR ".join('"' + term.replace('"', '""') + '"' for term in terms)
    rows = store.execute(sql.text(_LINES), {"query": query, "run": run, "limit": limit})
    return [row._asdict() for row in rows]
