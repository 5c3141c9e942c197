"""Ghostty's emulator, through pyghostty."""

from importlib import import_module
from typing import Any

from ...store.events import TerminalOptions
from ..terminal import Cursor, RowView, View
from .engine import NEWLINE_MODE, Engine, EngineSettings, MissingEngineError


def start(settings: EngineSettings) -> Engine:
    return Ghostty(settings.columns, settings.rows, settings.options)


class Ghostty:
    def __init__(self, columns: int, rows: int, options: TerminalOptions) -> None:
        try:
            self._binding: Any = import_module("pyghostty.core")
        except (ImportError, OSError):
            raise MissingEngineError(
                "the ghostty engine needs pyghostty: install ptyscope with its extra, "
                "as in `uv sync --extra ghostty` or `pip install '.[ghostty]'`"
            ) from None
        self._terminal = self._binding.Terminal(columns, rows, scrollback=options.scrollback)
        library = self._binding.lib
        no_limit = self._binding.ffi.NULL  # or it drops history by size, long before the row limit
        handle = self._terminal._t[0]
        library.ghostty_terminal_set(
            handle, library.GHOSTTY_TERMINAL_OPT_SCROLLBACK_MAX_BYTES, no_limit
        )
        self.feed(NEWLINE_MODE * options.convert_eol)

    def feed(self, data: bytes) -> None:
        self._terminal.feed(data)

    def resize(self, columns: int, rows: int) -> None:
        self._terminal.resize(columns, rows)

    def reset(self) -> None:
        self._terminal.feed(b"\x1bc")

    def view(self, history: bool = True, styles: bool = False) -> View:
        terminal = self._terminal
        (columns, rows), (x, y) = terminal.size, terminal.cursor
        alternate = terminal.get("active_screen", "int") != 0
        above = 0 if alternate else terminal.get("scrollback_rows", "size_t")
        return View(
            columns=columns,
            rows=rows,
            buffer="alternate" if alternate else "normal",
            cursor=Cursor(x + terminal.get("cursor_pending_wrap", "bool"), y),
            screen=[self._row(y, columns, "active") for y in range(rows)],
            history=[self._row(y, columns, "screen") for y in range(above if history else 0)],
            history_rows=above,
        )

    def _row(self, y: int, columns: int, counted_from: str) -> RowView:
        ffi, library, terminal = self._binding.ffi, self._binding.lib, self._terminal
        first = terminal.ref(0, y, counted_from)
        selection = self._binding.init_sized("GhosttySelection")
        selection.start, selection.end = first[0], terminal.ref(columns - 1, y, counted_from)[0]
        row, wrapped = ffi.new("GhosttyRow*"), ffi.new("bool*")
        library.ghostty_grid_ref_row(first, row)
        library.ghostty_row_get(row[0], library.GHOSTTY_ROW_DATA_WRAP_CONTINUATION, wrapped)
        return RowView(terminal._format_sel(selection).split("\n")[0].rstrip(" "), wrapped[0])
