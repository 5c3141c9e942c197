"""Infers faults in rows from a recording that has no reference.

A program that draws inline keeps a finished transcript above a live region. Four steps judge each paint:

1. `standing` says what each line is: finished, live, foreign or unknown.
2. Each mechanism is a function from a `Repaint` to what its bytes show. It changes nothing, and knows
   of no other. They are in `losses`, `stale_copies` and `garbling`.
3. `table` turns a mechanism and a standing into a rule and a severity.
4. `judge` applies the reasons not to judge, and hands the rest on as faults.
"""
