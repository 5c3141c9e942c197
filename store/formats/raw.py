"""A program's output and nothing else."""

import re
from collections.abc import Iterator

from ..events import Event, Output, RunStarted, TerminalOptions
from ..recording import Recording
from .file_format import FileFormat, InputFile, Warn
from .source import Source
from .timed_events import numbered

# A PTY turns each LF into CR LF, unless a program has taken the screen over and places its cursor.
_FROM_A_PTY = re.compile(rb"\r\n|\x1b\[\d+(?:;\d+[Hfr]|d)")
_LONGEST_SIGN = 16


def recognises(file: InputFile) -> bool:
    return file.size is not None


def read(file: InputFile) -> Iterator[Event]:
    if file.size is None:
        raise file.source.error(None, "raw output keeps no size; give it, such as --size 80x24")
    started = RunStarted(*file.size, options=TerminalOptions(convert_eol=_is_text(file.source)))
    return numbered(started, ((0, Output(chunk)) for chunk in file.source.chunks()))


def _is_text(source: Source) -> bool:
    """A text file, a log or `tmux capture-pane`'s output is shown as `cat` would show it."""
    tail, has_lines = b"", False
    for chunk in source.chunks():
        if _FROM_A_PTY.search(tail + chunk):
            return False
        tail, has_lines = chunk[-_LONGEST_SIGN:], has_lines or b"\n" in chunk
    return has_lines


def write(recording: Recording, warn: Warn) -> Iterator[bytes]:
    payloads = (event.payload for event in recording.events())
    return (payload.data for payload in payloads if isinstance(payload, Output))


FORMAT = FileFormat("raw", "the output's bytes", recognises, read, write, suffixes=(".raw", ".bin"))
