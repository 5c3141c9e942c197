"""Reads an agent's activity from its screen, and keeps the fixtures that test that."""
