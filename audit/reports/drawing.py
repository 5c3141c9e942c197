"""A finding's picture as one screen: its panels one below the other, with their marks in a margin."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from ...base.wording import counted
from ...projection.screen import Screen
from ...projection.terminal import Cursor, RowView, Span, Style
from ...projection.timeline.encoding import Styles
from ..verdict import REFERENCES
from .pictures import Picture

_MARGIN, _NARROWEST = 11, 40
_YELLOW, _PINK, _RED, _BLUE = (
    ("#f2b632", "#4a3810"), ("#ff5fa8", "#4d1d33"), ("#ff5c52", "#4d1c19"), ("#58a6ff", "#1a324d")
)  # fmt: skip
# What each role is called, and its ink and tint. The page has the same.
_ROLES = {
    "old": ("old copy", _YELLOW),
    "stale": ("stale", _YELLOW),
    "new": ("new copy", _PINK),
    "lost": ("lost", _RED),
    "neighbour": ("same", _BLUE),
    "under": ("old text", _YELLOW),
    "anchor": ("its line", _YELLOW),
    "wrong": ("wrong", _RED),
    "moved": ("moved", _YELLOW),
    "repainted": ("repainted", _YELLOW),
    "differs": ("differs", _RED),
    "gap": ("gap", _RED),
    "cursor": ("cursor", _BLUE),
}
_GROUND = "#1b1f24"
_QUIET = Style("#b1bac4", _GROUND)
_cells_in = re.compile(r"[^\x08](?:\x08.)*", re.DOTALL).findall  # of an encoded row
Cell = tuple[str, Style]


def as_a_screen(picture: Picture, styles: Styles, unicode: str) -> Screen:
    panels, known = [panel.data() for panel in picture], list(styles.numbers)
    rows = [row for panel in panels for row in _rows_of(panel, known)]
    columns = max(map(len, rows))
    views = [_view_of(row + _cells(" " * (columns - len(row)), _QUIET)) for row in rows[:-1]]
    return Screen(columns, len(views), "normal", Cursor(0, 0), views, unicode=unicode)


def _rows_of(panel: dict[str, Any], styles: Sequence[Style]) -> Iterator[list[Cell]]:
    columns, rows = panel["size"]
    size = "" if panel["title"] in REFERENCES.values() else f"{columns}x{rows}"
    title = ", ".join(filter(None, (panel["title"], size)))
    yield _cells(title.ljust(_NARROWEST), Style("#ffffff", _GROUND, bold=True))
    in_history = False
    for item in panel["rows"]:
        if in_history and item["y"] >= 0:
            yield _note(None, "--- history is above, the screen below ---")
        in_history = item["y"] < 0
        if "gap" in item:
            yield _note(
                "gap", f"{counted(item['gap'], 'line') if item['gap'] else 'lines'} missing here"
            )
        elif "fold" in item:
            marked = (
                f", {count} of them {_ROLES[role][0]}" for role, count in item["roles"].items()
            )
            yield _note(None, f"... {counted(item['fold'], 'row')}{''.join(marked)}")
        else:
            has_the_cursor = panel["cursor"] and panel["cursor"][1] == item["y"]
            role = "cursor" if has_the_cursor else item.get("role")
            yield _margin(role) + _tinted(_decoded(item["row"], columns, styles), role)
    yield []


def _decoded(row: list[Any], columns: int, styles: Sequence[Style]) -> list[Cell]:
    text, *runs = row
    texts = [cell.replace("\b", "").replace("\t", "") for cell in _cells_in(text)]
    looks: list[Style] = [
        styles[n] for n, cells in zip(runs[::2], runs[1::2], strict=True) for _ in range(cells)
    ]
    return list(zip(texts + [" "] * columns, looks + [Style()] * columns, strict=False))[:columns]


def _tinted(cells: list[Cell], role: str | None) -> list[Cell]:
    if role is None:
        return cells
    _, tint = _ROLES[role][1]
    return [(text, style._replace(background=tint, inverse=False)) for text, style in cells]


def _note(role: str | None, text: str) -> list[Cell]:
    return _margin(role) + _cells(text, Style(*_ROLES[role][1], bold=True) if role else _QUIET)


def _margin(role: str | None) -> list[Cell]:
    if role is None:
        return _cells(" " * _MARGIN, _QUIET)
    name, (ink, _) = _ROLES[role]
    return _cells(f"{name} ▐".rjust(_MARGIN), Style(ink, _GROUND, bold=True))


def _cells(text: str, style: Style) -> list[Cell]:
    return [(character, style) for character in text]


def _view_of(cells: list[Cell]) -> RowView:
    runs = ((style, [text for text, _ in run]) for style, run in groupby(cells, lambda c: c[1]))
    spans = tuple(Span("".join(texts), len(texts), style) for style, texts in runs)
    return RowView("".join(span.text for span in spans).rstrip(), spans=spans)
