"""Passes over the frames of a spinner that the next frame draws over, cell for cell.

Most of a long run is such frames. A *series* is output that comes again and again with only its
colours, digits and spinner signs changed, and that leaves the cursor and the pen where they were.
Each of its frames writes the same cells, so after the last the terminal is exactly as if all had been
applied. So only the first is applied, which proves that it leaves them so, and the last.
"""

import re
from collections.abc import Callable, Iterable, Iterator

from ..store.events import Event, Output
from .replay import Replay
from .terminal import Terminal

FROM_SEQ = 2000  # a short run gains nothing, and each form of its status line is worth keeping
_LONGEST_FRAME, _LONGEST_SHOWN = 4096, 250_000  # bytes, and microseconds
_LENGTH_VARIES_BY = 32

_without_colours = re.compile(rb"8;(?<=\x1b\[[34]8;)(?:2;\d+;\d+|5);\d+(?=[\d;]*m)").sub
_SIGNS = "·•◦✢✳✶✻✽■⬝◐◓◑◒" + "".join(map(chr, range(0x2580, 0x25A0)))  # each is one cell wide
_with_one_sign = re.compile(
    b"|".join([rb"\xe2[\xa0-\xa3].", *(sign.encode() for sign in _SIGNS)])  # Braille first
).sub
_numbers_of_sequences = re.compile(rb"\x1b\[\??\d[\d;]*").findall
_DIGITS = bytes.maketrans(b"123456789", b"000000000")
_only_draws = re.compile(
    rb"(?:[^\0-\x1f\x7f\xc2]|\xc2[\xa0-\xbf]|[\r\n\b]|\x1b\[(?:[\d;]*[A-HKm]|\?(?:25|2026)[hl]))*"
).fullmatch


def skim(
    replay: Replay, events: Iterable[Event], is_needed: Callable[[Event], bool] | None = None
) -> Iterator[Event]:
    """Each event that this yields must be applied before the next is asked for."""
    held: Event | None = None  # of a series, until the next event shows whether it is the last
    last, last_shape, before = b"", None, None
    for event in events:
        payload = event.payload
        data = payload.data if type(payload) is Output and event.seq >= FROM_SEQ else b""
        may_be_a_frame = 0 < len(data) < _LONGEST_FRAME
        is_alike = (
            may_be_a_frame and (held or before) and abs(len(data) - len(last)) < _LENGTH_VARIES_BY
        )
        shape = _shape_of(data) if is_alike else None
        repeats = shape is not None and shape == (last_shape or _shape_of(last))
        if held:
            is_brief = event.micros - held.micros < _LONGEST_SHOWN
            if repeats and is_brief and not (is_needed and is_needed(held)):
                replay.pass_over(held)
            else:
                yield held
        elif repeats:
            repeats = before == _standpoint(replay.terminal) and bool(_only_draws(last))
        last, last_shape, replay.in_a_series = data, shape, repeats
        held = event if repeats else None
        if not held:
            before = may_be_a_frame and _standpoint(replay.terminal)
            yield event
    if held:
        yield held


def _shape_of(data: bytes) -> object:
    plain = _without_colours(b"8", data)
    return _with_one_sign(b"*", plain).translate(_DIGITS), _numbers_of_sequences(plain)


def _standpoint(terminal: Terminal) -> object:
    """What a frame must leave as it was. None where drawing twice differs from drawing once."""
    machine = terminal.machine
    buffer = machine.buffer
    if terminal.has_a_style_on or terminal.is_mid_sequence or machine.insert_mode:
        return None
    return buffer.x, buffer.y, buffer.screen[:], machine.last_width, set(machine.modes)
