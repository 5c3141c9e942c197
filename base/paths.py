"""Paths as users give them. `pathlib` raises RuntimeError for some, where an error is wanted."""

import os
from pathlib import Path

from .errors import PtyscopeError


def expand_home(path: str | os.PathLike[str]) -> Path:
    try:
        return Path(path).expanduser()
    except RuntimeError:
        home = Path(path).parts[0]
        raise PtyscopeError(f"{path}: {home} is not the home folder of any user") from None


def real_path(path: Path) -> Path:
    """The absolute path with all links followed. It need not exist."""
    real = Path(os.path.realpath(path))
    if real.is_symlink():
        raise PtyscopeError(f"{path} is a symbolic link that leads back to itself")
    return real


def has_suffix(path: str | os.PathLike[str], *suffixes: str) -> bool:
    """In any case, as on the file systems of macOS and Windows."""
    return os.fspath(path).lower().endswith(suffixes)
