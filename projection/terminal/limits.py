"""The most that a terminal may hold. A hundred bytes of output can ask for gigabytes."""

from collections.abc import Iterable

from .row import Row

MOST_CELLS = 32_000_000  # a full history of 100,000 rows, at 320 columns
MOST_ROWS_IN_A_RESIZE = 6_500_000  # such a history at 120 columns, cut into rows of two


class TooLargeError(Exception):
    pass


def check_cells(count: int) -> None:
    if count > MOST_CELLS:
        raise TooLargeError(f"the terminal would hold more than the limit of {MOST_CELLS:,} cells")


def check_a_resize(rows: Iterable[Row], columns: int) -> None:
    if cells_in(rows) // columns > MOST_ROWS_IN_A_RESIZE:
        raise TooLargeError(
            f"a resize would cut its cells into more than the limit of {MOST_ROWS_IN_A_RESIZE:,} rows"
        )


def cells_in(rows: Iterable[Row]) -> int:
    return sum(len(row.cells) for row in rows)
