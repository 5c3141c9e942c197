"""The first format: the log, its guards, the derived cache and the public views."""

from alembic import context

revision = "0001"
down_revision = None


def upgrade() -> None:
    context.config.attributes["run_sql"](revision)
