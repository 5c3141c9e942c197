"""Finds control sequences in output, and spells them out so that no terminal obeys them."""

import re
from itertools import accumulate, cycle
from typing import NamedTuple

from ..base.control_sequences import SEQUENCE
from ..base.wording import printable, quoted
from .terminal import controls, tokens
from .terminal.stream import Stream

_C0 = (  # noqa: SIM905
    "NUL SOH STX ETX EOT ENQ ACK BEL BS HT LF VT FF CR SO SI "
    "DLE DC1 DC2 DC3 DC4 NAK SYN ETB CAN EM SUB ESC FS GS RS US"
).split()
_ERASED = {"J": "screen", "K": "line"}
_PARTS = ("from the cursor to the end of the {}", "from the start of the {} to the cursor")
_MODES = {
    1: "application cursor keys",
    6: "origin mode",
    7: "autowrap",
    25: "cursor visibility",
    47: "alternate screen",
    1004: "focus reports",
    1047: "alternate screen",
    1049: "alternate screen",
    2004: "bracketed paste",
    2026: "synchronized output",
}
_IGNORED = {
    ("CSI", "?u"): "ask for the keyboard protocol",
    ("CSI", ">q"): "ask for the terminal's name",
    ("CSI", " q"): "cursor shape",
    ("CSI", "t"): "window operation",
    ("DCS", "+q"): "ask for a capability",
    ("OSC", "4"): "palette colour",
    ("OSC", "52"): "clipboard",
    ("ESC", "\\"): "string terminator",
}
_NO_TEXT = re.compile(SEQUENCE.pattern + rb"|[\x00-\x20]")
_csi_parts = re.compile(r"([ -?]*?)([ -/]*)([@-~]?)").fullmatch


class Piece(NamedTuple):
    offset: int
    text: str
    is_token: bool


def is_token(piece: str) -> bool:
    return len(tokens.split(piece[:1])) > 1


def spell(piece: str) -> str:
    """A token as "CSI 2 J", or text in quotes."""
    if not is_token(piece):
        return f"text {quoted(_shorten(piece))}"
    kind, _, body = tokens.introduce(piece)
    if kind == "control":
        return " ".join(_C0[ord(c)] if c < " " else f"U+{ord(c):04X}" for c in piece)
    if kind == "CSI" and (parts := _csi_parts(body)):
        words = [kind, _shorten(parts[1]), parts[2].replace(" ", "SP"), parts[3]]
    elif kind == "ESC":
        words = [kind, *(_shorten(c).replace(" ", "SP") for c in body[:8])]
    else:
        words = [kind, _shorten(body.removesuffix("\x07").removesuffix("\x1b\\"))]
    return " ".join(filter(None, words))


def meaning(piece: str) -> str:
    if not is_token(piece):
        return "print text"
    kind, name, (values, _), *_ = tokens.parse(piece)
    if kind == "CSI" and name in _ERASED and values[0] <= 2:
        return "erase " + (*_PARTS, "the whole {}")[values[0]].format(_ERASED[name])
    if (kind, name, values[0]) == ("CSI", "J", 3):
        return "erase history"
    if kind == "CSI" and name in ("?h", "?l") and values[0] in _MODES:
        return f"{_MODES[values[0]]} {'on' if name == '?h' else 'off'}"
    table = controls.HANDLERS.get(kind) or controls.STRING_HANDLERS.get(kind) or {}
    if kind != "control" and name and name in table:
        return table[name][0]
    return _IGNORED.get((kind, name or ""), "")


class SequenceReader:
    """Splits output into texts and control sequences, however the events have cut it."""

    def __init__(self) -> None:
        self._stream = Stream()

    def read(self, data: bytes) -> list[Piece]:
        """The pieces that `data` completes. One that began earlier has a negative offset."""
        stream = self._stream
        start, begins_afresh = stream.fed, not (stream.open_token or stream.undecoded)
        pieces, _ = stream.read(data)
        if begins_afresh and not stream.replaced:  # the same, in half the time
            offsets = accumulate(map(len, map(str.encode, pieces)), initial=0)
            return [Piece(*each) for each in zip(offsets, pieces, cycle((False, True))) if each[1]]
        return [
            Piece(stream.offset(index) - start, piece, is_token=index % 2 == 1)
            for index, piece in enumerate(pieces)
            if piece
        ]


def take_apart(token: str) -> tokens.Sequence:
    return tokens.parse(token)


def plain_text(data: bytes) -> str:
    """What is printed, without the sequences between."""
    return SEQUENCE.sub(b"", data).decode(errors="replace")


def prints_text(data: bytes) -> bool:
    return bool(_NO_TEXT.sub(b"", data))


def _shorten(text: str) -> str:
    return printable(text if len(text) <= 60 else text[:59] + "…")
