"""Between the events of a probe's own log, and those of the renderer's side of a run."""

from ...store import events
from ...store.events import Payload
from ...store.recording import Recording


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
