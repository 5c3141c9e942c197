"""Computes screens, frames and states from a log. No clock, no PTY, no network."""
