"""A recording's bytes, from a file or stdin, packed or not, and its lines of JSON."""

import gzip
import io
import json
import os
import re
import stat
import sys
import tempfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any

from ...base.errors import FormatError, PtyscopeError
from ...base.validation import is_list, is_object
from ..events import Payload, Unknown

LONGEST_LINE = 64 << 20
LARGEST_EVENT = LONGEST_LINE // 8  # bytes that fit on a line, however JSON escapes them
LARGEST_UNPACKED = 1 << 30
DEEPEST_NESTING = 64
_DEEPEST_IN_A_FILE = DEEPEST_NESTING + 2  # one format puts two levels around a value, another none
_PAST_THE_LIMIT = f"is past the nesting limit of {DEEPEST_NESTING} levels"
CHUNK = 1 << 16
_GZIP, _ZSTD = b"\x1f\x8b\x08", b"\x28\xb5\x2f\xfd"


class Source:
    def __init__(self, path: str, warn: Callable[[str], None], unpack: bool = True) -> None:
        self.name = "stdin" if path == "-" else path
        self.read_to = 0  # by the last read
        self._warn, self._warned = warn, set[str]()
        try:
            file = sys.stdin.buffer if path == "-" else Path(path).open("rb")  # noqa: SIM115
            if path == "-" or not stat.S_ISREG(os.fstat(file.fileno()).st_mode):
                file = self._spool(iter(lambda: file.read(CHUNK), b""))
            self._file: IO[bytes] = file
            if unpack and self.read(0, 4).startswith((_GZIP, _ZSTD)):
                with file:
                    self._file = self._spool(self._unpacked())
        except OSError as error:
            raise FormatError(self.name, None, error.strerror or str(error)) from None
        self.size = self._file.seek(0, os.SEEK_END)

    def __del__(self) -> None:
        if hasattr(self, "_file"):
            self._file.close()

    def warn(self, message: str) -> None:
        """Once, however often the file is read."""
        if message not in self._warned:
            self._warned.add(message)
            self._warn(f"{self.name}: {message}")

    def error(self, line: int | None, cause: str) -> FormatError:
        return FormatError(self.name, line, cause)

    def read(self, start: int, size: int) -> bytes:
        self._file.seek(start)
        self.read_to = start + size
        return self._file.read(size)

    def chunks(self, start: int = 0, end: int | None = None) -> Iterator[bytes]:
        end = self.size if end is None else end
        return (self.read(at, min(CHUNK, end - at)) for at in range(start, end, CHUNK))

    def text(self) -> io.TextIOWrapper:
        """From the start. Bytes that are not UTF-8 are escaped, so that output keeps them."""
        encoding = json.detect_encoding(self.read(0, 4))
        errors = "surrogateescape" if encoding.startswith("utf-8") else "replace"
        return io.TextIOWrapper(io.BufferedReader(_Cursor(self), CHUNK), encoding, errors)

    def lines(self, longest: int = 0) -> Iterator[tuple[int, str]]:
        """Numbered lines, less blank ones and comments."""
        longest = longest or LONGEST_LINE
        text = self.text()
        for number, line in enumerate(iter(lambda: text.readline(longest + 1), ""), start=1):
            if len(line) > longest:
                raise self.error(number, f"is over the line length limit of {longest >> 20} MiB")
            if line[0] == "[":
                yield number, line
                continue
            line = line.lstrip(" \t\ufeff\x1a\x00")
            if line.strip() and not line.startswith(("#", "//")):
                yield number, line

    def json_lines(self, longest: int = 0) -> Iterator[tuple[int, Any]]:
        """The value on each line. A last line that a crash cut off is left out, with a warning."""
        for index, (number, line) in enumerate(self.lines(longest)):
            try:  # an event of a cast, in half the time
                value, end = _decode_the_start(line)
                if line[end:] == "\n" and line[0] == "[" and _SCALARS.issuperset(map(type, value)):
                    yield number, value
                    continue
            except (ValueError, RecursionError):
                pass
            try:
                yield number, self.parse_json(line, number)
            except _NotJsonError:
                if line.endswith("\n") or not index or not line.startswith(("[", "{")):
                    raise
                self.warn(f"line {number} is cut off; the recording is read up to there")

    def parse_json(self, text: str, first_line: int) -> Any:
        try:
            value = _decode(text.rstrip("\n"))
        except json.JSONDecodeError as error:
            if _levels_open(text[: error.pos]) > _DEEPEST_IN_A_FILE:
                raise self.error(first_line, _PAST_THE_LIMIT) from None
            cause = f"is not JSON: {error.msg.removesuffix(' at')} at column {error.colno}"
            raise _NotJsonError(self.name, first_line + error.lineno - 1, cause) from None
        except RecursionError:
            value = _TOO_DEEP
        except ValueError:
            raise self.error(first_line, "holds a number with too many digits") from None
        if value is _TOO_DEEP or _nested_past(value, _DEEPEST_IN_A_FILE):
            raise self.error(first_line, _PAST_THE_LIMIT)
        return value

    def _spool(self, chunks: Iterator[bytes]) -> IO[bytes]:
        spool = tempfile.SpooledTemporaryFile(8 << 20)  # noqa: SIM115
        for chunk in chunks:
            spool.write(chunk)
            if spool.tell() > LARGEST_UNPACKED:
                spool.close()
                raise self.error(
                    None, "is over the unpacked size limit of 1 GiB; pass it as a plain file"
                )
        return spool

    def _unpacked(self) -> Iterator[bytes]:
        import zstandard

        is_gzip = self.read(0, 3) == _GZIP
        self._file.seek(0)
        try:
            if is_gzip:
                packed = gzip.GzipFile(fileobj=self._file, mode="rb")
            else:
                unpacker = zstandard.ZstdDecompressor()
                packed = unpacker.stream_reader(self._file, read_across_frames=True)
            yield from iter(lambda: packed.read1(1 << 20), b"")
        except EOFError:
            self.warn("the packed file is cut off; the recording is read up to there")
        except (gzip.BadGzipFile, zlib.error, zstandard.ZstdError) as error:
            raise self.error(None, f"cannot be unpacked: {error}") from None


