"""A recording without what its screen never showed: credentials on a command line, and typed text."""

from collections.abc import Iterator
from dataclasses import replace

from ..base.credentials import masked_command, masked_environment, masked_words
from ..base.keys import TEXT
from .events import Event, Input, ProcessStarted, RunStarted
from .recording import ChangedRecording, Recording


def without_credentials(recording: Recording) -> Recording:
    return ChangedRecording(recording, lambda events: map(_masked, events))


def without_typed_text(recording: Recording) -> Recording:
    return ChangedRecording(recording, _withheld)


def holds_typed_text(recording: Recording) -> bool:
    """The lab types only what its scenario says."""
    inputs = (event.payload for event in recording.of_kind(Input.kind))
    return not recording.started.lab and any(
        isinstance(keys, Input)
        and keys.source != "terminal"
        and keys.without_text().withheld > keys.withheld
        for keys in inputs
    )


def _masked(event: Event) -> Event:
    payload = event.payload
    if isinstance(payload, RunStarted):
        payload = replace(
            payload,
            command=payload.command and masked_command(payload.command),
            title=payload.title and masked_command(payload.title),
            environment=masked_environment(payload.environment),
        )
        if plan := payload.lab:
            arguments = tuple(masked_words(plan.arguments))
            payload = replace(payload, lab=replace(plan, arguments=arguments))
    elif isinstance(payload, ProcessStarted):
        payload = ProcessStarted(tuple(masked_words(payload.command)), payload.pid)
    else:
        return event
    return event._replace(payload=payload)


def _withheld(events: Iterator[Event]) -> Iterator[Event]:
    """Letters that got no answer count once, or their number would be a password's length."""
    typed_at = None
    for event in events:
        if isinstance(event.payload, Input):
            keys = event.payload.without_text()
            if keys.withheld and keys.data == TEXT:
                keys = Input(b"", keys.source) if typed_at == event.seq - 1 else keys
                typed_at = event.seq
            event = event._replace(payload=keys)
        yield event
