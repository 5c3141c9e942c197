"""Copies runs from one store to another: a backup, and a merge."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from ...base.errors import PtyscopeError, StoreDamagedError
from ...base.file_names import is_packed
from ...base.progress import Progress, silent
from ..recording import Recording, StreamedRecording
from ..sqlite import database, liveness
from ..sqlite.failures import failures
from ..sqlite.schema import log_runs
from ..sqlite.store_file import StoreFile
from ..sqlite.stored_recording import StoredRecording
from . import addition, verification
from .verification import Verified


@dataclass(slots=True)
class Merged:
    added: list[StoredRecording] = field(default_factory=list[StoredRecording])
    # These were still being recorded when they were last merged.
    extended: list[StoredRecording] = field(default_factory=list[StoredRecording])
    known: int = 0
    # The new ids of added runs whose own id belongs to a different run here.
    renamed: dict[str, str] = field(default_factory=dict[str, str])
    damaged: list[Verified] = field(default_factory=list[Verified])

    @property
    def left_out(self) -> list[Verified]:
        return [verified for verified in self.damaged if not verified.can_be_copied]


def backup(store: StoreFile, target: Path) -> Merged | None:
    """A copy as of one moment. Copying the file would leave out what is still in its WAL.

    Of a damaged store it copies the runs that are whole, and returns how that went.
    """
    if target.exists() and (not target.is_file() or target.stat().st_size):
        raise PtyscopeError(f"{target} is there already; name a new file")
    if is_packed(target):
        raise PtyscopeError(f"{target}: a backup is a store, and is not packed; name it .db")
    real = database.files_of(target)[0]
    with failures(target):
        database.create_private(real)
        real.chmod(0o600)
    try:
        try:
            _copy_the_file(store, target)
        except StoreDamagedError:
            real.write_bytes(b"")
            with closing(StoreFile(target, create=True)) as copy:
                return merge(copy, store)
    except BaseException:
        real.unlink(missing_ok=True)
        raise
    return None


def merge(store: StoreFile, source: StoreFile, progress: Progress = silent) -> Merged:
    """Add the runs that the store lacks. Each is verified first, and a damaged one is left out."""
    merged = Merged()
    new: list[Recording] = []
    runs = verification.list_runs(source)
    for listed in progress(runs, len(runs), "comparing") if runs[1:] else runs:
        verified = verification.verify(listed, progress)
        if verified.problem:
            merged.damaged.append(verified)
        if not verified.can_be_copied:
            continue
        run = verified.run
        run_id, ours = _counterpart(store, run)
        if ours is None:
            new.append(
                StreamedRecording(run.with_progress(progress, "adding").events, run.name, run_id)
            )
            if run_id != run.id:
                merged.renamed[run.id] = run_id
        elif ours.last_seq < run.last_seq and not liveness.is_alive(store.path, run_id):
            addition.extend(ours, run)
            merged.extended += store.recordings(log_runs.c.key == ours.key)
        else:
            merged.known += 1
    if new:
        merged.added = addition.add(store, new, progress)
    return merged


def _copy_the_file(store: StoreFile, target: Path) -> None:
    with failures(target):
        # A name that is not UTF-8 cannot be bound as text.
        store.raw.execute("VACUUM INTO CAST(? AS TEXT)", (os.fsencode(target.absolute()),))
        with closing(database.connect(target)) as copy:
            copy.execute("PRAGMA journal_mode = WAL")


def _counterpart(store: StoreFile, run: StoredRecording) -> tuple[str, StoredRecording | None]:
    """The id that a run has or gets in the store, and our copy of it if there is one."""
    for run_id in _ids_for(run.id):
        found = store.recordings(log_runs.c.id == run_id)
        if not found:
            return run_id, None
        if all(
            ours == theirs for ours, theirs in zip(found[0].events(), run.events(), strict=False)
        ):
            return run_id, found[0]
    raise AssertionError("the ids never end")


def _ids_for(run_id: str) -> Iterator[str]:
    """Its own, and then others that depend on it alone, so that a second merge finds the run."""
    yield run_id
    for number in count(1):
        yield hashlib.sha256(f"{run_id}:{number}".encode()).hexdigest()[:32]
