"""The tables, as queries see them. `migrations` creates them, and a test holds the two equal."""

from sqlalchemy import TableClause, column, table


def _table(name: str, columns: str) -> TableClause:
    return table(name, *map(column, columns.split()))


log_runs = _table("log_runs", "key id name added_at")
log_events = _table("log_events", "key run seq micros kind version payload image data")
log_images = _table("log_images", "sha256 png")
log_commits = _table("log_commits", "run last_seq checksum")
hidden_runs = _table("hidden_runs", "run id job")
heartbeats = _table("heartbeats", "run seen_at")

cache_stamps = _table("cache_stamps", "run part stamp last_seq")
cache_checkpoints = _table("cache_checkpoints", "run seq state")
cache_blocks = _table("cache_blocks", "run digest rows")
cache_states = _table("cache_states", "run seq micros name text details")
cache_lines = _table("cache_lines", "key run digest seq micros buffer text")
cache_checks = _table("cache_checks", "run rule state seq outcome reason")
cache_findings = _table(
    "cache_findings", "run rule severity state seq offset sequence resize_seq lines explanation"
)
