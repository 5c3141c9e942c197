"""Judges a run from its log alone."""
