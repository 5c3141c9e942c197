"""Judges a run from its log alone."""

VERSION = 7  # of the rules; raising it makes stored checks and findings stale
