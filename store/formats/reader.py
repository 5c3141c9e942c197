"""Tells a recording's format by its content, never by its name, and reads it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ...base.errors import FormatError
from ...base.paths import has_suffix
from ...base.progress import Progress, silent
from ..events import Event, parse_size
from ..recording import ListRecording, Recording, StreamedRecording
from . import raw, script
from .file_format import FileFormat, InputFile, Warn
from .source import Source
from .table import READABLE

AUTO = "auto"
_HELD_IN_MEMORY = 16 << 20
_BRIEF, _STEPS = 1 << 20, 200
_SUFFIXES = re.compile(rf"(\.({'|'.join(READABLE)}|json|jsonl|ndjson|gz|zst))+$", re.IGNORECASE)
_SIZE_IN_NAME = re.compile(r"\.([0-9]+x[0-9]+)\.raw(\.gz|\.zst)?$", re.IGNORECASE)


def read_recording(
    path: str,
    warn: Warn,
    size: tuple[int, int] | None = None,
    timing: str | None = None,
    format: str = AUTO,
    progress: Progress = silent,
) -> Recording:
    """Read a file, or stdin for "-". `size` is for the formats that keep none."""
    source = Source(path, warn, unpack=format != raw.FORMAT.name)
    if size is None and (named := _SIZE_IN_NAME.search(path)):
        size = parse_size(named[1])
    file = InputFile(source, size, Source(timing, warn) if timing else None)
    found = _recognise(file) if format == AUTO or timing else READABLE[format]
    if found is None or found.read is None:
        raise source.error(None, _why_unreadable(source))
    run_id, name = found.identify(file, None if path == "-" else _SUFFIXES.sub("", Path(path).name))
    read_file = found.read

    def read() -> Iterator[Event]:
        events = read_file(file)
        is_brief = progress is silent or source.size < _BRIEF
        return events if is_brief else _with_progress(events, source, progress)

    if source.size <= _HELD_IN_MEMORY:
        return ListRecording(read(), name, run_id)
    return StreamedRecording(read, name, run_id)


def _with_progress(events: Iterator[Event], source: Source, progress: Progress) -> Iterator[Event]:
    """By the bytes that have been read, since the number of events is not known yet."""
    for step in progress(range(1, _STEPS + 1), _STEPS, f"reading {Path(source.name).name}"):
        for event in events:
            yield event
            if step < _STEPS and source.read_to * _STEPS > step * source.size:
                break


def is_recording(path: str, may_be_raw: bool) -> bool:
    """As against a capture's JSON or a screen saved as text."""
    source = Source(path, lambda _: None)
    with suppress(FormatError):
        # With a size given, text that only starts like JSON is no error.
        if _recognise(InputFile(source, size=(80, 24))) is not raw.FORMAT:
            return True
    named = bool(_SIZE_IN_NAME.search(path)) or has_suffix(path, ".cast", ".jsonl")
    return named or (may_be_raw and _is_terminal_output(source.read(0, 1 << 16)))


def _is_terminal_output(data: bytes) -> bool:
    """A screen that was saved with its colours and links has no other control bytes."""
    return b"\x1b" in data and bool(re.search(rb"\r|\x1b(?!\[[\d;:]*(m|\Z)|\]8;|\\|\Z)", data))


def _recognise(file: InputFile) -> FileFormat | None:
    for each in READABLE.values():
        if each.recognises and each.recognises(file):
            return each
    return None


def is_timing_file(path: str) -> bool:
    return Path(path).is_file() and script.is_timing(Source(path, lambda _: None, unpack=False))


def _why_unreadable(source: Source) -> str:
    if not source.size:
        return "is empty"
    if script.is_timing(source):
        return "is a timing file of script; pass its typescript, and this file with --timing"
    if source.read(0, 15) == b"SQLite format 3":
        return "is a database; open a store with --store, or add its runs with `store merge`"
    known = ", ".join(name for name in READABLE if name != raw.FORMAT.name)
    return (
        f"is in none of the formats that ptyscope reads ({known}); "
        "for raw terminal output give its size, such as --size 80x24"
    )
