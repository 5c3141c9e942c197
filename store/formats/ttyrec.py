"""ttyrec: records of seconds, microseconds and length (32 bits each, little-endian), then bytes."""

import struct
from collections.abc import Iterator

from ..events import Event, Output, Payload
from .file_format import FileFormat, InputFile
from .source import LONGEST_LINE, Source
from .timed_events import numbered, start_at, to_utc

_HEADER = struct.Struct("<III")


def recognises(file: InputFile) -> bool:
    """The format has no signature, so the first records must chain up."""
    source, at = file.source, 0
    for records in range(3):
        header = source.read(at, _HEADER.size)
        if len(header) < _HEADER.size:
            return records > 0 and (at <= source.size or records > 1)
        _, micros, length = _HEADER.unpack(header)
        if micros > 1_000_000 or length > LONGEST_LINE or not (length or records):
            return False
        at += _HEADER.size + length
    return True


def read(file: InputFile) -> Iterator[Event]:
    source, size = file.source, file.size
    if size is None:
        source.warn("ttyrec keeps no terminal size; reading it as 80x24 (set it with --size)")
    if source.size < _HEADER.size:
        raise source.error(None, "is too short to be a ttyrec")
    seconds, micros, _ = _HEADER.unpack(source.read(0, _HEADER.size))
    started = start_at(size, started_at=to_utc(seconds))
    return numbered(started, _records(source, seconds * 1_000_000 + micros))


def _records(source: Source, began: int) -> Iterator[tuple[int, Payload]]:
    at = 0
    while at + _HEADER.size <= source.size:
        seconds, micros, length = _HEADER.unpack(source.read(at, _HEADER.size))
        if micros > 1_000_000 or length > LONGEST_LINE:
            raise source.error(None, f"byte {at} does not start a ttyrec record")
        yield seconds * 1_000_000 + micros - began, Output(source.read(at + _HEADER.size, length))
        at += _HEADER.size + length
    if at != source.size:
        source.warn("the last record is cut off; the recording is read up to there")


FORMAT = FileFormat("ttyrec", "as ttyrec writes it", recognises, read)
