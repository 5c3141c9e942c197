"""What a terminal shows at one moment, as plain values."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal, NamedTuple

from .cells import EMPTY, Glyphs
from .row import Row
from .styles import PLAIN, Pens, Style


class Cursor(NamedTuple):
    x: int  # equals the number of columns while a wrap is pending
    y: int


class Span(NamedTuple):
    """Neighbouring cells of one style."""

    text: str
    cells: int
    style: Style


class RowView(NamedTuple):
    text: str  # without trailing spaces
    wrapped: bool = False  # continues the row above
    gap: int = 0  # blank cells between the text and the next row, if that one continues this
    spans: tuple[Span, ...] = ()  # only when styles were asked for


@dataclass(frozen=True, slots=True)
class View:
    columns: int
    rows: int
    buffer: Literal["normal", "alternate"]
    cursor: Cursor
    screen: Sequence[RowView]
    history: Sequence[RowView] = ()
    title: str = ""

    @property
    def text(self) -> str:
        """The screen, with soft wraps joined."""
        return "\n".join(join_wraps(self.screen))

    @property
    def lines(self) -> list[str]:
        """History and screen, with soft wraps joined."""
        return join_wraps([*self.history, *self.screen])


def join_wraps(rows: Iterable[RowView]) -> list[str]:
    lines: list[list[str]] = []
    for row in rows:
        if not (row.wrapped and lines):
            lines.append([])
        lines[-1].append(row.text + " " * row.gap)
    return ["".join(line).rstrip(" ") for line in lines]


def view_rows(
    rows: Sequence[Row], columns: int, glyphs: Glyphs, pens: Pens | None
) -> list[RowView]:
    """Rows as values, with their styles if `pens` is given."""
    views: list[RowView] = []
    for row, following in zip(rows, [*rows[1:], None], strict=False):
        text = glyphs.to_text(row.cells[: min(glyphs.written_length(row.cells), columns)])
        text, gap = text.rstrip(" "), 0
        if following is not None and following.wrapped:
            cells = row.cells[:columns].ljust(columns, EMPTY)
            wrapped_early = cells[-1] == EMPTY and following.width_at(0, glyphs) == 2
            gap = columns - len(cells.rstrip(EMPTY + " ")) - wrapped_early
        spans = _spans(row, columns, glyphs, pens) if pens else ()
        views.append(RowView(text, row.wrapped, gap, spans))
    return views


def _spans(row: Row, columns: int, glyphs: Glyphs, pens: Pens) -> tuple[Span, ...]:
    cells = row.cells[:columns]
    length = max(len(cells.rstrip(EMPTY + " ")), len(row.styles[:columns].rstrip(PLAIN)))
    spans: list[Span] = []
    start = 0
    for key, run in groupby(row.styles[:length]):
        end = start + len(list(run))
        covered = start > 0 and row.width_at(start - 1, glyphs) == 2
        text = glyphs.to_text(cells[start + covered : end])
        spans.append(Span(text, end - start, pens.by_key[key].style()))
        start = end
    return tuple(spans)
