"""The tables that queries are built from.

The migrations create them. A test checks that each is as it is described here.
"""

from sqlalchemy import Column, Integer, LargeBinary, MetaData, Table, Text

metadata = MetaData()
# The search index is a virtual table, which takes commands in place of DELETE.
EMPTY_THE_SEARCH_INDEX = "INSERT INTO cache_search (cache_search) VALUES ('delete-all')"

log_runs = Table(
    "log_runs",
    metadata,
    Column("key", Integer, primary_key=True),
    Column("id", Text, nullable=False),
    Column("name", Text),
    Column("added_at", Text, nullable=False),
)
log_events = Table(
    "log_events",
    metadata,
    Column("key", Integer, primary_key=True),
    Column("run", Integer, nullable=False),
    Column("seq", Integer, nullable=False),
    Column("micros", Integer, nullable=False),
    Column("kind", Text, nullable=False),
    Column("version", Integer, nullable=False),
    Column("payload", Text),
    Column("image", Text),
    Column("data", LargeBinary),
)
log_images = Table(
    "log_images",
    metadata,
    Column("sha256", Text, primary_key=True),
    Column("png", LargeBinary, nullable=False),
)
log_commits = Table(
    "log_commits",
    metadata,
    Column("run", Integer, primary_key=True),
    Column("last_seq", Integer, primary_key=True),
    Column("checksum", LargeBinary, nullable=False),
)
hidden_runs = Table(
    "hidden_runs",
    metadata,
    Column("run", Integer, primary_key=True),
    Column("id", Text, nullable=False),
    Column("job", Text, nullable=False),
)
heartbeats = Table(
    "heartbeats",
    metadata,
    Column("run", Integer, primary_key=True),
    Column("seen_at", Integer, nullable=False),
)

cache_stamps = Table(
    "cache_stamps",
    metadata,
    Column("run", Integer, primary_key=True),
    Column("part", Text, primary_key=True),
    Column("stamp", Text, nullable=False),
    Column("last_seq", Integer, nullable=False),
)
cache_checkpoints = Table(
    "cache_checkpoints",
    metadata,
    Column("run", Integer, nullable=False),
    Column("seq", Integer, nullable=False),
    Column("state", LargeBinary, nullable=False),
)
cache_blocks = Table(
    "cache_blocks",
    metadata,
    Column("run", Integer, nullable=False),
    Column("digest", Text, nullable=False),
    Column("rows", LargeBinary, nullable=False),
)
cache_states = Table(
    "cache_states",
    metadata,
    Column("run", Integer, nullable=False),
    Column("seq", Integer, nullable=False),
    Column("micros", Integer, nullable=False),
    Column("name", Text, nullable=False),
    Column("text", Text, nullable=False),
    Column("details", Text, nullable=False),
)
cache_lines = Table(
    "cache_lines",
    metadata,
    Column("key", Integer, primary_key=True),
    Column("run", Integer, nullable=False),
    Column("digest", Integer, nullable=False),
    Column("seq", Integer, nullable=False),
    Column("micros", Integer, nullable=False),
    Column("buffer", Text, nullable=False),
    Column("text", Text, nullable=False),
)
cache_checks = Table(
    "cache_checks",
    metadata,
    Column("run", Integer, nullable=False),
    Column("rule", Text, nullable=False),
    Column("state", Text, nullable=False),
    Column("seq", Integer, nullable=False),
    Column("outcome", Text, nullable=False),
    Column("reason", Text, nullable=False),
)
cache_findings = Table(
    "cache_findings",
    metadata,
    Column("run", Integer, nullable=False),
    Column("rule", Text, nullable=False),
    Column("severity", Text, nullable=False),
    Column("state", Text, nullable=False),
    Column("seq", Integer, nullable=False),
    Column("offset", Integer, nullable=False),
    Column("sequence", Text, nullable=False),
    Column("resize_seq", Integer),
    Column("lines", Text, nullable=False),
    Column("explanation", Text, nullable=False),
    Column("party", Text, nullable=False, server_default="unknown"),
    Column("advice", Text, nullable=False, server_default=""),
    Column("repeats", Integer, nullable=False, server_default="1"),
)
cache_audits = Table(
    "cache_audits",
    metadata,
    Column("run", Integer, primary_key=True),
    Column("audit", LargeBinary, nullable=False),
)
cache_line_digests = Table(
    "cache_sightings",
    metadata,
    Column("run", Integer, primary_key=True),
    Column("seq", Integer, primary_key=True),
    Column("digests", LargeBinary, nullable=False),
)
