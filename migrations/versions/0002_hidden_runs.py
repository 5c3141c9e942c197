"""Runs can be hidden while they are being imported or deleted."""

from alembic import context

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    context.config.attributes["run_sql"](revision)
