"""Between the events of a probe's own log, and those of the renderer's side of a run."""

from collections.abc import Iterator
from dataclasses import replace

from ...base.errors import PtyscopeError
from ...store import events
from ...store.events import Event, Payload
from ...store.recording import Recording, StreamedRecording


def is_two_sided(recording: Recording) -> bool:
    return any(recording.of_kind(events.RendererAttached.kind))


def as_the_renderers(payload: Payload) -> Payload | None:
    """A probe's event in a two-sided run. Keys are left out, since the PTY's side has them."""
    match payload:
        case events.RunStarted():
            return events.RendererAttached(payload.columns, payload.rows, payload.options)
        case events.Output():
            return events.RendererOutput(payload.data)
        case events.Resize():
            return events.RendererResize(payload.columns, payload.rows, payload.overtakes)
        case events.Reset():
            return events.RendererReset(payload.keeps_cursor_row, payload.overtakes)
        case events.RunEnded():
            return events.RendererDetached()
        case events.Input():
            return None
        case _:
            return payload


def as_given_to_a_terminal(payload: Payload) -> Payload | None:
    """What an event of a two-sided run did to the renderer, if anything."""
    match payload:
        case events.RendererOutput():
            return events.Output(payload.data)
        case events.RendererResize():
            return events.Resize(payload.columns, payload.rows)
        case events.RendererReset():
            return events.Reset(payload.keeps_cursor_row)
        case events.OptionsChanged():
            return payload
        case _:
            return None


def renderers_side(recording: Recording) -> Recording:
    """A two-sided run as its renderer was given it. Each event keeps its seq."""
    first = next(recording.of_kind(events.RendererAttached.kind), None)
    if first is None or not isinstance(attached := first.payload, events.RendererAttached):
        raise PtyscopeError(f"{recording.label} has only one side")
    started = replace(
        recording.started, columns=attached.columns, rows=attached.rows, options=attached.options
    )

    def read() -> Iterator[Event]:
        yield Event(0, 0, started)
        emptied = b""  # a new terminal is a resize and a reset, of which one event can be only one
        for event in recording.events(1):
            payload = as_given_to_a_terminal(event.payload) or event.payload
            if isinstance(payload, events.RendererAttached):
                payload, emptied = events.Resize(payload.columns, payload.rows), b"\x1bc"
            elif isinstance(event.payload, events.Output | events.Resize | events.Reset):
                payload = events.Output(b"")
            if isinstance(payload, events.Output):
                payload, emptied = events.Output(emptied + payload.data), b""
            yield event._replace(payload=payload)

    return StreamedRecording(read, recording.name, None)


def sides_of(recording: Recording) -> list[Recording]:
    return [recording, renderers_side(recording)] if is_two_sided(recording) else [recording]
