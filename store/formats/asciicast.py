"""asciinema's formats: reads v1, v2 and v3, and writes v2 or v3."""

import codecs
import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict, replace
from datetime import datetime
from functools import partial
from typing import Any

from ...base.errors import PtyscopeError
from ...base.validation import is_list, is_object
from ..events import (
    LATEST_MICROS,
    Event,
    Input,
    Mark,
    Output,
    Payload,
    ProcessEnded,
    Resize,
    RunStarted,
    TerminalOptions,
    Unknown,
    checked_size,
    parse_size,
    xterm_version_in,
)
from ..payloads import build_payload
from ..recording import Recording
from . import cast_extras
from .file_format import FileFormat, InputFile, Warn
from .json_header import header_of, required_header_of
from .source import LARGEST_EVENT, Source, check_nesting
from .timed_events import TextToBytes, numbered, to_input, to_micros, to_utc

_UNDERSTOOD = {
    "version", "width", "height", "term", "timestamp", "command", "title", "env",
    "stdout", "duration", "ptyscope", cast_extras.KEY,
}  # fmt: skip
_OF_THE_TERM = {"theme": "theme", "version": "term_version"}  # of v3, and their keys in `header`
_LATEST_SECONDS = LATEST_MICROS / 1e6


def recognises(file: InputFile) -> bool:
    found = header_of(file)
    return found is not None and "kind" not in found[1]


def read(file: InputFile) -> Iterator[Event]:
    source = file.source
    header_line, header = required_header_of(file)
    version = str(header.get("version")).removesuffix(".0")
    try:
        if version not in ("1", "2", "3"):
            raise PtyscopeError(f"asciicast version {version[:20]} is unknown (expected 1, 2 or 3)")
        started = _started(source, header)
    except PtyscopeError as error:
        raise source.error(header_line, str(error)) from None
    events = numbered(started, _v1(source, header) if version == "1" else _lines(source, version))
    if cast_extras.KEY in header:
        return cast_extras.put_back(header, int(version), events, source)
    return events


def write(recording: Recording, warn: Warn, version: int = 2) -> Iterator[bytes]:
    extras = cast_extras.gather(recording, version)
    yield _line(_header(recording.started, version) | ({cast_extras.KEY: extras} if extras else {}))
    decoders = {code: codecs.getincrementaldecoder("utf-8")("surrogateescape") for code in "oi"}
    micros = previous = 0
    lossy = False
    for micros, code, value in _entries(recording.events(), version):
        if isinstance(value, bytes):  # a character split between events goes out with its end
            text = decoders[code].decode(value)
            value = text.encode(errors="surrogateescape").decode(errors="replace")
            lossy = lossy or value != text
        yield _line([(micros - previous) / 1e6, code, value])
        previous = micros if version == 3 else 0
    for code, decoder in decoders.items():
        if decoder.getstate()[0]:
            lossy = True
            yield _line([(micros - previous) / 1e6, code, "\ufffd"])
    if lossy:
        warn(
            "asciicast holds only text, so bytes that are not UTF-8 became U+FFFD; "
            "--format events or raw keeps them"
        )


def _entries(events: Iterable[Event], version: int) -> Iterator[tuple[int, str, Any]]:
    for _, micros, payload in events:
        match cast_extras.stand_in_for(payload, version) or payload:
            case Output(data):
                yield from ((micros, "o", piece) for piece in _pieces(data))
            case Input(data, withheld=withheld) if data or withheld:
                yield from ((micros, "i", piece) for piece in _pieces(data))
            case Resize(columns, rows):
                yield micros, "r", f"{columns}x{rows}"
            case Mark(name):
                yield micros, "m", name
            case ProcessEnded(exit_code):
                yield micros, "x", str(exit_code or 0)
            case Unknown(code, value):
                yield micros, code, value
            case _:
                pass


def _pieces(data: bytes) -> list[bytes]:
    return [data[at : at + LARGEST_EVENT] for at in range(0, len(data) or 1, LARGEST_EVENT)]


def _header(started: RunStarted, version: int) -> dict[str, Any]:
    header: dict[str, Any] = {"version": version}
    if version == 3:
        term: dict[str, Any] = {"cols": started.columns, "rows": started.rows}
        if terminal_type := started.environment.get("TERM"):
            term["type"] = terminal_type
        header["term"] = term
    else:
        header |= {"width": started.columns, "height": started.rows}
    with suppress(ValueError, OverflowError):
        header["timestamp"] = int(datetime.fromisoformat(started.started_at or "").timestamp())
    known = {"command": started.command, "title": started.title, "env": started.environment}
    if started.options != TerminalOptions():
        defaults = asdict(TerminalOptions())
        header["ptyscope"] = {k: v for k, v in asdict(started.options).items() if v != defaults[k]}
    others = {key: value for key, value in started.header.items() if key not in header}
    for key, kept in _OF_THE_TERM.items():
        if version == 3 and kept in others:
            header["term"][key] = others.pop(kept)
    return header | {key: value for key, value in (known | others).items() if value}


