"""Runs as files."""

from collections.abc import Callable, Iterator

from ..store.formats import asciicast, event_lines, raw
from ..store.recording import Recording


def export(recording: Recording, format: str, warn: Callable[[str], None]) -> Iterator[bytes]:
    if format == "events":
        return event_lines.write(recording)
    if format == "raw":
        return raw.write(recording)
    return asciicast.write(recording, warn, version=3 if format == "cast3" else 2)
