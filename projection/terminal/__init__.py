"""A terminal emulator that shows what xterm.js 6.0.0 shows. Bytes in, rows out, and no I/O."""

from .cells import UNICODE_VERSIONS, Glyphs, width_runs
from .limits import TooLargeError
from .machine import MIN_COLUMNS, MIN_ROWS, Change, Options, Watcher
from .row import Row
from .styles import Style
from .terminal import Terminal
from .view import Cursor, RowView, Span, View, join_wraps

__all__ = [
    "MIN_COLUMNS",
    "MIN_ROWS",
    "UNICODE_VERSIONS",
    "Change",
    "Cursor",
    "Glyphs",
    "Options",
    "Row",
    "RowView",
    "Span",
    "Style",
    "Terminal",
    "TooLargeError",
    "View",
    "Watcher",
    "join_wraps",
    "width_runs",
]
