"""The screen at one position of a run, as JSON and as coloured text."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import Any

from .terminal import RowView, Span, Style, View

_ATTRIBUTES = {
    "bold": 1, "dim": 2, "italic": 3, "blink": 5, "inverse": 7, "invisible": 8,
    "strikethrough": 9, "overline": 53,
}  # fmt: skip


@dataclass(frozen=True, slots=True)
class Screen(View):
    seq: int = 0
    seconds: float = 0.0

    @classmethod
    def of(cls, view: View, seq: int, micros: int) -> "Screen":
        values = {field.name: getattr(view, field.name) for field in fields(View)}
        return cls(**values, seq=seq, seconds=micros / 1e6)

    def to_json(self) -> dict[str, Any]:
        return {
            "columns": self.columns,
            "rows": self.rows,
            "buffer": self.buffer,
            "cursor": self.cursor._asdict(),
            "seq": self.seq,
            "seconds": self.seconds,
            "title": self.title,
            "history": [_row_json(row) for row in self.history],
            "screen": [_row_json(row) for row in self.screen],
        }


def colored(spans: Iterable[Span]) -> str:
    """A row with SGR sequences of our own making, and no others."""
    return "".join(
        f"\x1b[{codes}m{span.text}\x1b[0m" if (codes := _sgr(span.style)) else span.text
        for span in spans
    )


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


def _sgr(style: Style) -> str:
    codes = [str(code) for name, code in _ATTRIBUTES.items() if getattr(style, name)]
    if style.underline:
        codes.append("4" if style.underline == 1 else f"4:{style.underline}")
    for base, color in (
        (30, style.foreground),
        (40, style.background),
        (50, style.underline_color),
    ):
        if isinstance(color, str):
            codes.append(";".join(map(str, (base + 8, 2, *bytes.fromhex(color[1:])))))
        elif color is not None and color < 16 and base < 50:
            codes.append(str(base + color if color < 8 else base + 52 + color))
        elif color is not None:
            codes.append(f"{base + 8};5;{color}")
    return ";".join(codes)
