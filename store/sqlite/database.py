"""Opens a store's file: refuses what is not ours untouched, creates it private, migrates it.

Nothing heavy is imported here, because the recorder opens a store before it starts
its child.
"""

import os
import sqlite3
import sys
import time
from collections.abc import Generator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from ... import migrations
from ...base.errors import DiskFullError, StoreError, StoreLockedError
from ...base.paths import expand_home, real_path
from . import disk_space
from .failures import LOCKED, as_store_error, failures

DEFAULT_PATH = Path(".ptyscope/store.db")
LOCK_TIMEOUT = 30.0
_APPLICATION_ID = int.from_bytes(b"PTYS")
_DURABLE = ("synchronous = FULL", "fullfsync = ON")  # macOS flushes the drive only with the second
_OLDEST_SQLITE = (3, 34)  # for the trigram tokenizer


def store_path(chosen: str | os.PathLike[str] | None = None) -> Path:
    named = chosen or os.environ.get("PTYSCOPE_STORE")
    return expand_home(named) if named else _nearest_store()


def _nearest_store() -> Path:
    """In this folder or the nearest above it, as git finds its own."""
    if not DEFAULT_PATH.parent.exists():
        for above in Path.cwd().parents:
            if _is_our_folder(above / DEFAULT_PATH.parent):
                return above / DEFAULT_PATH
    return DEFAULT_PATH


def _is_our_folder(folder: Path) -> bool:
    """Anyone can make one in /tmp, and would get what is recorded below it."""
    if not os.path.isdir(folder):  # noqa: PTH112 (unlike Path's, it is false if access is denied)
        return False
    return sys.platform == "win32" or folder.stat().st_uid == os.geteuid()


def live_folder(path: Path) -> Path:
    """Beside the store: the lock that orders commits, and a file for each writer that is at work."""
    real = real_path(path)
    return real.with_name(real.name + "-live")


def files_of(path: Path) -> tuple[Path, Path, Path]:
    """The store's file, its WAL and the WAL's index."""
    real = real_path(path)
    return real, Path(f"{real}-wal"), Path(f"{real}-shm")


def is_read_only(path: Path) -> bool:
    return not all(
        os.access(place, os.W_OK) and place.stat().st_mode & 0o222
        for place in (path, real_path(path).parent)
    )


def connect(path: Path, read_only: bool = False) -> sqlite3.Connection:
    real, wal, _ = files_of(path)
    if read_only and is_read_only(real) and not wal.exists():
        return _open(real, "immutable=1")  # or SQLite would need to create files beside it
    if read_only:
        return _open(real, "mode=ro")
    return _open(real, "mode=rw", *_DURABLE, "journal_size_limit = 16777216", "secure_delete = ON")


def _connect_on_a_full_disk(path: Path) -> sqlite3.Connection:
    """To read, with no room for the WAL's index. It may keep other programs out while it is open."""
    real, wal, _ = files_of(path)
    if not (wal.exists() and wal.stat().st_size):
        return _open(real, "immutable=1")
    return _open(real, "mode=rw", "locking_mode = EXCLUSIVE")


def without_a_host(uri: str) -> str:
    """SQLite refuses a URI with a host, so that of a UNC path goes into the URI's path."""
    return uri if uri.startswith("file:///") else uri.replace("file://", "file:////", 1)


def _open(real: Path, parameter: str, *pragmas: str) -> sqlite3.Connection:
    database = sqlite3.connect(
        f"{without_a_host(real.as_uri())}?{parameter}",
        uri=True,
        timeout=LOCK_TIMEOUT,
        isolation_level=None,
        check_same_thread=False,
    )
    try:
        for pragma in pragmas:
            database.execute(f"PRAGMA {pragma}")
        database.execute("PRAGMA schema_version")  # the first read opens the WAL, which can fail
    except BaseException:
        database.close()
        raise
    return database


def connect_to_read(path: Path) -> sqlite3.Connection:
    try:
        with failures(path):
            return connect(path, read_only=True)
    except DiskFullError:
        with failures(path):
            return _connect_on_a_full_disk(path)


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
        with commit_lock(path, LOCK_TIMEOUT):
            real, *beside = files_of(path)
            if not real.stat().st_size:
                for leftover in beside:  # of a deleted store, which a recorder may still have open
                    leftover.unlink(missing_ok=True)
            with closing(connect(path)) as database:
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
        real, wal, _ = files_of(path)
        if not wal.exists():
            try:
                with closing(_open(real, "immutable=1")) as database:
                    return _read_revision(database, path)
            except sqlite3.DatabaseError:
                if not live_folder(path).exists():
                    raise
        with closing(connect_to_read(path)) as database:
            return _read_revision(database, path)


