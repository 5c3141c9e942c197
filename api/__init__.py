"""The Python API. What docs/python.md describes of these names keeps working in every release.

Each name is imported on first use, so that importing this costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ..audit.run import Run
    from ..audit.verdict import Audit, Check, Finding
    from ..base.errors import PtyscopeError
    from ..index.stores import Store, load_run, open_store
    from ..projection.matches import Match
    from ..projection.screen import Screen
    from ..recorder.live_run import WaitError
    from ..store.events import Event, TerminalOptions
    from .corpus import check_corpus, detect, each_fixture
    from .exports import export
    from .pexpect_session import PexpectSession
    from .sessions import Session

__all__ = [
    "Audit",
    "Check",
    "Event",
    "Finding",
    "Match",
    "PexpectSession",
    "PtyscopeError",
    "Run",
    "Screen",
    "Session",
    "Store",
    "TerminalOptions",
    "WaitError",
    "check_corpus",
    "detect",
    "each_fixture",
    "export",
    "load_run",
    "open_store",
]

_HOMES = {
    "..audit.verdict": ("Audit", "Check", "Finding"),
    "..projection.matches": ("Match",),
    "..projection.screen": ("Screen",),
    "..recorder.live_run": ("WaitError",),
    "..base.errors": ("PtyscopeError",),
    "..store.events": ("Event", "TerminalOptions"),
    ".corpus": ("check_corpus", "detect", "each_fixture"),
    "..audit.run": ("Run",),
    ".exports": ("export",),
    ".pexpect_session": ("PexpectSession",),
    ".sessions": ("Session",),
    "..index.stores": ("Store", "load_run", "open_store"),
}


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(home, __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
