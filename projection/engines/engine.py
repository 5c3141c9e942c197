"""What every engine can do."""

from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from ...base.errors import PtyscopeError
from ...store.events import TerminalOptions
from ..effects import Target
from ..terminal import View

NEWLINE_MODE = b"\x1b[20h"  # does what xterm.js's `convertEol` does


class MissingEngineError(PtyscopeError):
    """The message says how to get it."""


class Engine(Target, Protocol):
    def view(self, history: bool = True, styles: bool = False) -> View: ...


@dataclass(frozen=True, slots=True)
class EngineSettings:
    """What an engine's `start` is given."""

    columns: int
    rows: int
    options: TerminalOptions
    xterm: Path | None = None  # an app's folder, for its own xterm.js
