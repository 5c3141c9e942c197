"""A store, and the way from a RUN as the user names it to a run."""

import os
import re
import threading
import warnings
import weakref
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from ..audit.run import Run
from ..base.errors import StoreError
from ..base.progress import Progress, silent
from ..projection.replay import new_terminal
from ..store.derived.cache import CachePart
from ..store.derived.search import search
from ..store.derived.user_sql import Table, run_query
from ..store.formats.imports import name_probe_logs_apart, read_files
from ..store.formats.reader import read_recording
from ..store.maintenance import addition, deletion
from ..store.recording import Recording
from ..store.sqlite.database import store_path
from ..store.sqlite.store_file import StoreFile, no_such_run
from . import indexer
from .indexed_run import IndexedRun

PathLike = str | os.PathLike[str]
Warn = Callable[[str], None]
_VIEWS_OF: dict[CachePart, str] = {"projection": "states|lines", "audit": "checks|findings"}
_shared = weakref.WeakValueDictionary[tuple[object, ...], StoreFile]()


class Store:
    """One SQLite file of many runs. Use it in a `with` block, or close it."""

    def __init__(
        self, path: PathLike | None = None, progress: Progress = silent, warn: Warn = warnings.warn
    ) -> None:
        self.warn = warn
        self.path = store_path(path)
        self.log, self.progress = StoreFile(self.path), progress
        with suppress(StoreError):
            deletion.delete_abandoned(self.log)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.log.close()

    def runs(self) -> list[dict[str, Any]]:
        """The rows of the `runs` view, oldest first."""
        return self.log.summaries()

    def run(self, reference: str = "last") -> IndexedRun:
        """A run by its id or a prefix of that, its name, or "last"."""
        recording = self.log.find(reference)
        if recording is None:
            raise no_such_run(self.path, reference)
        return IndexedRun(recording, self.progress)

    def sql(self, query: str) -> list[dict[str, Any]]:
        """Run a read-only query against the views. A column's name that repeats gets a number."""
        table = self.query(query)
        names = table.distinct_columns
        return [dict(zip(names, row, strict=True)) for row in table.rows]

    def search(self, text: str, limit: int = 100, run: str | None = None) -> list[dict[str, Any]]:
        """Rendered lines that hold a text, newest first, each with its run and a seq that shows it."""
        indexer.refresh(self.log, ["projection"], self.progress, searching=True, warn=self.warn)
        only = self.log.find(run) if run else None
        if run and only is None:
            raise no_such_run(self.path, run)
        return search(self.log, text, limit, only.key if only else None)

    def query(self, query: str) -> Table:
        parts: list[CachePart] = [
            part
            for part, views in _VIEWS_OF.items()
            if re.search(rf"\b({views}|indexed_through)\b", query, re.IGNORECASE)
        ]
        if parts:
            indexer.refresh(self.log, parts, self.progress, warn=self.warn)
        return run_query(self.log, query)

    def add(self, *recordings: Recording) -> list[IndexedRun]:
        """Store whole recordings, all of them or none."""
        for recording in recordings:
            new_terminal(2, 1, recording.started.options)
        self.make_writable()
        added = addition.add(self.log, recordings, self.progress)
        for recording in self.progress(added, len(added), "indexing"):
            indexer.index_if_small(recording, self.progress)
        return [IndexedRun(recording, self.progress) for recording in added]

    def import_file(
        self, path: PathLike, name: str | None = None, size: tuple[int, int] | None = None
    ) -> Run:
        recordings = read_files([os.fspath(path)], self.warn, name, size, progress=self.progress)
        if not name:
            name_probe_logs_apart(recordings, self.runs)
        return self.add(*recordings)[0]

    def make_writable(self) -> None:
        """Create the store if it is not there. A read-only one is an error."""
        if self.log.read_only or self.log.private:
            writable = StoreFile(self.path, create=True)
            self.log.close()
            self.log = writable


def shared_store(path: Path) -> StoreFile:
    """One connection for all the runs that a thread loads. It closes when the last of them goes."""
    try:
        status = path.stat()
    except OSError:
        return StoreFile(path)
    key = (path.absolute(), status.st_dev, status.st_ino, os.getpid(), threading.get_ident())
    opened = _shared.get(key)
    if opened is None or opened.read_only:  # a copy or an immutable file shows no later run
        opened = _shared[key] = StoreFile(path.absolute())
    return opened


def open_store(path: PathLike | None = None) -> Store:
    """The store at `path`, else at PTYSCOPE_STORE, else the nearest .ptyscope/store.db."""
    return Store(path)


def load_run(
    reference: PathLike,
    store: Store | PathLike | None = None,
    size: tuple[int, int] | None = None,
    warn: Warn | None = None,
    progress: Progress = silent,
) -> Run:
    """A run by id, name or "last", or a recording's path, which is read without being stored."""
    text = os.fspath(reference)
    warn = warn or (store.warn if isinstance(store, Store) else warnings.warn)
    is_file = text == "-" or (os.path.exists(text) and not Path(text).is_dir())  # noqa: PTH110
    # A bare word is a run's name first, even if a file has that name too.
    if not (is_file and (re.search(r"[./\\]|^-$", text) or not isinstance(reference, str))):
        path = store.path if isinstance(store, Store) else store_path(store)
        log = store.log if isinstance(store, Store) else shared_store(path)
        if found := log.find(text):
            return IndexedRun(found, store.progress if isinstance(store, Store) else progress)
        if not is_file:
            raise no_such_run(path, text)
    return Run(read_recording(text, warn, size, progress=progress), progress=progress)
