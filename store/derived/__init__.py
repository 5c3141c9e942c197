"""The tables that are computed from the log, the search index, and users' SQL."""
