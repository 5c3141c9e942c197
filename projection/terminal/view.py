"""What a terminal shows at one moment, as plain values."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal, NamedTuple

from .cells import EMPTY, Glyphs
from .row import Row
from .styles import Pens, Style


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
    history_rows: int = 0  # how many there are, even if they were not asked for
    title: str = ""
    # The other engines do not tell these two, and are compared without them.
    cursor_visible: bool | None = field(default=None, compare=False, repr=False)
    modes: tuple[str, ...] | None = field(default=None, compare=False, repr=False)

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


def trim_spans(spans: list[Span]) -> tuple[Span, ...]:
    """Without the blank, unstyled cells at the end of the row."""
    if spans and spans[-1].style == Style():
        text, cells, style = spans.pop()
        if kept := text.rstrip(" "):
            spans.append(Span(kept, cells - (len(text) - len(kept)), style))
    return tuple(spans)


def _spans(row: Row, columns: int, glyphs: Glyphs, pens: Pens) -> tuple[Span, ...]:
    cells, keys = row.cells[:columns].ljust(columns, EMPTY), row.styles[:columns].ljust(columns)
    styles = {key: pens.by_key[key].style() for key in set(keys)}
    spans: list[Span] = []
    start = 0
    for style, run in groupby(keys, styles.__getitem__):
        end = start + len(list(run))
        covered = row.width_at(start - 1, glyphs) == 2
        spans.append(Span(glyphs.to_text(cells[start + covered : end]), end - start, style))
        start = end
    return trim_spans(spans)
