"""Reads an agent's activity from its screen."""
