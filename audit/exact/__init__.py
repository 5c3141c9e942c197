"""Verdicts that need no inference, because the run's log says what should be on screen.

A reference says *that* a line is wrong. `document`, `redraw` and `twin` each compare one kind of
reference with the terminal, and return mismatches. `causes` then asks the ledger *which byte* did it,
and `references` makes findings of the two.

A reference is no test of equality. Programs wrap, page, cut and fold on purpose, and show clocks. So
each comparison reports only what none of those can explain.
"""
