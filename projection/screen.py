"""The screen at one position of a run."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, ClassVar

from ..base.errors import PtyscopeError
from . import matches
from .identity import CLOCKS_AND_SPINNERS
from .matches import Cell, Match, TextOrPattern
from .terminal import Glyphs, RowView, Style, View


@dataclass(frozen=True, slots=True, repr=False)
class Screen(View):
    CLOCKS: ClassVar[re.Pattern[str]] = re.compile("|".join(CLOCKS_AND_SPINNERS))  # a mask

    seq: int = 0
    seconds: float = 0.0
    # What it takes to tell a cell's place and style: the screen's rows with spans, and the widths.
    styled: Sequence[RowView] = field(default=(), compare=False)
    unicode: str = field(default="11", compare=False)

    @classmethod
    def of(
        cls, view: View, seq: int, micros: int, styled: Sequence[RowView] = (), unicode: str = "11"
    ) -> "Screen":
        values = {each.name: getattr(view, each.name) for each in fields(View)}
        return cls(**values, seq=seq, seconds=micros / 1e6, styled=styled, unicode=unicode)

    def find(self, text: TextOrPattern) -> Match | None:
        """The first place on the screen where a text or a pattern stands."""
        return next(matches.find_all(self.screen, self._grid(), text), None)

    def find_all(self, text: TextOrPattern) -> list[Match]:
        return list(matches.find_all(self.screen, self._grid(), text))

    def region(self, x: int, y: int, width: int | None = None, height: int | None = None) -> str:
        """The text of a rectangle of cells, by default as far as the screen's edges."""
        if not (0 <= x < self.columns and 0 <= y < self.rows) or min(width or 0, height or 0) < 0:
            raise PtyscopeError(f"this region is not on a screen of {self.columns}x{self.rows}")
        right = self.columns if width is None else x + width
        rows = self._grid()[y : None if height is None else y + height]
        lines = ("".join(cell.text for cell in row if x <= cell.x < right) for row in rows)
        return "\n".join(line.rstrip(" ") for line in lines)

    def dump(self, styles: bool = False, mask: TextOrPattern | Iterable[TextOrPattern] = ()) -> str:
        """The rows as one text, for a snapshot. Each match of a mask becomes one sign."""
        masks = [mask] if isinstance(mask, str | re.Pattern) else mask
        return matches.dump(self._grid(), styles, [matches.as_pattern(each) for each in masks])

    def __repr__(self) -> str:
        return f"<Screen {self.columns}x{self.rows}\n{self.dump()}\n>"

    def _grid(self) -> list[list[Cell]]:
        glyphs, rows = Glyphs(self.unicode), self.styled or self.screen
        return [matches.cells_of(row, y, self.columns, glyphs) for y, row in enumerate(rows)]

    def to_json(self) -> dict[str, Any]:
        return {
            "columns": self.columns,
            "rows": self.rows,
            "buffer": self.buffer,
            "cursor": self.cursor._asdict(),
            "cursor_visible": self.cursor_visible,
            "modes": self.modes,
            "seq": self.seq,
            "seconds": self.seconds,
            "title": self.title,
            "history": [_row_json(row) for row in self.history],
            "screen": [_row_json(row) for row in self.screen],
        }


def _row_json(row: RowView) -> dict[str, Any]:
    found: dict[str, Any] = {"text": row.text, "wrapped": row.wrapped}
    if row.spans:
        found["spans"] = [
            {"text": span.text, "cells": span.cells}
            | {
                name: value
                for name, value, default in zip(Style._fields, span.style, Style(), strict=True)
                if value != default
            }
            for span in row.spans
        ]
    return found
