"""Cuts a recording down to the least that still has one finding."""
