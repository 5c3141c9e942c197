import errno
import gc
import sqlite3
import stat
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from ptyscope.api import PtyscopeError, load_run, open_store
from ptyscope.store.derived.user_sql import VIEWS
from ptyscope.store.events import Mark, Screenshot
from ptyscope.store.sqlite import schema
from ptyscope.store.sqlite.failures import as_store_error
from support import cli, cli_json, need, recording


@pytest.fixture
def filled(store):
    with open_store() as opened:
        opened.add(recording("hello\r\n", Mark("here"), Screenshot(b"png", "here")))
    return store


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE log_events SET micros = 1",
        "DELETE FROM log_events WHERE seq = 1",
        "DELETE FROM log_events",
        "REPLACE INTO log_events SELECT * FROM log_events WHERE seq = 1",
        "INSERT INTO log_events (run, seq, micros, kind, version) VALUES (1, 5, 0, 'mark', 1)",
        "INSERT INTO log_events (run, seq, micros, kind, version) VALUES (9, 0, 0, 'mark', 1)",
        "UPDATE log_runs SET name = 'other'",
        "DELETE FROM log_runs",
        "REPLACE INTO log_runs SELECT * FROM log_runs",
        "UPDATE log_images SET png = x''",
        "DELETE FROM log_images",
        "REPLACE INTO log_images SELECT sha256, x'00' FROM log_images",
        "UPDATE log_commits SET checksum = x''",
        "DELETE FROM log_commits",
        "REPLACE INTO log_commits SELECT * FROM log_commits",
    ],
)
def test_the_database_itself_refuses_to_change_the_log(filled, statement):
    with closing(sqlite3.connect(filled)) as database:  # noqa: SIM117
        with pytest.raises(sqlite3.IntegrityError, match="append-only"):
            database.execute(statement)


def test_a_new_store_is_private_in_wal_mode_and_ignores_itself_in_git(tmp_path, monkeypatch):
    monkeypatch.delenv("PTYSCOPE_STORE")
    with open_store() as opened:
        opened.add(recording("x"))
        files = list((tmp_path / ".ptyscope").glob("store.db*"))
        modes = {stat.S_IMODE(file.stat().st_mode) for file in files if file.is_file()}
        assert opened.sql("PRAGMA journal_mode") == [{"journal_mode": "wal"}]
    assert modes == {0o600}
    assert (tmp_path / ".ptyscope/.gitignore").read_text() == "*\n"


def test_reading_commands_create_no_store(store):
    assert cli_json("runs") == []
    assert "no store" in cli("show", "last", status=2).stderr
    assert not store.exists()


def make_foreign(path):
    with closing(sqlite3.connect(path)) as database:
        database.executescript("PRAGMA journal_mode = WAL; CREATE TABLE runs (id)")


def make_newer(path):
    with open_store(path) as opened:
        opened.add(recording("x"))
    with closing(sqlite3.connect(path)) as database:
        database.executescript("UPDATE alembic_version SET version_num = '9999'")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda path: path.write_text("some notes\n" * 40), "not a ptyscope store"),
        (make_foreign, "not a ptyscope store"),
        (make_newer, "newer ptyscope"),
    ],
)
@pytest.mark.parametrize("command", [["runs"], ["record", "--", "true"]])
def test_what_is_not_our_store_is_refused_untouched(store, make, message, command):
    make(store)
    before = store.read_bytes(), store.stat().st_mode, sorted(store.parent.iterdir())
    assert message in cli(*command, status=2).stderr
    assert (store.read_bytes(), store.stat().st_mode, sorted(store.parent.iterdir())) == before


def test_the_tables_that_queries_use_are_those_that_the_migrations_make(filled):
    with open_store() as opened:
        made = opened.sql("SELECT name FROM sqlite_master WHERE type = 'table'")
        not_ours = ("cache_search", "sqlite_", "alembic_")  # FTS5, SQLite and Alembic keep these
        assert {t["name"] for t in made if not t["name"].startswith(not_ours)} == set(
            schema.metadata.tables
        )
        for name, table in schema.metadata.tables.items():
            found = opened.sql(f"PRAGMA table_info({name})")
            assert [
                (c["name"], c["type"], not (c["notnull"] or c["pk"]), bool(c["pk"])) for c in found
            ] == [(c.name, str(c.type), c.nullable, c.primary_key) for c in table.c]


def test_the_views_work_in_the_plain_shell(filled):
    need("sqlite3")
    query = "; ".join(f"SELECT count(*) FROM (SELECT * FROM {view} LIMIT 1)" for view in VIEWS)
    counts = subprocess.check_output(["sqlite3", filled, query], text=True).split()
    assert dict(zip(VIEWS, counts, strict=True)) == dict.fromkeys(VIEWS, "1") | {"findings": "0"}


