"""What a format is. Each file beside this one defines one, and `FORMATS` lists them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from ..events import Event
from ..recording import Recording
from .source import Source

Warn = Callable[[str], None]


@dataclass(frozen=True, slots=True)
class InputFile:
    """A file, with what the user said about it."""

    source: Source
    size: tuple[int, int] | None = None  # for the formats that keep none
    timing: Source | None = None  # for a typescript


class Identity(NamedTuple):
    run_id: str | None
    name: str | None


def _no_identity(file: InputFile, name: str | None) -> Identity:
    return Identity(None, name)


@dataclass(frozen=True, slots=True)
class FileFormat:
    name: str  # as `--format` takes it
    summary: str  # for the help text
    recognises: Callable[[InputFile], bool] | None = None  # by the content alone
    read: Callable[[InputFile], Iterator[Event]] | None = None  # may be called more than once
    write: Callable[[Recording, Warn], Iterator[bytes]] | None = None
    # The run's own id and name, if the format keeps them. It is given the name of the file.
    identify: Callable[[InputFile, str | None], Identity] = _no_identity
    suffixes: tuple[str, ...] = ()  # a file that is named so is written in this format
