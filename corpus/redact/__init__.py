"""Finds and replaces what is private on a screen."""
