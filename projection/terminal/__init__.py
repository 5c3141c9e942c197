"""A terminal emulator that shows what xterm.js 6.0.0 shows. Bytes in, rows out, and no I/O."""

from .cells import UNICODE_VERSIONS, Glyphs
from .machine import Change, Options, Watcher
from .row import Row
from .styles import Style
from .terminal import Terminal
from .view import Cursor, RowView, Span, View, join_wraps

__all__ = [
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
    "View",
    "Watcher",
    "join_wraps",
]
