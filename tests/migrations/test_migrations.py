import sqlite3
from contextlib import closing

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
    with closing(sqlite3.connect(store)) as created:
        assert schema_of(created) == schema_of(by_alembic)


def test_the_list_of_revisions_is_alembics():
    scripts = ScriptDirectory(str(migrations.FOLDER)).walk_revisions()
    assert tuple(script.revision for script in scripts)[::-1] == migrations.REVISIONS