def bring_up_to_date(database: sqlite3.Connection, path: Path) -> None:
    revision = _read_revision(database, path)
    if revision is None:
        _create_schema(database)
        revision = migrations.SQL_ONLY[-1]
    if revision == migrations.HEAD:
        return
    from ...migrations.upgrade import upgrade

    try:
        upgrade(database)
    except Exception as error:
        cause = getattr(error, "orig", error)  # SQLAlchemy wraps what SQLite raises
        kind = type(as_store_error(path, cause)) if isinstance(cause, sqlite3.Error) else StoreError
        raise kind(f"{path} could not be migrated and is as it was: {cause}") from error


def create_private(path: Path) -> None:
    folder = path.parent
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if folder.name == DEFAULT_PATH.parent.name and not (folder / ".gitignore").exists():
        (folder / ".gitignore").write_text("*\n")
    os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))


@contextmanager
def commit_lock(path: Path, timeout: float) -> Generator[None]:
    """SQLite up to 3.51.2 has a race between several writing processes; this keeps them apart."""
    live_folder(path).mkdir(mode=0o700, exist_ok=True)
    try:
        with FileLock(live_folder(path) / "commit", timeout).acquire(poll_interval=0.002):
            yield
    except Timeout:
        raise StoreLockedError(f"{path}: {LOCKED}") from None


@contextmanager
def transaction(
    database: sqlite3.Connection, path: Path | None, timeout: float = LOCK_TIMEOUT
) -> Generator[None]:
    """One write, whole or not at all. `path` is None for a private copy, which needs no lock."""
    with ExitStack() as stack:
        if path:
            stack.enter_context(commit_lock(path, timeout))
        database.execute(f"PRAGMA busy_timeout = {int(timeout * 1000)}")
        try:
            database.execute("BEGIN IMMEDIATE")
            pages = pragma(database, "page_count")
            yield
            if path and (now := pragma(database, "page_count")) > pages:
                page_size = pragma(database, "page_size")
                disk_space.require_room(path, pages * page_size, now * page_size)
            database.execute("COMMIT")
        finally:
            database.rollback()
            database.execute(f"PRAGMA busy_timeout = {int(LOCK_TIMEOUT * 1000)}")


def give_way() -> None:
    """Between two transactions of a long job: time for a waiting recorder to take the lock."""
    time.sleep(0.005)


def pragma(database: sqlite3.Connection, name: str) -> int:
    return database.execute(f"PRAGMA {name}").fetchone()[0]


def _read_revision(database: sqlite3.Connection, path: Path) -> str | None:
    application, objects = database.execute(
        "SELECT application_id, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id"
    ).fetchone()
    if not application and not objects:
        return None
    if application != _APPLICATION_ID:
        raise StoreError(f"{path} is not a ptyscope store; name another file with --store")
    try:
        (revision,) = database.execute("SELECT max(version_num) FROM alembic_version").fetchone()
    except sqlite3.DatabaseError:  # the page of its index is damaged
        (revision,) = database.execute("SELECT * FROM alembic_version NOT INDEXED").fetchone()
    if revision not in migrations.REVISIONS:
        raise StoreError(
            f"{path} was written by a newer ptyscope (format {revision}); upgrade to open it"
        )
    return revision


def _create_schema(database: sqlite3.Connection) -> None:
    """Does to an empty file what Alembic would, for the revisions that are only SQL."""
    if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        raise StoreError(f"SQLite {sqlite3.sqlite_version} is too old; ptyscope needs 3.34")
    database.execute("PRAGMA auto_vacuum = INCREMENTAL")  # so that the file can shrink in steps
    database.execute("PRAGMA journal_mode = WAL")
    with transaction(database, None):
        database.execute("CREATE TABLE alembic_version (version_num VARCHAR(32) PRIMARY KEY)")
        database.execute("INSERT INTO alembic_version VALUES (?)", (migrations.SQL_ONLY[-1],))
        for revision in migrations.SQL_ONLY:
            migrations.run_sql(database, revision)
