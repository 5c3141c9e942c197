"""Finds a finding's lines among a terminal's rows. The screen's first row is 0."""

from collections.abc import Iterable
from itertools import count
from typing import NamedTuple

from ...projection.terminal import Terminal
from ...projection.timeline.encoding import row_at
from ..verdict import Place
from .stage import Side


class Line(NamedTuple):
    rows: range
    text: str  # without spaces


def squeezed(text: str) -> str:
    return "".join(text.split())


def lines_of(terminal: Terminal, of_history: int) -> list[Line]:
    """Those with text, on the screen and in the last rows of history."""
    rows = terminal.last_rows(of_history)
    lines: list[Line] = []
    for y, row in enumerate(rows, start=terminal.rows - len(rows)):
        if row.wrapped and lines and lines[-1].rows.stop == y:
            lines[-1] = Line(
                range(lines[-1].rows.start, y + 1), lines[-1].text + squeezed(row.text)
            )
        elif row.text:
            lines.append(Line(range(y, y + 1), squeezed(row.text)))
    return lines


def rows_of(side: Side, places: Iterable[Place]) -> list[range]:
    """Where the audit saw them. A scroll within the same event may have moved them a little."""
    terminal, top = side.terminal, side.ledger.screen_top
    shifts = sorted(range(-terminal.rows, terminal.rows + 1), key=abs)
    found: list[range] = []
    last_shift = 0
    for row, height, text in places:
        wanted = squeezed(text)
        for shift in (last_shift, *shifts):
            y = row - top + shift
            # The ledger does not rewrap what is far up in history, so its height may be an old one.
            heights = (height, _height_of_the_line(terminal, y))
            if same := [n for n in heights if squeezed(terminal.text_of_rows(y, y + n)) == wanted]:
                last_shift, height = shift, same[0]
                break
        y = row - top + last_shift  # if it is nowhere, it has been edited where it stood
        if -terminal.history_rows <= y < terminal.rows:
            found.append(range(y, min(y + height, terminal.rows)))
    return found


def _height_of_the_line(terminal: Terminal, y: int) -> int:
    return next(height for height in count(1) if not row_at(terminal, y + height).wrapped)