class _NotJsonError(FormatError):
    pass


class _Cursor(io.RawIOBase):
    """Its own place in a source, so that several passes can be under way at once."""

    def __init__(self, source: Source) -> None:
        self._source, self._at = source, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._source.read(self._at, len(buffer))
        buffer[: len(data)] = data
        self._at += len(data)
        return len(data)


_decoder = json.JSONDecoder(parse_constant=lambda _: None)
_decode = _decoder.decode
_decode_the_start = _decoder.raw_decode
_strings = re.compile(r'"(?:[^"\\]++|\\.)*+"?')
_SCALARS = frozenset((str, int, float))
_TOO_DEEP = object()


def check_nesting(payload: Payload) -> Payload:
    """The same limit in every format, so that what was imported can be exported and imported again."""
    free_form: list[Any] = [getattr(payload, name, None) for name in ("header", "options")]
    if isinstance(payload, Unknown):
        free_form = [[payload.value]]
    if any(_nested_past(value, DEEPEST_NESTING) for value in free_form):
        raise PtyscopeError(_PAST_THE_LIMIT)
    return payload


def _levels_open(start: str) -> int:
    """How deep the start of a JSON text has gone. How deep the parser can go depends on Python's version."""
    signs = _strings.sub("", start)
    return sum(map(signs.count, "[{")) - sum(map(signs.count, "]}"))


def _nested_past(value: Any, levels: int) -> bool:
    if not is_list(value) and not is_object(value):
        return False
    if levels and is_list(value) and _SCALARS.issuperset(map(type, value)):
        return False  # as an event of a cast is
    inner: Any = value.values() if is_object(value) else value
    return levels == 0 or any(_nested_past(item, levels - 1) for item in inner)
