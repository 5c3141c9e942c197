"""The screen at one position of a run."""

from dataclasses import dataclass, fields
from typing import Any

from .terminal import RowView, Style, View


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
