"""pyte, which shows what a scraper built on it sees. It is only kept from raising."""

import codecs
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import pyte
from wcwidth import wcwidth

from ...store.events import TerminalOptions
from ..terminal import Cursor, RowView, View
from .engine import NEWLINE_MODE, Engine, EngineSettings


def _forgiving(handler: Callable[..., object]) -> Callable[..., None]:
    def forgiving(*arguments: Any, **options: Any) -> None:
        with suppress(Exception):
            handler(*arguments, **options)

    return forgiving


_Screen: Any = type(
    "ForgivingScreen",
    (pyte.HistoryScreen,),
    {event: _forgiving(getattr(pyte.HistoryScreen, event)) for event in pyte.Stream.events},
)


def start(settings: EngineSettings) -> Engine:
    return Pyte(settings.columns, settings.rows, settings.options)


class Pyte:
    def __init__(self, columns: int, rows: int, options: TerminalOptions) -> None:
        self._screen = _Screen(columns, rows, history=options.scrollback)
        self._stream = pyte.Stream(self._screen)
        self._decode = codecs.getincrementaldecoder("utf-8")("replace").decode
        self.feed(NEWLINE_MODE * options.convert_eol)

    def feed(self, data: bytes) -> None:
        for piece in re.split("(?=\x1b)", self._decode(data)):
            with suppress(Exception):  # from its parser, which then starts again
                self._stream.feed(piece)

    def resize(self, columns: int, rows: int) -> None:
        self._screen.resize(rows, columns)

    def reset(self) -> None:
        self._screen.reset()

    def view(self, history: bool = True, styles: bool = False) -> View:
        screen = self._screen
        return View(
            columns=screen.columns,
            rows=screen.lines,
            buffer="normal",
            cursor=Cursor(screen.cursor.x, screen.cursor.y),
            screen=[self._row(screen.buffer[y]) for y in range(screen.lines)],
            history=[self._row(line) for line in screen.history.top] if history else [],
            history_rows=len(screen.history.top),
            title=screen.title,
        )

    def _row(self, line: Any) -> RowView:
        """As pyte's `display` does it, which raises once half a wide character is overwritten."""
        text: list[str] = []
        covered = False
        for x in range(min(max(line, default=-1) + 1, self._screen.columns)):
            cell: str = "" if covered else line[x].data or " "
            text.append(cell)
            covered = cell > "\u10ff" and wcwidth(cell[0]) == 2
        return RowView("".join(text).rstrip(" "))
