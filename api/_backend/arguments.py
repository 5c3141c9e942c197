"""Reads the values of the options that many commands share. `record` imports this, so it is light."""

from ...base.errors import PtyscopeError
from ...store.events import LONGEST_HISTORY, TerminalOptions, parse_size
from ...store.sqlite.database import files_of, store_path

__all__ = [
    "LONGEST_HISTORY",
    "TerminalOptions",
    "files_of",
    "read_size",
    "store_path",
    "unicode_version",
]


def read_size(text: str | None) -> tuple[int, int] | None:
    size = None if text is None else parse_size(text)
    if size and 0 in size:
        raise PtyscopeError(f"a terminal of {text} has no cells; give a size such as 80x24")
    return size


def unicode_version(text: str) -> str:
    from ...projection.terminal import UNICODE_VERSIONS

    version = UNICODE_VERSIONS[-1] if text in ("newest", "latest") else text.partition(".")[0]
    if version not in UNICODE_VERSIONS:
        raise PtyscopeError(f"--unicode takes {', '.join(UNICODE_VERSIONS)} or newest")
    return version