def test_a_screenshot_is_stored_once_for_each_content(filled):
    with open_store() as opened:
        opened.add(recording(Screenshot(b"png", "a"), Screenshot(b"other", "b")))
        assert opened.sql("SELECT count(*) AS n FROM screenshots") == [{"n": 3}]
        assert opened.sql("SELECT count(*) AS n FROM log_images") == [{"n": 2}]


def test_a_run_is_found_by_id_prefix_name_or_last():
    with open_store() as opened:
        first, second, third = opened.add(*(recording("x", name=name) for name in "aab"))
        assert opened.run(first.id[:8]).id == opened.run(first.id).id == first.id
        assert opened.run("a").id == second.id
        assert opened.run("last").id == third.id
        with pytest.raises(PtyscopeError, match="neither a file nor a run"):
            opened.run("nothing")


@pytest.mark.parametrize(
    "statement",
    [
        "DELETE FROM cache_lines",
        "DELETE FROM runs",
        "DROP VIEW runs",
        "CREATE TABLE t (x)",
        "ATTACH 'other.db' AS other",
        "VACUUM INTO 'other.db'",
        "PRAGMA query_only = OFF",
        "PRAGMA journal_mode = DELETE",
    ],
)
def test_sql_changes_nothing(filled, statement):
    with open_store() as opened, pytest.raises(PtyscopeError, match="read-only"):
        opened.sql(statement)
    assert not (filled.parent / "other.db").exists()


@pytest.mark.slow
def test_sql_prints_a_table_json_or_csv(filled):
    query = "SELECT name, seq, text FROM states, json_each('[1]')"
    assert cli("sql", query).stdout.split()[:5] == ["name", "seq", "text", "here", "2"]
    assert cli_json("sql", query) == [{"name": "here", "seq": 2, "text": "hello" + "\n" * 7}]
    assert cli("sql", "--csv", "SELECT text, 1 AS n FROM lines").stdout == "text,n\nhello,1\n"
    assert "the views are" in cli("sql", "SELECT * FROM absent", status=2).stderr


@pytest.mark.parametrize("word", ["authorization", "readonly", "cannot modify", "full", "locked"])
def test_an_error_is_not_judged_by_the_users_own_words(filled, word):
    with open_store() as opened, pytest.raises(PtyscopeError) as raised:
        opened.sql(f"SELECT [{word}] FROM runs")
    assert str(raised.value) == f"SQL: no such column: {word}"


@pytest.mark.parametrize("folder", ["fullstack", "locked", "malformed", "I/O"])
def test_an_error_is_not_judged_by_the_words_in_a_path(folder):
    path = Path(folder, "store.db")
    error = PermissionError(errno.EACCES, "Permission denied", str(path))
    assert str(as_store_error(path, error)) == f"{path}: Permission denied"
    assert "disk is full" in str(as_store_error(path, OSError(errno.ENOSPC, "No space")))


def test_columns_with_one_name_are_all_kept(filled):
    query = 'SELECT 1 AS a, 2 AS a, 3 AS "a:1", 4 AS a'
    with open_store() as opened:
        assert (
            opened.sql(query) == cli_json("sql", query) == [{"a": 1, "a:2": 2, "a:1": 3, "a:3": 4}]
        )


def test_loading_runs_leaves_no_file_open(filled):
    def open_files():
        return len(list(Path("/dev/fd").iterdir()))

    gc.disable()
    try:
        before = open_files()
        runs = [load_run("last") for _ in range(50)]
        assert open_files() <= before + 3
        assert all(run.screen().lines[0] == "hello" for run in runs)
        del runs
        assert open_files() == before
    finally:
        gc.enable()


def test_a_loaded_run_does_not_hide_a_later_one_or_a_new_store(filled):
    kept = [load_run("last")]
    for name in ("later", "in a new store"):
        cli("record", "--name", name, "--", "true")
        kept.append(load_run("last"))
        assert kept[-1].name == name
        for file in filled.parent.glob("store.db*"):
            if file.is_file():
                file.unlink()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["runs", "--store", "~nosuch/x.db"], "~nosuch is not the home folder of any user"),
        (["record", "--store", "loop", "--", "true"], "symbolic link"),
        (["record", "--store", "loop/x.db", "--", "true"], "loop"),
        (["export", "last", "-o", "loop"], "leads back to itself"),
        (["export", "last", "-o", "loop/x.cast"], "loop"),
        (["store", "backup", "loop"], "leads back to itself"),
        (["audit", "last", "--config", "home.toml"], "~nosuch is not the home folder"),
    ],
)
def test_a_path_that_leads_nowhere_is_an_error(filled, arguments, message):
    Path("loop").symlink_to("loop")
    Path("home.toml").write_text('providers = ["~nosuch/p"]')
    assert message in cli(*arguments, status=2).stderr
