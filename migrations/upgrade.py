"""Runs the revisions that a store lacks, in one transaction: all of them or none."""

import sqlite3
from functools import partial

from alembic import command
from alembic.config import Config
from sqlalchemy import StaticPool, create_engine

from . import FOLDER, run_sql


def upgrade(database: sqlite3.Connection) -> None:
    engine = create_engine("sqlite://", creator=lambda: database, poolclass=StaticPool)
    config = Config()
    config.set_main_option("script_location", str(FOLDER).replace("%", "%%"))
    with engine.begin() as connection:
        connection.exec_driver_sql("BEGIN IMMEDIATE")  # DDL is atomic only after an explicit BEGIN
        config.attributes["connection"] = connection
        config.attributes["run_sql"] = partial(run_sql, database)
        command.upgrade(config, "head")
