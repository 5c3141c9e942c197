"""A program's output and nothing else."""

from collections.abc import Iterator

from ..events import Event, Output, RunStarted
from ..recording import Recording
from .file_format import FileFormat, InputFile, Warn
from .timeline import numbered


def recognises(file: InputFile) -> bool:
    return file.size is not None


def read(file: InputFile) -> Iterator[Event]:
    if file.size is None:
        raise file.source.error(None, "raw output keeps no size; give it, such as --size 80x24")
    return numbered(RunStarted(*file.size), ((0, Output(chunk)) for chunk in file.source.chunks()))


def write(recording: Recording, warn: Warn) -> Iterator[bytes]:
    payloads = (event.payload for event in recording.events())
    return (payload.data for payload in payloads if isinstance(payload, Output))


FORMAT = FileFormat("raw", "the output's bytes", recognises, read, write)
