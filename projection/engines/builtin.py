"""Our own emulator."""

from ..replay import new_terminal
from .engine import Engine, EngineSettings


def start(settings: EngineSettings) -> Engine:
    return new_terminal(settings.columns, settings.rows, settings.options)
