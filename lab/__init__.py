"""Drives a provider through a scenario, in a real window, and logs all evidence."""
