"""Audits are kept whole, and lines are listed by where they were on screen."""

from alembic import context

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    context.config.attributes["run_sql"](revision)
