"""A row's text as one string for each cell."""

from collections.abc import Callable

COVERED = ""  # the right half of a wide character


def cells_of(text: str, width: Callable[[str], int]) -> list[str]:
    if text.isascii():
        return list(text)
    cells: list[str] = []
    base = 0
    for sign in text:
        if taken := width(sign):
            base = len(cells)
            cells += [sign, COVERED][:taken]
        elif cells:
            cells[base] += sign
    return cells
