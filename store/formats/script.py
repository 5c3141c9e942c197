"""What `script` writes: a typescript, and with util-linux a timing file in either of its formats.

Classic timing lines are `delay bytes`. Advanced ones start with a letter: O and I count output and
input, S is a signal, and H is a header field.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from itertools import chain

from ...base.errors import PtyscopeError
from ..events import Event, Output, Payload, ProcessEnded, Resize, RunStarted, checked_size
from .file_format import FileFormat, InputFile
from .source import CHUNK, Source
from .timed_events import numbered, start_at, to_input, to_micros, to_utc

_DONE = rb"(?:\nCommand exit status: [0-9]+)?\nScript done on [^\r\n]*"  # macOS adds the status
_CLOSING = re.compile(_DONE + rb"\n?\Z")
_COMMAND = re.compile(rb"Command: ([^\r\n]*)\n")  # macOS's second line. Output would end in CR LF
# Where `script -a` has appended another session.
_SEAM = re.compile(
    _DONE + rb"\nScript started on [^\[\r\n]*(?:\[[^\r]{0,4000}?\]\n|\n(?:Command: [^\r\n]*\n)?)"
)
_LONGEST_SEAM = 8000
_FIELD = re.compile(r'([A-Z_]+)="(.*?)"(?= [A-Z_]+="| <|\])', re.DOTALL)
_ENTRY = re.compile(r"(?:([OISH])\s+)?([0-9]+(?:[.,][0-9]+)?)\s+(.*?)\s*")
_WINDOW = re.compile(r"SIGWINCH ROWS=([0-9]{1,9}) COLS=([0-9]{1,9})")


def recognises(file: InputFile) -> bool:
    return file.timing is not None or _has_an_opening(file.source)


def _has_an_opening(source: Source) -> bool:
    return source.read(0, 18) == b"Script started on "


def is_timing(source: Source) -> bool:
    first = source.text().readline(200)
    return bool(re.match(r"([OISH] [0-9]+\.[0-9]+ .*|[0-9]+\.[0-9]+ [0-9]+)\n", first))


def read(file: InputFile) -> Iterator[Event]:
    source, timing, size = file.source, file.timing, file.size
    head = source.read(0, 1 << 16)
    first_line = head[: head.find(b"\n") + 1]
    if not _has_an_opening(source):
        start = 0
    elif b" [" in first_line:  # the fields may hold a command of several lines
        start = head.find(b"]\n") + 2
    else:
        start = len(first_line)
    opening = head[:start].decode(errors="replace")
    fields = dict(_FIELD.findall(opening))
    if start and not fields and (command := _COMMAND.match(head, start)):
        start, fields["COMMAND"] = command.end(), command[1].decode(errors="replace")
    if timing:
        for _, kind, _, rest in _entries(timing):
            if kind == "H":
                name, _, value = rest.partition(" ")
                fields[name] = value
    started = _started(source, opening, fields, size)
    if timing:
        timed_from = _first_timed_byte(source, timing, start)
        earlier = ((0, Output(chunk)) for chunk in _without_seams(source, start, timed_from))
        return numbered(started, chain(earlier, _timed(source, timing, timed_from, fields)))
    tail = source.read(max(source.size - 1000, start), 1000)
    closing = _CLOSING.search(tail)
    end = source.size - (len(closing[0]) if closing else 0)
    return numbered(started, ((0, Output(chunk)) for chunk in _without_seams(source, start, end)))


def _first_timed_byte(source: Source, timing: Source, start: int) -> int:
    """`script -a` appends to the typescript and begins the timing anew, so that covers the last session."""
    last = start
    for at in range(start, source.size, CHUNK):
        for seam in _SEAM.finditer(source.read(at, CHUNK + _LONGEST_SEAM)):
            last = at + seam.end()
    if last == start:
        return start
    counts = (rest for _, kind, _, rest in _entries(timing) if kind == "O")
    timed = sum(int(count) for count in counts if re.fullmatch("[0-9]{1,9}", count))
    return (
        last if timed <= source.size - last else start
    )  # or else the seam was the program's output


def _without_seams(source: Source, start: int, end: int) -> Iterator[bytes]:
    while start < end:
        window = source.read(start, min(CHUNK + _LONGEST_SEAM, end - start))
        seam = _SEAM.search(window)
        length = min(seam.start() if seam else len(window), CHUNK)
        if length:
            yield window[:length]
        start += seam.end() if seam and seam.start() <= CHUNK else length


def _started(
    source: Source, opening: str, fields: dict[str, str], size: tuple[int, int] | None
) -> RunStarted:
    sides = fields.get("COLUMNS", ""), fields.get("LINES", "")
    if size is None and all(re.fullmatch("[1-9][0-9]{0,9}", side) for side in sides):
        try:
            size = checked_size(int(sides[0]), int(sides[1]))
        except PtyscopeError as error:
            raise source.error(1, str(error)) from None
    if size is None:
        source.warn("names no terminal size; reading it as 80x24 (set it with --size)")
    started_at = None
    with suppress(ValueError, OverflowError):
        when = datetime.fromisoformat(opening[18:].partition(" [")[0].strip())
        started_at = to_utc(when.timestamp()) if when.tzinfo else None
    return start_at(
        size,
        started_at=started_at,
        command=fields.get("COMMAND"),
        environment={name: fields[name] for name in ("TERM", "SHELL") if name in fields},
    )


def _entries(timing: Source) -> Iterator[tuple[int, str, str, str]]:
    in_header = False
    for number, line in timing.lines():
        if entry := _ENTRY.fullmatch(line):
            in_header = entry[1] == "H"
            yield number, entry[1] or "O", entry[2].replace(",", "."), entry[3]
        elif not line.endswith("\n") and number > 1:
            timing.warn(f"line {number} is cut off; the recording is read up to there")
        elif not in_header:  # a command of several lines runs on below its H line
            raise timing.error(number, "is not a timing line (expected a delay and a byte count)")


def _timed(
    source: Source, timing: Source, at: int, fields: dict[str, str]
) -> Iterator[tuple[int, Payload]]:
    holds_input = fields.get("INPUT_LOG") == fields.get("OUTPUT_LOG")
    micros = 0
    for number, kind, delay, rest in _entries(timing):
        try:
            micros += to_micros(delay)
            if window := _WINDOW.match(rest):
                yield micros, Resize(*checked_size(int(window[2]), int(window[1])))
            elif kind == "H" and re.fullmatch("EXIT_CODE [0-9]{1,3}", rest):
                yield micros, ProcessEnded(int(rest.split()[1]))
            elif kind == "O" or (kind == "I" and holds_input):
                if not re.fullmatch("[0-9]{1,9}", rest):
                    raise PtyscopeError(f"{rest[:20]!r} is not a byte count")
                data = source.read(at, min(int(rest), source.size))
                at += int(rest)
                yield micros, Output(data) if kind == "O" else to_input(data)
        except PtyscopeError as error:
            raise timing.error(number, str(error)) from None
        if at > source.size:
            source.warn("is shorter than its timing file; the recording is read up to there")
            return


FORMAT = FileFormat("script", "a typescript, with or without its --timing", recognises, read)
