"""Finds text among a screen's cells, and writes cells out for a snapshot."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby
from typing import NamedTuple

from .terminal import Glyphs, RowView, Span, Style

MASK = "░"
TextOrPattern = str | re.Pattern[str]


class Cell(NamedTuple):
    """One character, with any marks that combine with it."""

    text: str
    x: int
    y: int
    width: int
    style: Style


@dataclass(frozen=True, slots=True)
class Match:
    """Text on a screen. Its first cell is in column `x` and row `y`, counted from 0."""

    text: str
    x: int
    y: int
    width: int  # in cells
    style: Style  # of its first cell
    spans: tuple[Span, ...]  # its pieces of one style each
    middle: tuple[int, int]


def as_pattern(wanted: TextOrPattern) -> re.Pattern[str]:
    return re.compile(re.escape(wanted)) if isinstance(wanted, str) else wanted


def cells_of(row: RowView, y: int, columns: int, glyphs: Glyphs) -> list[Cell]:
    """From edge to edge."""
    cells: list[Cell] = []
    x = 0
    for span in row.spans or [Span(row.text, glyphs.text_width(row.text), Style())]:
        end = x + span.cells
        for character in span.text:
            width = glyphs.width(character)
            if width or not cells:
                cells.append(Cell(character, x, y, width, span.style))
            else:
                cells[-1] = cells[-1]._replace(text=cells[-1].text + character)
            x += width
        x = end
    return cells + [Cell(" ", blank, y, 1, Style()) for blank in range(x, columns)]


def find_all(
    rows: Sequence[RowView], grid: Sequence[list[Cell]], wanted: TextOrPattern
) -> Iterator[Match]:
    """Rows that the terminal has wrapped are one line. A pattern sees no blanks at a line's end."""
    lines: list[list[Cell]] = []
    for row, cells in zip(rows, grid, strict=True):
        if not (row.wrapped and lines):
            lines.append([])
        elif cells[0].width == 2 and lines[-1][-1].text == " ":  # it did not fit in the row above
            lines[-1].pop()
        lines[-1] += cells
    for line in lines:
        text = _text(line) if isinstance(wanted, str) else _text(line).rstrip(" ")
        for first, end in _matching(line, as_pattern(wanted), text):
            yield _match(line[first:end])


def dump(grid: Iterable[list[Cell]], styles: bool, masks: Sequence[re.Pattern[str]]) -> str:
    lines: list[str] = []
    for cells in grid:
        row = _masked(cells if styles else [cell._replace(style=Style()) for cell in cells], masks)
        pieces = [(style, _text(run)) for style, run in groupby(row, lambda cell: cell.style)]
        lines.append("".join(marked_up(*piece) for piece in pieces).rstrip(" "))
    return "\n".join(lines).rstrip("\n")


def _masked(cells: list[Cell], masks: Sequence[re.Pattern[str]]) -> list[Cell]:
    """What is masked may grow or shrink, so the padding on its row is cut to two spaces."""
    is_masked = False
    for mask in masks:
        for first, end in reversed(list(_matching(cells, mask, _text(cells).rstrip(" ")))):
            cells, is_masked = (
                [*cells[:first], cells[first]._replace(text=MASK), *cells[end:]],
                True,
            )
    if not is_masked:
        return cells
    return [cell for n, cell in enumerate(cells) if n < 2 or _text(cells[n - 2 : n + 1]) != "   "]


def _matching(
    cells: Sequence[Cell], pattern: re.Pattern[str], text: str
) -> Iterator[tuple[int, int]]:
    starts = list(accumulate((len(cell.text) for cell in cells), initial=0))
    for match in pattern.finditer(text):
        if match[0]:
            yield bisect_right(starts, match.start()) - 1, bisect_left(starts, match.end())


def _match(cells: Sequence[Cell]) -> Match:
    runs = [(style, list(run)) for style, run in groupby(cells, lambda cell: cell.style)]
    spans = tuple(Span(_text(run), sum(cell.width for cell in run), style) for style, run in runs)
    first, middle = cells[0], cells[(len(cells) - 1) // 2]
    width = sum(span.cells for span in spans)
    return Match(_text(cells), first.x, first.y, width, first.style, spans, (middle.x, middle.y))


def marked_up(style: Style, text: str) -> str:
    words = [
        name if value is True else f"{name}={value}"
        for name, value, usual in zip(Style._fields, style, Style(), strict=True)
        if value != usual
    ]
    return f"‹{' '.join(words)}›{text}‹/›" if words else text


def _text(cells: Iterable[Cell]) -> str:
    return "".join(cell.text for cell in cells)
