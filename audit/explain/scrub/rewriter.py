"""Writes a run again with a stand-in for each private character."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ....base.terminal_queries import QUERY
from ....projection.effects import apply
from ....projection.playback import Track
from ....projection.replay import new_terminal
from ....projection.sequences import SequenceReader, take_apart
from ....store import events
from ....store.events import Event, Mark, Origin, Output, Payload, RunStarted, TerminalOptions
from ....store.recording import ListRecording, Recording
from ...models.clear_requests import CLEARED_ON_REQUEST
from ...origin import notes_in
from ...rules.modes import ModesLeftOn
from ...rules.queries import QueryUnanswered
from ...rules.replies import ReplyLeaked
from ...verdict import Audit
from .characters import PRIVATE
from .pictures import edited
from .stand_ins import StandIns

_BOX = re.compile("[ j-nqt-x]*")  # in the DEC graphics set
_ONLY_DRAWS = re.compile(r"\x1b\[[\d;:]*[A-Km]|[\r\n]+").fullmatch  # and cannot change the set
Byte = tuple[int, int]  # a seq and an offset


class Scrubbed(NamedTuple):
    recording: Recording
    moved: dict[Byte, Byte]  # where each paint that lost lines begins now


def rewrite(
    recording: Recording,
    options: TerminalOptions,
    original: Audit,
    stand_ins: StandIns,
    track: Track = iter,
) -> Scrubbed:
    started = recording.started
    known = started.provider_version is not None  # else the provider is a command's name
    first = RunStarted(
        started.columns,
        started.rows,
        source="scrubbed",
        options=started.as_replayed_with(options),
        origin=Origin(outcomes=notes) if (notes := notes_in(started)) else None,
        provider=started.provider if known else None,
        provider_version=started.provider_version,
        between=started.between,
    )
    rewriter = _Rewriter(first, original, stand_ins)
    rewriter.keeps_mark_names = started.lab is not None
    rest = (event._replace(payload=rewriter.take(event)) for event in track(recording.events(1)))
    return Scrubbed(ListRecording([Event(0, 0, first), *rest], "scrubbed"), rewriter.moved)


class _Rewriter:
    def __init__(self, started: RunStarted, original: Audit, stand_ins: StandIns) -> None:
        self._terminal = new_terminal(started.columns, started.rows, started.options)
        self._reader, self._stand_ins = SequenceReader(), stand_ins
        found, keeps_keys = original.findings, stand_ins.with_clues
        self._queries = {f.seq for f in found if f.rule in (QueryUnanswered.name, ReplyLeaked.name)}
        self._keeps_endings = keeps_keys or any(f.rule == ModesLeftOn.name for f in found)
        self._keeps_keys, self.keeps_mark_names = keeps_keys, False
        self._wanted = sorted({s.gone_at for f in found for s in f.occurrences if s.gone_at})[::-1]
        self.moved: dict[Byte, Byte] = {}
        self._garbled, self._last_output = False, Output(b"")

    def take(self, event: Event) -> Payload:
        payload = event.payload
        if isinstance(payload, Output):
            if event.seq in self._stand_ins.applied:
                self._last_output = Output(b"".join(self._output(event.seq, payload.data)))
            # A spinner's frame that the audit passed over is the one before it again.
            return self._last_output if payload.data else payload
        if isinstance(payload, events.Resize | events.Reset | events.OptionsChanged):
            apply(self._terminal, payload)
            return payload
        if isinstance(payload, events.ProcessEnded | events.Foreground) and self._keeps_endings:
            return payload
        if isinstance(payload, events.ProcessStarted) and self._keeps_endings:
            return events.ProcessStarted()
        if event.seq in self._stand_ins.requests:  # or a `clear` would read as a fault
            return Mark(CLEARED_ON_REQUEST)
        if isinstance(payload, events.Input) and self._keeps_keys:
            return payload.without_text()
        if isinstance(payload, Mark):
            return payload if self.keeps_mark_names else Mark(f"mark-{event.seq}")
        return events.RunEnded() if isinstance(payload, events.RunEnded) else Output(b"")

    def _output(self, seq: int, data: bytes) -> Iterator[bytes]:
        written = 0
        for offset, piece, is_token in self._reader.read(data):
            while self._wanted and self._wanted[-1] <= (seq, max(offset, 0)):
                self.moved[self._wanted.pop()] = seq, written
            swapped = self._token(seq, piece) if is_token else self._text(piece)
            neutral = edited(swapped, self._stand_ins.pictures.get((seq, offset), ())).encode()
            written += len(neutral)
            yield neutral

    def _token(self, seq: int, token: str) -> str:
        if _ONLY_DRAWS(token):
            return token
        self._terminal.feed(token.encode())
        self._garbled &= self._terminal.in_graphics_set
        if QUERY.fullmatch(token.encode()):  # its reply is dropped, so it would seem unanswered
            return token if seq in self._queries else ""
        sequence = take_apart(token)
        is_known = sequence.kind in ("control", "ESC", "CSI") and sequence.name
        return token if is_known else sequence.controls

    def _text(self, text: str) -> str:
        neutral = PRIVATE.sub(self._swap, text)
        if not self._terminal.in_graphics_set:
            return neutral
        # Boxes stay. Text that a stray shift has garbled is still readable in the bytes.
        self._garbled |= not _BOX.fullmatch(text)
        return re.sub("[a-z]", "a", neutral) if self._garbled else text

    def _swap(self, match: re.Match[str]) -> str:
        width = 1 if match[0].isascii() else self._terminal.text_width(match[0])
        return self._stand_ins.next(match[0], width)
