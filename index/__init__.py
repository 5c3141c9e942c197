"""Fills the derived tables from a replay, knows when they are stale, and answers from them."""
