"""Opens a store's file: refuses what is not ours untouched, creates it private, migrates it.

Only the standard library is imported here, because the recorder opens a store before it starts
its child.
"""

import os
import sqlite3
import sys
import time
from collections.abc import Generator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from .. import migrations
from .errors import StoreError

DEFAULT_PATH = Path(".ptyscope/store.db")
PATIENCE_SECONDS = 30.0
INDEXED_AT_ONCE = 4 << 20  # a run with more output is indexed when it is first asked for
_APPLICATION_ID = int.from_bytes(b"PTYS")
_OLDEST_SQLITE = (3, 34)  # for the trigram tokenizer


def store_path(chosen: str | os.PathLike[str] | None = None) -> Path:
    return Path(chosen or os.environ.get("PTYSCOPE_STORE") or DEFAULT_PATH).expanduser()


def live_folder(path: Path) -> Path:
    """Beside the store: the lock that orders commits, and a pipe for each run being recorded."""
    real = path.resolve()
    return real.with_name(real.name + "-live")


def is_read_only(path: Path) -> bool:
    return not all(
        os.access(place, os.W_OK) and place.stat().st_mode & 0o222
        for place in (path, path.resolve().parent)
    )


def connect(path: Path, read_only: bool = False) -> sqlite3.Connection:
    real = path.resolve()
    address = real.as_uri() + ("?mode=ro" if read_only else "?mode=rw")
    if read_only and is_read_only(real) and not Path(f"{real}-wal").exists():
        address += "&immutable=1"  # or SQLite would need to create files beside it
    database = sqlite3.connect(
        address, uri=True, timeout=PATIENCE_SECONDS, isolation_level=None, check_same_thread=False
    )
    if not read_only:
        database.execute("PRAGMA synchronous = FULL")
        database.execute("PRAGMA journal_size_limit = 16777216")
    return database


def prepare(path: Path) -> None:
    """Make sure that `path` is a writable store in today's format."""
    with failures(path):
        if not path.exists():
            create_private(path)
        revision = revision_of(path)
        if is_read_only(path):
            raise StoreError(f"{path} is read-only; name another store with --store")
        if revision == migrations.HEAD:
            return
        if revision is None:
            path.chmod(0o600)
        with commit_lock(path, PATIENCE_SECONDS), closing(connect(path)) as database:
            bring_up_to_date(database, path)


def revision_of(path: Path) -> str | None:
    """A store's format, or None for an empty file. Anything else is refused, and left as it is."""
    with failures(path):
        if not path.is_file():
            raise StoreError(f"{path} is not a file; --store takes the path of an SQLite file")
        if not path.stat().st_size:
            return None
        # Closing a read-only connection leaves the WAL's two files behind, so a file that has none
        # is read as immutable. If another process is at work on it, that may see it half made.
        if not Path(f"{path.resolve()}-wal").exists():
            address = path.resolve().as_uri() + "?immutable=1"
            try:
                with closing(sqlite3.connect(address, uri=True)) as database:
                    return _read_revision(database, path)
            except sqlite3.DatabaseError:
                if not live_folder(path).exists():
                    raise
        with closing(connect(path, read_only=True)) as database:
            return _read_revision(database, path)


def bring_up_to_date(database: sqlite3.Connection, path: Path) -> None:
    revision = _read_revision(database, path)
    if revision is None:
        _create_schema(database)
    if revision in (None, migrations.HEAD):
        return
    from ..migrations.upgrade import upgrade

    try:
        upgrade(database)
    except Exception as error:
        raise StoreError(f"{path} could not be migrated and is as it was: {error}") from error


def create_private(path: Path) -> None:
    folder = path.parent
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if folder.name == DEFAULT_PATH.parent.name and not (folder / ".gitignore").exists():
        (folder / ".gitignore").write_text("*\n")
    os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))


@contextmanager
def commit_lock(path: Path, patience: float) -> Generator[None]:
    """SQLite up to 3.51.2 has a race between several writing processes; this keeps them apart."""
    if sys.platform == "win32":
        yield
        return
    import fcntl

    live_folder(path).mkdir(mode=0o700, exist_ok=True)
    descriptor = os.open(live_folder(path), os.O_RDONLY)
    deadline = time.monotonic() + patience
    try:
        while True:
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                if time.monotonic() >= deadline:
                    raise sqlite3.OperationalError("database is locked") from None
                time.sleep(0.002)
        try:
            yield
        finally:
            fcntl.flock(descriptor, fcntl.LOCK_UN)  # a forked child may hold a copy
    finally:
        os.close(descriptor)


@contextmanager
def transaction(
    database: sqlite3.Connection, path: Path | None, patience: float = PATIENCE_SECONDS
) -> Generator[None]:
    """One write, whole or not at all. `path` is None for a private copy, which needs no lock."""
    with ExitStack() as stack:
        if path:
            stack.enter_context(commit_lock(path, patience))
        database.execute(f"PRAGMA busy_timeout = {int(patience * 1000)}")
        try:
            database.execute("BEGIN IMMEDIATE")
            yield
            database.execute("COMMIT")
        finally:
            database.rollback()
            database.execute(f"PRAGMA busy_timeout = {int(PATIENCE_SECONDS * 1000)}")


@contextmanager
def failures(path: Path) -> Generator[None]:
    """Words what SQLite and the file system raise."""
    try:
        yield
    except sqlite3.Error as error:
        raise StoreError(f"{path}: {describe(error)}") from error
    except BrokenPipeError:
        raise
    except OSError as error:
        raise StoreError(f"{path}: {error.strerror}") from error


def describe(error: BaseException) -> str:
    message = str(error)
    if "not a database" in message:
        return "this is not a ptyscope store; name another file with --store"
    if "locked" in message:
        return "the store is locked by another program; end its transaction and try again"
    if "full" in message:
        return "the disk is full"
    if "I/O" in message:
        return "the disk refused a write or a read (is it full?)"
    if "malformed" in message:
        return "the store is damaged; `ptyscope store check` says how far"
    return message


def _read_revision(database: sqlite3.Connection, path: Path) -> str | None:
    application, objects = database.execute(
        "SELECT application_id, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id"
    ).fetchone()
    if not application and not objects:
        return None
    if application != _APPLICATION_ID:
        raise StoreError(f"{path} is not a ptyscope store; name another file with --store")
    (revision,) = database.execute("SELECT max(version_num) FROM alembic_version").fetchone()
    if revision not in migrations.REVISIONS:
        raise StoreError(
            f"{path} was written by a newer ptyscope (format {revision}); upgrade to open it"
        )
    return revision


def _create_schema(database: sqlite3.Connection) -> None:
    """What Alembic would do to an empty file, without the half second that importing it takes."""
    if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        raise StoreError(f"SQLite {sqlite3.sqlite_version} is too old; ptyscope needs 3.34")
    database.execute("PRAGMA journal_mode = WAL")
    with transaction(database, None):
        database.execute("CREATE TABLE alembic_version (version_num VARCHAR(32) PRIMARY KEY)")
        database.execute("INSERT INTO alembic_version VALUES (?)", (migrations.HEAD,))
        for revision in migrations.REVISIONS:
            migrations.run_sql(database, revision)
