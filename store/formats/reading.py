"""Tells a recording's format by its content, never by its name, and reads it."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, Literal

from ..base.errors import FormatError
from ..base.paths import has_suffix
from ..base.validation import is_list, is_object
from ..events import Event, parse_size
from ..recording import ListRecording, Recording, StreamedRecording
from . import asciicast, event_lines, raw, script, ttyrec
from .source import LONGEST_LINE, Source

Format = Literal["auto", "raw", "script", "ttyrec"]
_HELD_IN_MEMORY = 16 << 20
_SUFFIXES = re.compile(r"(\.(cast|json|jsonl|ndjson|raw|ttyrec|gz|zst))+$", re.IGNORECASE)
_SIZE_IN_NAME = re.compile(r"\.([0-9]+x[0-9]+)\.raw(\.gz|\.zst)?$", re.IGNORECASE)


def read_recording(
    path: str,
    warn: Callable[[str], None],
    size: tuple[int, int] | None = None,
    timing: str | None = None,
    format: Format = "auto",
) -> Recording:
    """Read a file, or stdin for "-". `size` is for the formats that keep none."""
    source = Source(path, warn, unpack=format != "raw")
    if size is None and (named := _SIZE_IN_NAME.search(path)):
        size = parse_size(named[1])
    name, run_id = None if path == "-" else _SUFFIXES.sub("", Path(path).name), None
    read: Callable[[], Iterator[Event]]
    found = _json_header(source, may_be_raw=bool(size)) if format == "auto" and not timing else None
    if found and "kind" in found[1]:
        read = partial(event_lines.read, source)
        run_id = str(found[1].get("run_id") or "") or None
        name = str(found[1]["run_name"] or "") or None if "run_name" in found[1] else name
    elif found:
        read = partial(asciicast.read, source, found[1], found[0])
    elif timing or format == "script" or (format == "auto" and script.recognises(source)):
        read = partial(script.read, source, Source(timing, warn) if timing else None, size)
    elif format == "ttyrec" or (format == "auto" and ttyrec.recognises(source)):
        read = partial(ttyrec.read, source, size)
    elif size:
        read = partial(raw.read, source, size)
    else:
        raise source.error(None, _why_unreadable(source))
    if source.size <= _HELD_IN_MEMORY:
        return ListRecording(read(), name, run_id)
    return StreamedRecording(read, name, run_id)


def is_recording(path: str, may_be_raw: bool) -> bool:
    """As against a capture's JSON or a screen saved as text."""
    source = Source(path, lambda _: None)
    try:
        header = _json_header(source, may_be_raw=True)
    except FormatError:
        header = None
    if header or script.recognises(source) or ttyrec.recognises(source):
        return True
    named = bool(_SIZE_IN_NAME.search(path)) or has_suffix(path, ".cast", ".jsonl")
    return named or (may_be_raw and b"\x1b" in source.read(0, 1 << 16))


def is_timing_file(path: str) -> bool:
    return Path(path).is_file() and script.is_timing(Source(path, lambda _: None, unpack=False))


def _json_header(source: Source, may_be_raw: bool) -> tuple[int, dict[str, Any]] | None:
    """The first object and its line, if it heads one of the JSON formats."""
    start = source.read(0, 4096).replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    if not start.startswith((b"{", b"[", b"#", b"//")) and (start or source.size < 4096):
        return None
    try:
        number, line = next(source.lines(), (1, ""))
        if not line.startswith(("{", "[")):
            return None
        header = _first_value(source, number, line)
    except FormatError:
        if may_be_raw or ttyrec.recognises(source):
            return None
        raise
    if is_object(header) and ("version" in header or "kind" in header):
        sized = header.keys() & {"width", "term"} or header.get("kind") == "run-started"
        return (number, header) if sized or not may_be_raw else None
    if may_be_raw:
        return None
    if is_list(header) and header and is_object(header[0]):
        raise source.error(number, "is a JSON array of objects; write one on each line instead")
    missing = "the header before this event" if is_list(header) else 'a "version" in the header'
    raise source.error(number, f"an asciicast needs {missing}")


def _first_value(source: Source, number: int, line: str) -> Any:
    """The first line's value, or the whole file's: asciicast v1 is one document of many lines."""
    try:
        return source.parse_json(line, number)
    except FormatError:
        if not line.rstrip().endswith(("{", "[", ",")):
            raise
    if source.size > 4 * LONGEST_LINE:
        raise source.error(number, "is over the size limit of 256 MiB for one JSON document")
    pieces: list[str] = []
    previous = 0
    for at, text in source.lines():
        pieces.append("\n" * (at - previous - 1) + text)
        previous = at
    return source.parse_json("".join(pieces), 1)


def _why_unreadable(source: Source) -> str:
    if not source.size:
        return "is empty"
    if script.is_timing(source):
        return "is a timing file of script; pass its typescript, and this file with --timing"
    if source.read(0, 15) == b"SQLite format 3":
        return "is a database; open a store with --store, or add its runs with `store merge`"
    return (
        "is no asciicast, events file, typescript or ttyrec; "
        "for raw terminal output give its size, such as --size 80x24"
    )
