"""Every limit that a verdict depends on. The cache's stamp names them. Times are in microseconds."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Tolerances:
    # A line that is back this soon was never lost, and a copy that is gone this soon was no fault.
    # Faults that follow each other this closely have one cause.
    grace: int = 1_000_000
    # A repaint this soon after the first that answered a resize answers it too.
    answer_to_a_resize: int = 700_000
    # An agent may ask its server before it clears the screen as it was told to.
    clearing: int = 5_000_000
    # A program that is silent this long after a query was waiting for the reply.
    stall: int = 900_000
    # A size that reaches the other side this soon after a state was on its way.
    in_passing: int = 250_000
    # A screen that has not changed for this long is at rest.
    at_rest: int = 100_000
    # A window that is back at its size this soon shows the same data.
    round_trip: int = 5_000_000
    # A shell writes its prompt, and the modes that go with it, within this time.
    one_go: int = 10_000
    # A line with fewer letters and digits is too slight to miss.
    fewest_letters: int = 3
    # A line that begins with so many letters of the one that it is written over is its next version.
    same_start: int = 16
    # So many in a row are no accident: repaints, numbered lines, or lines that come again.
    a_series: int = 3
    # A repaint may leave out so many lines above it, such as an old footer, and print those before again.
    lines_looked_past: int = 20
    # So far up, a line may still have a copy. So many lost lines are looked for in all later output.
    lines_searched: int = 500
    # A host whose own limit is not known has kept enough history with so many rows.
    least_history: int = 1000
    # No program can draw in a terminal with fewer columns or rows.
    fewest_columns: int = 8
    fewest_rows: int = 2
    # A hidden terminal that is made narrower than this was fitted to a container with no size.
    narrowest_pane: int = 20
    # A row that is drawn from edge to edge may leave this many columns free.
    margin: int = 2
    # The widest scrollbar that a fit leaves room for.
    scrollbar_px: int = 20


TOLERANCES = Tolerances()
