"""Swaps a run's text for random text of the same shape, and drops all else that is private.

There is no cipher, so there is no key to find. Each letter and digit that was ever printed gets a
stand-in of its own, drawn at random. Two get the same one only if they are the same place in two
copies of one passage: a line and its successor in the ledger, or a stale line and its new copy.

It takes two passes. The tracer follows an audit, and sorts the characters into such classes. Then the
bytes are written again with a stand-in for each class. Events keep their numbers and their times.
"""
