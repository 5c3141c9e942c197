"""Searches for faults by itself: it generates trials, runs them, and shrinks those that fail.

`variations` and `conversations` make scenarios, and run nothing. `trial` runs one and gives its verdict.
`shrinker` proposes plainer scenarios. Only `search` knows them all.
"""
