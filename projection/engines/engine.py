"""What every engine can do, and how one is chosen."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from ...store.base.errors import PtyscopeError
from ...store.events import Event, Output, Reset, Resize, TerminalOptions
from ..replay import new_terminal
from ..terminal import View

ENGINES = ("builtin", "xterm", "pyte", "ghostty")


class MissingEngineError(PtyscopeError):
    """The message says how to get it."""


class Engine(Protocol):
    def feed(self, data: bytes) -> object: ...

    def resize(self, columns: int, rows: int) -> None: ...

    def reset(self) -> None: ...

    def view(self, history: bool = True, styles: bool = False) -> View: ...


@dataclass(frozen=True, slots=True)
class Setup:
    """An engine with its options."""

    engine: str
    options: TerminalOptions
    xterm: Path | None = None  # an app's folder, for its own xterm.js

    def start(self, columns: int, rows: int) -> Engine:
        builtin = new_terminal(columns, rows, self.options)
        columns, rows = builtin.columns, builtin.rows
        if self.engine == "builtin":
            return builtin
        if self.engine == "xterm":
            from .xterm import Xterm

            return Xterm(columns, rows, self.options, self.xterm)
        if self.engine == "pyte":
            from .pyte_screen import Pyte

            return Pyte(columns, rows, self.options)
        if self.engine == "ghostty":
            from .ghostty import Ghostty

            return Ghostty(columns, rows, self.options)
        raise PtyscopeError(f'there is no engine "{self.engine}"; use {", ".join(ENGINES)}')


def play(engine: Engine, events: Iterable[Event]) -> None:
    for _, _, payload in events:
        if isinstance(payload, Output):
            engine.feed(payload.data)
        elif isinstance(payload, Resize):
            engine.resize(max(payload.columns, 2), max(payload.rows, 1))
        elif isinstance(payload, Reset):
            engine.reset()
