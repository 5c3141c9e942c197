"""Makes one two-sided run of a recording from inside an app's PTY, and the probe's log from its page."""

import heapq
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from itertools import chain

from ...base.errors import PtyscopeError
from ...store import events
from ...store.events import Event, Payload
from ...store.recording import ListRecording, Recording
from .alignment import SLACK, Match, align
from .streams import Streams
from .translation import as_the_renderers, is_two_sided

JOINED = "joined"
_CLOCKS_MAY_DIFFER = 5.0  # seconds
_LEAST_SHARE = 0.25  # of the shorter side
_LANDMARK, _MOST_LANDMARKS = 48, 500  # characters that end a write, and how many writes are tried


def join(pty: Recording, probe: Recording, trust_clocks: bool = True) -> Recording:
    _check_the_sides(pty, probe)
    writes = (event for event in probe.events() if isinstance(event.payload, events.Output))
    renderers = (event._replace(payload=as_the_renderers(event.payload)) for event in writes)
    streams = Streams(chain(pty.events(), renderers))
    apart = f"{pty.label} and {probe.label} do not belong together"
    if not (streams.sent.text and streams.got.text):
        silent = probe if streams.sent.text else pty
        raise PtyscopeError(f"{silent.label} holds no output, so the sides cannot be aligned")
    lead = _lead_of_the_probe(streams)
    if lead is None:
        raise PtyscopeError(f"{apart}: the renderer got none of the PTY's output")
    off = _clocks_off_by(pty.started, probe.started, lead)
    if trust_clocks and off > _CLOCKS_MAY_DIFFER:
        raise PtyscopeError(
            f"{apart}: by their clocks the same bytes came {off:,.0f} s apart. "
            "If one clock is wrong, add --ignore-clocks"
        )
    streams = Streams(_merged(pty, probe, lead))
    matches = align(streams, clocks_differ_by=SLACK)
    share = sum(match.length for match in matches) / min(streams.sent.length, streams.got.length)
    if share < _LEAST_SHARE:
        raise PtyscopeError(f"{apart}: only {share:.0%} of their output is the same")
    lead += min((delay for delay in _delays(streams, matches) if -SLACK < delay < 0), default=0)
    return ListRecording(_merged(pty, probe, lead), pty.name and f"{pty.name}-joined")


def _delays(streams: Streams, matches: list[Match]) -> Iterator[int]:
    """Of each write that is output as it was written, up to the first reset."""
    sent, got = streams.sent, streams.got
    until = streams.resets[1][0] if streams.resets[1:] else got.length
    for match in matches:
        for index in range(got.index_at(match.got), got.index_at(match.got_end - 1) + 1):
            start, end = got.starts[index], got.end_of(index)
            if match.got <= start < end <= min(match.got_end, until):
                yield got.times[index] - sent.times[sent.index_at(match.sent + end - 1 - match.got)]


def _check_the_sides(pty: Recording, probe: Recording) -> None:
    for side in (pty, probe):
        if is_two_sided(side):
            raise PtyscopeError(f"{side.label} has both sides already")
    if pty.started.source == "probe":
        both = probe.started.source == "probe"
        advice = "the first run must be a recording of the PTY" if both else "name it second"
        raise PtyscopeError(f"{pty.label} is a probe's log; {advice}")
    if probe.started.source != "probe":
        raise PtyscopeError(f"{probe.label} is not a probe's log (see `ptyscope probe`)")


def _lead_of_the_probe(streams: Streams) -> int | None:
    """By how much its clock is ahead: the least delay of any write, since none comes before its bytes.

    A text that the program wrote more than once says nothing, unless there is no other.
    """
    sent, got = streams.sent, streams.got
    sure, likely = list[int](), list[int]()
    for index in range(0, len(got.starts), len(got.starts) // _MOST_LANDMARKS + 1):
        end = got.end_of(index)
        for start in (max(end - _LANDMARK, 0), got.starts[index]):
            landmark = got.text[start : min(start + _LANDMARK, end)]
            place = sent.text.find(landmark)
            if place >= 0 and landmark.strip():
                delay = got.times[index] - sent.times[sent.index_at(place + len(landmark) - 1)]
                is_unique = len(landmark) == _LANDMARK and sent.text.find(landmark, place + 1) < 0
                (sure if is_unique else likely).append(delay)
                break
    return min(sure or likely, default=None)


def _clocks_off_by(pty: events.RunStarted, probe: events.RunStarted, lead: int) -> float:
    try:
        first, second = (datetime.fromisoformat(side.started_at or "") for side in (pty, probe))
        return abs((first - second).total_seconds() - lead / 1e6)
    except (ValueError, TypeError):
        return 0


def _merged(pty: Recording, probe: Recording, lead: int) -> Iterator[Event]:
    """The run begins with whichever side began first."""

    def timed(side: Recording, shift: int, rank: int) -> Iterator[tuple[int, int, int, Payload]]:
        return ((max(e.micros + shift, 0), rank, e.seq, e.payload) for e in side.events())

    yield Event(
        0,
        0,
        replace(
            pty.started, source=JOINED, options=probe.started.options, linked_run=pty.id, lab=None
        ),
    )
    seq = micros = 0
    renumbered: dict[int, int] = {}  # the probe's events
    ending = events.RunEnded(JOINED)
    both = heapq.merge(timed(pty, max(lead, 0), 0), timed(probe, max(-lead, 0), 1))
    for micros, is_the_probes, own_seq, own in both:
        payload = as_the_renderers(own) if is_the_probes else own
        if isinstance(payload, events.RunEnded):
            ending = payload
        elif payload and not isinstance(payload, events.RunStarted):
            if isinstance(payload, events.Observation):
                parsed = renumbered.get(payload.parsed_seq, seq + 1)
                payload = replace(payload, parsed_seq=parsed)
            seq += 1
            if is_the_probes:
                renumbered[own_seq] = seq
            yield Event(seq, micros, payload)
        if is_the_probes and own_seq == probe.last_seq and not isinstance(own, events.RunEnded):
            seq += 1  # an app that takes the events itself logs no end
            yield Event(seq, micros, events.RendererDetached())
    yield Event(seq + 1, micros, ending)
