"""Finds where two engines, or two sets of options, first show different rows."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise, zip_longest

from ...store.events import Event, OptionsChanged, Output, Reset, Resize
from ...store.recording import Recording
from ..effects import play
from ..sequences import SequenceReader, spell
from ..terminal import View
from .engine import Engine
from .table import Setup

_ROWS_LISTED = 12
_MOST_PROBES = 400  # looks within one event before narrowing down to a part of it


@dataclass(frozen=True, slots=True)
class Place:
    seq: int
    offset: int
    sequence: str

    def __str__(self) -> str:
        return f"seq {self.seq}, byte {self.offset}: {self.sequence}"


@dataclass(frozen=True, slots=True)
class RowPair:
    row: int  # on the screen; negative in history
    first: str | None
    second: str | None


@dataclass(frozen=True, slots=True)
class Disagreement:
    place: Place
    rows: list[RowPair]
    cursor_parted: Place | None  # if the cursors differed already before the rows did


def first_disagreement(
    recording: Recording, setups: tuple[Setup, Setup], events: Iterable[Event]
) -> Disagreement | None:
    engines = _start(recording, setups)
    parted: Event | None = None
    for event in events:
        is_last = event.seq == recording.last_seq
        if not (is_last or isinstance(event.payload, Output | Resize | Reset | OptionsChanged)):
            continue
        for engine in engines:
            play(engine, [event])
        whole = is_last or not isinstance(event.payload, Output)
        first, second = (engine.view(history=whole) for engine in engines)
        if _rows(first) != _rows(second):
            rows = _side_by_side(*(engine.view() for engine in engines))
            cursor = _narrow(recording, setups, parted, by_cursor=True) if parted else None
            return Disagreement(_narrow(recording, setups, event, by_cursor=False), rows, cursor)
        if first.cursor == second.cursor:
            parted = None
        elif parted is None:
            parted = event
    return None


def _start(recording: Recording, setups: Iterable[Setup]) -> list[Engine]:
    return [setup.start(recording.started.columns, recording.started.rows) for setup in setups]


def _rows(view: View) -> tuple[int, list[str]]:
    return view.history_rows, [row.text for row in [*view.history, *view.screen]]


def _narrow(
    recording: Recording, setups: tuple[Setup, Setup], event: Event, by_cursor: bool
) -> Place:
    """The piece of an event after which the engines never agree again within it."""
    if not isinstance(event.payload, Output):
        payload = event.payload
        size = f" to {payload.columns}x{payload.rows}" if isinstance(payload, Resize) else ""
        return Place(event.seq, 0, payload.kind + size)
    reader, data = SequenceReader(), event.payload.data
    for earlier in recording.events(max(event.seq - 64, 0), event.seq - 1):
        if isinstance(earlier.payload, Output):
            reader.read(earlier.payload.data)
    pieces = list(reader.read(data))
    starts = [0, *(max(piece.offset, 0) for piece in pieces[1:]), len(data)]
    low, high = 0, len(pieces)
    while high - low > 1:
        engines = _start(recording, setups)
        for engine in engines:
            play(engine, recording.events(last=event.seq - 1))
            engine.feed(data[: starts[low]])
        probes = [*range(low, high, math.ceil((high - low) / _MOST_PROBES)), high]
        low, high = probes[:2]
        for (start, end), after in zip(pairwise(probes), probes[2:], strict=False):
            for engine in engines:
                engine.feed(data[starts[start] : starts[end]])
            first, second = (engine.view(history=False) for engine in engines)
            agree = first.cursor == second.cursor if by_cursor else _rows(first) == _rows(second)
            if agree:
                low, high = end, after
    return Place(event.seq, starts[low], spell(pieces[low].text) if pieces else "")


def _side_by_side(first: View, second: View) -> list[RowPair]:
    def texts(view: View) -> tuple[list[str], list[str]]:
        return [row.text for row in reversed(view.history)], [row.text for row in view.screen]

    (history, screen), (other_history, other_screen) = texts(first), texts(second)
    pairs = [RowPair(y, *pair) for y, pair in enumerate(zip_longest(screen, other_screen))]
    pairs += [RowPair(-y, *pair) for y, pair in enumerate(zip_longest(history, other_history), 1)]
    different = [pair for pair in pairs if pair.first != pair.second][:_ROWS_LISTED]
    return sorted(different, key=lambda pair: pair.row)
