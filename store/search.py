"""Finds rendered lines in all runs, through the trigram index."""

from typing import Any

import sqlalchemy as sql

from .errors import PtyscopeError
from .store import Store

_TERMS = "SELECT term FROM cache_search_terms WHERE term >= :start AND term < :end LIMIT 2000"
_LINES = """
SELECT r.id AS run_id, r.name, l.seq, l.micros / 1e6 AS seconds, l.buffer, l.text
FROM cache_search s JOIN cache_lines l ON l.key = s.rowid JOIN log_runs r ON r.key = l.run
WHERE cache_search MATCH :query AND (:run IS NULL OR l.run = :run)
ORDER BY s.rowid DESC LIMIT :limit
"""


def search(store: Store, text: str, limit: int, run: int | None = None) -> list[dict[str, Any]]:
    """The newest first, whatever their case. A line that was still being typed is left out."""
    text = text.encode(errors="replace").decode().replace("\0", "")
    if not text.strip():
        raise PtyscopeError("give some text to search for")
    terms = [text]
    if len(text) < 3:  # the index knows only trigrams, so take all that start this way
        bounds = {"start": text.lower(), "end": text.lower() + "\U0010ffff"}
        terms = [row[0] for row in store.execute(sql.text(_TERMS), bounds)]
    query = " OR ".join('"' + term.replace('"', '""') + '"' for term in terms)
    values = {"query": query, "run": run, "limit": limit * 20}
    hits: list[dict[str, Any]] = []
    longer: dict[str, list[tuple[int, str]]] = {}
    for row in store.execute(sql.text(_LINES), values) if terms else ():
        later = longer.setdefault(row.run_id, [])
        grew = any(
            seq > row.seq and line.startswith(row.text) and line != row.text
            for seq, line in later[-1:]
        )
        later.append((row.seq, row.text))
        if not grew:
            hits.append(row._asdict())
        if len(hits) == limit:
            break
    return hits
