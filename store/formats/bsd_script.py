"""What `script -r` writes on macOS and the BSDs: a stamp before each read, and then its bytes."""

import struct
from collections.abc import Iterator

from ..events import Event, Output, Payload
from .file_format import FileFormat, InputFile
from .source import LONGEST_LINE, Source
from .timed_events import numbered, start_at, to_input, to_utc

# Length, seconds, microseconds and direction, in the byte order of the machine that recorded.
_STAMPS = [struct.Struct(f"{order}QQII") for order in "<>"]
_STAMP_SIZE = _STAMPS[0].size
_START, _OUTPUT, _INPUT, _END = b"soie"


def _stamp_of(source: Source) -> struct.Struct | None:
    first = source.read(0, _STAMP_SIZE).ljust(_STAMP_SIZE, b"\xff")
    for stamp in _STAMPS:
        length, _, micros, direction = stamp.unpack(first)
        if (length, direction) == (0, _START) and micros < 1_000_000:
            return stamp
    return None


def recognises(file: InputFile) -> bool:
    return _stamp_of(file.source) is not None


def read(file: InputFile) -> Iterator[Event]:
    source, stamp = file.source, _stamp_of(file.source)
    if stamp is None:
        raise source.error(None, "does not start as a recording of `script -r` does")
    if file.size is None:
        source.warn("script -r keeps no terminal size; reading it as 80x24 (set it with --size)")
    _, seconds, micros, _ = stamp.unpack(source.read(0, _STAMP_SIZE))
    started = start_at(file.size, started_at=to_utc(seconds))
    return numbered(started, _records(source, stamp, seconds * 1_000_000 + micros))


def _records(source: Source, stamp: struct.Struct, began: int) -> Iterator[tuple[int, Payload]]:
    at = 0
    while at + _STAMP_SIZE <= source.size:
        length, seconds, micros, direction = stamp.unpack(source.read(at, _STAMP_SIZE))
        if direction not in (_START, _OUTPUT, _INPUT, _END) or length > LONGEST_LINE:
            raise source.error(None, f"byte {at} does not start a record of `script -r`")
        data = source.read(at + _STAMP_SIZE, length)
        if direction in (_OUTPUT, _INPUT):
            yield (
                seconds * 1_000_000 + micros - began,
                Output(data) if direction == _OUTPUT else to_input(data),
            )
        at += _STAMP_SIZE + length
    if at != source.size:
        source.warn("the last record is cut off; the recording is read up to there")


FORMAT = FileFormat("bsd-script", "as `script -r` writes it on macOS", recognises, read)
