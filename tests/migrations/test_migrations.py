import inspect
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from alembic.script import ScriptDirectory

from ptyscope import migrations
from ptyscope.migrations.upgrade import upgrade
from ptyscope.store.sqlite import database


def schema_of(connection):
    query = "SELECT name, sql FROM sqlite_master WHERE tbl_name <> 'alembic_version' ORDER BY name"
    rest = "SELECT version_num, application_id FROM alembic_version, pragma_application_id"
    return connection.execute(query).fetchall(), connection.execute(rest).fetchall()


def test_a_new_store_is_what_alembic_would_have_made(store):
    database.prepare(store)
    by_alembic = sqlite3.connect(":memory:", isolation_level=None)
    upgrade(by_alembic)
    with closing(by_alembic), closing(sqlite3.connect(store)) as created:
        assert schema_of(created) == schema_of(by_alembic)


def test_the_list_of_revisions_is_alembics():
    scripts = ScriptDirectory(str(migrations.FOLDER)).walk_revisions()
    assert tuple(script.revision for script in scripts)[::-1] == migrations.REVISIONS


def test_a_revision_that_is_taken_for_plain_sql_has_no_other_step():
    assert migrations.REVISIONS[: len(migrations.SQL_ONLY)] == migrations.SQL_ONLY
    for revision in migrations.SQL_ONLY:
        source = inspect.getsource(
            ScriptDirectory(str(migrations.FOLDER)).get_revision(revision).module.upgrade
        )
        assert source.splitlines()[1:] == ['    context.config.attributes["run_sql"](revision)']


def test_a_revision_with_python_steps_runs_for_a_new_store(store, monkeypatch):
    folder = Path(shutil.copytree(migrations.FOLDER, "later")).absolute()
    (folder / "versions/9000_next.py").write_text(
        f"from alembic import op\nrevision, down_revision = '9000', '{migrations.HEAD}'\n"
        "def upgrade():\n op.execute(f'CREATE VIEW answer AS SELECT {6 * 7}')\n"
    )
    monkeypatch.setattr("ptyscope.migrations.upgrade.FOLDER", folder)
    monkeypatch.setattr(migrations, "REVISIONS", (*migrations.REVISIONS, "9000"))
    monkeypatch.setattr(migrations, "HEAD", "9000")
    database.prepare(store)
    with closing(sqlite3.connect(store)) as created:
        assert created.execute("SELECT * FROM answer, alembic_version").fetchall() == [(42, "9000")]
