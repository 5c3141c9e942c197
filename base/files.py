"""Writes files that hold a session's text."""

import os
import re
import tempfile
from collections.abc import Iterable
from pathlib import Path

from .errors import PtyscopeError
from .paths import real_path


def write_private(path: Path, chunks: Iterable[bytes]) -> None:
    """Readable by the user alone. An old file stays as it is until the new one is whole."""
    if path.exists() and not path.is_file():  # a pipe or a device
        with path.open("wb") as file:
            file.writelines(chunks)
        return
    if _is_a_database(path):
        raise PtyscopeError(f"{path} is a database, and would be lost; write to another file")
    target = real_path(path)
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        descriptor, draft = tempfile.mkstemp(prefix=".ptyscope-", dir=target.parent)
        try:
            with os.fdopen(descriptor, "wb") as file:
                file.writelines(chunks)
            Path(draft).replace(target)
        finally:
            Path(draft).unlink(missing_ok=True)
    except OSError as error:
        raise PtyscopeError(f"{path}: {error.strerror}") from None


def file_name(text: str) -> str:
    """A name from a recording, as one harmless part of a path."""
    return re.sub(r"[^A-Za-z0-9_-]+", "-", text).strip("-")[:80] or "unnamed"


def _is_a_database(path: Path) -> bool:
    if not path.is_file() or not os.access(path, os.R_OK):
        return False
    with path.open("rb") as file:
        return file.read(15) == b"SQLite format 3"
