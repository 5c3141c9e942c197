"""A run's events as JSON objects, with their output decoded into named sequences if wanted."""

from collections.abc import Collection, Iterator
from typing import Any

from ..base.errors import PtyscopeError
from ..base.validation import suggestion
from ..store.events import PAYLOADS, Output
from ..store.formats.event_lines import to_object
from ..store.recording import Recording
from . import positions
from .sequences import SequenceReader, meaning, spell


def list_events(
    recording: Recording, first: str | None, last: str | None, kinds: Collection[str], decode: bool
) -> Iterator[dict[str, Any]]:
    for kind in kinds:
        if kind not in PAYLOADS:
            raise PtyscopeError(f'unknown kind of event "{kind}"{suggestion(kind, list(PAYLOADS))}')
    start = positions.resolve(recording, first or 0)
    end = positions.resolve(recording, last) if last else None
    reader = SequenceReader()
    # Decoding starts a little early, since a sequence may begin in an earlier event.
    for event in recording.events(max(start - 64, 0) if decode else start, end):
        listed = to_object(event) | {"seconds": event.seconds}
        if decode and isinstance(event.payload, Output):
            listed["pieces"] = [
                {"offset": offset, "sequence": spell(text), "meaning": meaning(text)}
                if is_token
                else {"offset": offset, "text": text}
                for offset, text, is_token in reader.read(event.payload.data)
            ]
        if event.seq >= start and (not kinds or event.payload.kind in kinds):
            yield listed
