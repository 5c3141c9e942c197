"""The engines. The choices and the help of `show` and `compare-engines` are made from this table."""

from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from ...base.errors import PtyscopeError
from ...store.events import TerminalOptions
from ..replay import new_terminal
from .engine import Engine, EngineSettings

BUILTIN = "builtin"
# Each engine's file, which has a function `start(settings)`. It is imported only when it is used.
ENGINES = {
    BUILTIN: "builtin",
    "xterm": "xterm",
    "pyte": "pyte_screen",
    "ghostty": "ghostty",
}


@dataclass(frozen=True, slots=True)
class Setup:
    """An engine with its options."""

    engine: str
    options: TerminalOptions
    xterm: Path | None = None

    def start(self, columns: int, rows: int) -> Engine:
        if self.engine not in ENGINES:
            raise PtyscopeError(f'there is no engine "{self.engine}"; use {", ".join(ENGINES)}')
        checked = new_terminal(columns, rows, self.options)  # also raises a size that is too small
        settings = EngineSettings(checked.columns, checked.rows, self.options, self.xterm)
        return import_module(f".{ENGINES[self.engine]}", __package__).start(settings)
