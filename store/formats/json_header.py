"""The first object of a file in one of the JSON formats."""

from typing import Any

from ...base.errors import FormatError
from ...base.validation import is_list, is_object
from . import ttyrec
from .file_format import InputFile
from .source import LONGEST_LINE, Source


def header_of(file: InputFile) -> tuple[int, dict[str, Any]] | None:
    """The line's number and the object. A file that only starts like JSON is an error."""
    return None if file.timing else _json_header(file.source, may_be_raw=bool(file.size))


def required_header_of(file: InputFile) -> tuple[int, dict[str, Any]]:
    found = _json_header(file.source, may_be_raw=False)
    if found is None:
        raise file.source.error(None, "does not start with a JSON object")
    return found


def _json_header(source: Source, may_be_raw: bool) -> tuple[int, dict[str, Any]] | None:
    """The first object and its line, if it heads one of the JSON formats."""
    start = source.text().read(4096).lstrip("\0\ufeff \t\n")
    if not start.startswith(("{", "[", "#", "//")) and (start or source.size < 4096):
        return None
    try:
        number, line = next(source.lines(), (1, ""))
        if not line.startswith(("{", "[")):
            return None
        header = _first_value(source, number, line)
    except FormatError:
        if may_be_raw or ttyrec.recognises(InputFile(source)):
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
