"""A program's output and nothing else."""

from collections.abc import Iterator

from ..events import Event, Output, RunStarted
from ..recording import Recording
from .source import Source
from .timeline import numbered


def read(source: Source, size: tuple[int, int]) -> Iterator[Event]:
    return numbered(RunStarted(*size), ((0, Output(chunk)) for chunk in source.chunks()))


def write(recording: Recording) -> Iterator[bytes]:
    payloads = (event.payload for event in recording.events())
    return (payload.data for payload in payloads if isinstance(payload, Output))
