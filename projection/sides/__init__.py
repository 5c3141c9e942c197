"""A two-sided run holds what the PTY gave out, and what the host's renderer got.

The PTY's side has the ordinary events, so all that reads a run reads that side.
"""