def _line(value: object) -> bytes:
    return json.dumps(value, ensure_ascii=False).encode(errors="replace") + b"\n"


def _started(source: Source, header: dict[str, Any]) -> RunStarted:
    term: dict[str, Any] = header["term"] if is_object(header.get("term")) else {}
    size = header.get("width", term.get("cols")), header.get("height", term.get("rows"))
    if not all(str(side).removesuffix(".0").isdecimal() and len(str(side)) < 20 for side in size):
        raise PtyscopeError("the header has no terminal size (whole numbers of columns and rows)")
    columns, rows = checked_size(*(int(str(side).removesuffix(".0")) for side in size))
    if not columns or not rows:
        source.warn(f"the header's size is {columns}x{rows}; reading it as 80x24")
    environment: dict[str, Any] = header["env"] if is_object(header.get("env")) else {}
    environment = {"TERM": term.get("type")} | environment
    others = {kept: term.get(key) for key, kept in _OF_THE_TERM.items()} | header
    name, _, version = str(others[_OF_THE_TERM["version"]]).partition("(")
    follows = {"xterm": xterm_version_in(version)} if name == "xterm.js" else {}
    options: Any = header.get("ptyscope") or {}
    fields: dict[str, Any] = {
        "columns": columns,
        "rows": rows,
        "started_at": to_utc(header.get("timestamp")),
        "options": follows | options if is_object(options) else options,
        "command": header["command"] if isinstance(header.get("command"), str) else None,
        "title": header["title"] if isinstance(header.get("title"), str) else None,
        "environment": {name: str(value) for name, value in environment.items() if value},
        "header": {key: value for key, value in others.items() if value and key not in _UNDERSTOOD},
    } | cast_extras.of_the_start(header)
    started = check_nesting(build_payload(RunStarted.kind, 1, fields))
    assert isinstance(started, RunStarted)
    if columns and rows:
        return started
    options = replace(started.options, size_assumed=True)
    return replace(started, columns=80, rows=24, options=options)


def _v1(source: Source, header: dict[str, Any]) -> Iterator[tuple[int, Payload]]:
    frames = header.get("stdout")
    if not is_list(frames):
        raise source.error(None, 'an asciicast v1 needs a list of frames under "stdout"')
    micros, to_bytes = 0, TextToBytes()
    for number, frame in enumerate(frames, start=1):
        try:
            if not is_list(frame) or len(frame) < 2:
                raise PtyscopeError("is not [delay, text]")
            micros += max(to_micros(frame[0] or 0), 0)
            yield micros, Output(to_bytes(_text(frame[1])))
        except PtyscopeError as error:
            raise source.error(None, f"frame {number}: {error}") from None


def _lines(source: Source, version: str) -> Iterator[tuple[int, Payload]]:
    micros = 0
    output, keys = TextToBytes(), TextToBytes()
    lines = source.json_lines()
    next(lines)
    is_relative = version == "3"
    for number, entry in lines:
        if is_list(entry) and len(entry) == 3:
            time, code, value = entry
            if (
                code == "o"
                and type(value) is str
                and type(time) is float
                and 0 <= time < _LATEST_SECONDS
            ):
                micros = round(time * 1e6) + (micros if is_relative else 0)
                yield micros, Output(output(value))  # the same as below, for nearly all events
                continue
        try:
            if not is_list(entry) or len(entry) < 3 or not isinstance(entry[1], str):
                raise PtyscopeError("is not an event (expected [time, code, data])")
            time, code, value = entry[:3]
            if time not in (None, ""):
                micros = micros + max(to_micros(time), 0) if is_relative else to_micros(time)
            if code == "o":
                yield micros, Output(output(_text(value)))
            elif code == "i":
                yield micros, to_input(keys(_text(value)))
            else:
                yield micros, _other(code, value, version)
        except PtyscopeError as error:
            raise source.error(number, str(error)) from None


def _other(code: str, value: Any, version: str) -> Payload:
    if code == "r" and value not in (None, ""):
        try:
            return Resize(*parse_size(str(value)))
        except PtyscopeError as error:
            raise PtyscopeError(f"resize {error}") from None
    if code == "m":
        return Mark("" if value is None else str(value).encode(errors="replace").decode())
    if code == "x" and version == "3" and str(value).isdecimal() and len(str(value)) < 10:
        return ProcessEnded(int(str(value)))
    return check_nesting(Unknown(code, value))


def _text(value: object) -> str:
    if value is not None and not isinstance(value, str):
        raise PtyscopeError("the event's data is not a string")
    return value or ""


_SUFFIXES = (".cast", ".json")
FORMAT = FileFormat(
    "cast", "asciicast v1 to v3, written as v2", recognises, read, write, suffixes=_SUFFIXES
)
FORMAT_V3 = FileFormat("cast3", "asciicast v3", write=partial(write, version=3), suffixes=_SUFFIXES)
