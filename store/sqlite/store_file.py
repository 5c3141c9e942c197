"""One SQLite file of many runs: lists the runs, and finds one."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import sqlalchemy as sql
from sqlalchemy import func, select

from ...base.errors import PtyscopeError, StoreError
from . import liveness
from .connection import Connection
from .schema import heartbeats, log_events, log_runs
from .stored_recording import StoredRecording


class StoreFile(Connection):
    def __init__(self, path: Path, create: bool = False, read_only: bool = False) -> None:
        super().__init__(path, create, read_only)
        with suppress(StoreError):  # a damaged store must still open, to be checked
            self._end_heartbeats_of_dead_writers()

    def summaries(self) -> list[dict[str, Any]]:
        """The `runs` view, oldest first."""
        rows = self.execute(sql.text("SELECT * FROM runs ORDER BY number"))
        summaries = [dict(zip(row._fields, row, strict=True)) for row in rows]
        for summary in summaries:
            if summary["status"] != "finished":
                live = liveness.is_alive(self.path, summary["id"])
                summary["status"] = "recording" if live else "interrupted"
        return summaries

    def recordings(self, *where: sql.ColumnElement[bool]) -> list[StoredRecording]:
        runs = log_runs.c
        last = select(func.max(log_events.c.seq)).where(log_events.c.run == runs.key)
        query = select(runs.key, runs.id, runs.name, last.scalar_subquery()).where(*where)
        return [StoredRecording(self, *row) for row in self.execute(query.order_by(runs.key))]

    def find(self, reference: str) -> StoredRecording | None:
        """A run by `last`, its id, its name (the newest of that name) or a prefix of its id."""
        runs = log_runs.c
        reference = reference.encode(errors="replace").decode()
        if reference == "last":
            found = self.recordings(runs.key == select(func.max(runs.key)).scalar_subquery())
        else:
            found = self.recordings(runs.id == reference) or self.recordings(runs.name == reference)
        if found or not re.fullmatch("[0-9a-f]+", reference):
            return found[-1] if found else None
        found = self.recordings(runs.id.between(reference, reference + "g"))
        if len(found) > 1:
            raise PtyscopeError(f'{len(found)} run ids start with "{reference}"; give more of one')
        return found[0] if found else None

    def _end_heartbeats_of_dead_writers(self) -> None:
        """The `runs` view goes by those, since SQL cannot see a lock."""
        beating = self.recordings(log_runs.c.key.in_(select(heartbeats.c.run)))
        dead = [run.key for run in beating if not liveness.is_alive(self.path, run.id)]
        if dead and self.writable:
            with self.writing(timeout=0.2):
                self.execute(sql.delete(heartbeats).where(heartbeats.c.run.in_(dead)))


def no_such_run(path: Path, reference: str) -> PtyscopeError:
    if not path.exists():
        return PtyscopeError(
            f'"{reference}" is not a file, and there is no store at {path}; '
            "record or import a run, or name a store with --store"
        )
    return PtyscopeError(
        f'"{reference}" is neither a file nor a run in {path}; `ptyscope runs` lists them'
    )
