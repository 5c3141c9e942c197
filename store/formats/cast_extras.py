"""What a verdict needs and asciicast has no event for. It travels in the header, which players ignore.

Each such event also has a stand-in among the cast's own, at the same time: mostly an empty output.
That keeps its place in the order, and keeps the n-th event at `seq` n.
"""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import asdict, fields, replace
from typing import Any, get_args

from ...base.errors import PtyscopeError
from ...base.validation import is_list, is_object
from .. import events
from ..events import Event, Input, Output, Payload, ProcessEnded, Promise, Reset, RunEnded
from ..payloads import build_payload
from ..recording import Recording
from .source import Source

KEY = "ptyscope_run"
_CARRIED = (
    *(events.ProcessStarted, ProcessEnded, events.Foreground, Reset, events.OptionsChanged),
    *(events.StepStarted, events.StepEnded, events.DocumentSent, events.TwinShown, events.Redraw),
    events.Expected,
)
_OF_THE_START = ("source", "provider", "provider_version", "lab", "origin", "between")
_OF_A_WINDOW = (events.RendererAttached, events.Observation, events.Screenshot, events.Window)


def stand_in_for(payload: Payload, version: int) -> Payload | None:
    """None if the header does not carry this event."""
    if isinstance(payload, ProcessEnded) and version == 3:
        return ProcessEnded(128 + payload.signal) if payload.signal else None
    if isinstance(payload, Reset):
        return Output(b"\x1bc")
    is_a_withheld_reply = payload == Input(b"", "terminal", withheld=True)
    return Output(b"") if is_a_withheld_reply or isinstance(payload, _CARRIED) else None


def has_a_window(recording: Recording) -> bool:
    """What a window showed is too large for a header, and is left out."""
    return any(recording.of_kind(*(each.kind for each in _OF_A_WINDOW)))


def gather(recording: Recording, version: int) -> dict[str, Any]:
    started = recording.started
    if plan := started.lab:
        abilities = tuple(each for each in plan.abilities or () if each not in get_args(Promise))
        plan = replace(plan, window=False, abilities=abilities, settings={})
        started = replace(started, lab=replace(plan, written={}, arguments=()))
    extras = {
        name: value for name, value in _without_defaults(started).items() if name in _OF_THE_START
    }
    carried: list[dict[str, Any]] = []
    for _, micros, payload in recording.of_kind(Input.kind, *(each.kind for each in _CARRIED)):
        if stand_in_for(payload, version):
            said = {} if isinstance(payload, events.ProcessStarted) else _without_defaults(payload)
            carried.append({"micros": micros, "kind": payload.kind, **said})
    ended = recording.event(recording.last_seq).payload
    if isinstance(ended, RunEnded) and (started.lab or started.source == "record"):
        extras["reason"] = ended.reason
    return extras | ({"events": carried} if carried else {})


def of_the_start(header: dict[str, Any]) -> dict[str, Any]:
    """Fields of `RunStarted`."""
    return {name: value for name, value in _in(header).items() if name in _OF_THE_START}


def put_back(
    header: dict[str, Any], version: int, read: Iterable[Event], source: Source
) -> Iterator[Event]:
    extras = _in(header)
    try:
        waiting = deque(_carried(extras.get("events") or []))
    except PtyscopeError as error:
        raise source.error(None, f'the header\'s "{KEY}": {error}') from None
    for event in read:
        if isinstance(event.payload, RunEnded) and isinstance(extras.get("reason"), str):
            event = event._replace(payload=RunEnded(extras["reason"]))
        elif waiting and event[1:] == (waiting[0][0], stand_in_for(waiting[0][1], version)):
            event = event._replace(payload=waiting.popleft()[1])
        yield event
    if waiting:
        source.warn(
            "was cut or edited after it was exported, so its audit may differ from the run's"
        )


def _in(header: dict[str, Any]) -> dict[str, Any]:
    return header[KEY] if is_object(header.get(KEY)) else {}


def _carried(entries: object) -> Iterator[tuple[object, Payload]]:
    for entry in entries if is_list(entries) else [entries]:
        if not is_object(entry):
            raise PtyscopeError("its events must be a list of objects")
        yield entry.get("micros"), build_payload(str(entry.get("kind")), 1, entry)


def _without_defaults(payload: Payload) -> dict[str, Any]:
    values = asdict(payload)
    return {
        each.name: values[each.name]
        for each in fields(payload)
        if values[each.name] != each.default
    }
