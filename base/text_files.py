"""Reads the small files that people write by hand: text, TOML and JSON."""

import json
import tomllib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from .errors import FormatError
from .paths import has_suffix

_LARGEST_TEXT_FILE = 16 << 20


def decode_text(data: bytes, name: str) -> str:
    """Text as editors save it: with any byte order mark, and any kind of line end."""
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise FormatError(name, line, "is not UTF-8 text; save it as UTF-8") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(_LARGEST_TEXT_FILE + 1)
    except OSError as error:
        raise FormatError(str(path), None, error.strerror or "cannot be read") from None
    if len(data) > _LARGEST_TEXT_FILE:
        raise FormatError(str(path), None, "is over the size limit of 16 MiB for a text file")
    return decode_text(data, str(path))


def toml_files(places: Iterable[Path]) -> Iterator[Path]:
    """Each place that is a file, and the TOML files in each that is a folder."""
    for place in places:
        if place.is_dir():
            yield from sorted(file for file in place.iterdir() if has_suffix(file, ".toml"))
        else:
            yield place


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise FormatError(str(path), None, f"is not TOML: {error}") from None
    except RecursionError:
        raise FormatError(str(path), None, "is past the nesting limit") from None


def read_json(path: Path) -> Any:
    return parse_json(read_text(path), str(path))


def parse_json(text: str, name: str) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise FormatError(name, error.lineno, f"is not JSON: {error.msg}") from None
    except (RecursionError, ValueError):
        raise FormatError(name, None, "is past the nesting limit, or has a huge number") from None
