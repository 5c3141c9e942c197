"""Splits text into printable runs and whole control sequences.

One regular expression walks the DEC parser's state machine, so the characters of a sequence cost
no Python. It also matches sequences that are cut off, cancelled or malformed: a token never leaves
a part of itself behind as text.
"""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

LONGEST_TOKEN = 4096  # of a longer OSC or DCS string, only this much is read
_MOST_PARAMETERS = 32
_GREATEST_PARAMETER = 0x7FFFFFFF

# Inside a sequence these do not end it. In ESC and CSI, the C0 controls among them take effect.
_INERT = r"\x00-\x17\x19\x1c-\x1f\x7f\ufeff"
_NON_ASCII = r"[^\x00-\x9f]"  # as a range, it would take 25 ms to compile
_HEADER = rf"[{_INERT}]*+[<-?]?+[0-;{_INERT}]{{0,1024}}+[ -/{_INERT}]{{0,1024}}+"
_CSI = rf"{_HEADER}(?:[@-~]|{_NON_ASCII}|[ -?][^\x18\x1a\x1b@-~\x80-\x9f]*+[@-~]?)?"
_STRING_END = r"(?:[\x18\x1a\x9c]|\x1b\\)?"
_OSC = rf"[^\x07\x18\x1a\x1b\x80-\x9f]*+(?:\x07|{_STRING_END})"
_DCS = rf"{_HEADER}(?:{_NON_ASCII}|[^\x18\x1a\x1b\x80-\x9f]*+{_STRING_END})"
_SOS = rf"[ -~{_INERT}]*+(?:{_NON_ASCII}|{_STRING_END})"
_ESC = rf"[ -/{_INERT}]*+(?:[0-~]|{_NON_ASCII})?"

# It opens with a character set, which lets `re` skip over text at its fastest.
split = re.compile(
    r"([\x00-\x1f\x7f-\x9f\ufeff](?:"
    r"(?<=\x1b)\[[0-;]{0,64}+[@-~]"  # the common case first
    r"|(?<=\r)\r?\n"
    rf"|(?<=\x1b)[{_INERT}]*+(?:\[{_CSI}|\]{_OSC}|P{_DCS}|[X^_]{_SOS}|{_ESC})"
    rf"|(?<=\x9b){_CSI}|(?<=\x9d){_OSC}|(?<=\x90){_DCS}|(?<=[\x98\x9e\x9f]){_SOS}"
    r"|))"
).split

Kind = Literal["control", "ESC", "CSI", "OSC", "DCS", "SOS"]
_INTRODUCERS: dict[str, Kind] = {
    **dict.fromkeys("[\x9b", "CSI"),
    **dict.fromkeys("]\x9d", "OSC"),
    **dict.fromkeys("P\x90", "DCS"),
    **dict.fromkeys("X^_\x98\x9e\x9f", "SOS"),
}
simple_csi = re.compile(r"\x1b\[([0-;]{0,64})([@-~])").fullmatch
_inert = re.compile(f"[{_INERT}]")
_leading_inert = re.compile(f"[{_INERT}]*").match
_well_formed = re.compile(r"([<-?]?)([0-;]{0,1024})([ -/]{0,1024})([@-~])").match
_aborted = re.compile(rf"{_HEADER}{_NON_ASCII}").fullmatch
_terminator = re.compile(r"(?:[\x07\x18\x1a\x9c]|\x1b\\)\Z").search


class Parameters(NamedTuple):
    values: tuple[int, ...]  # never empty: a missing parameter is 0
    subs: dict[int, tuple[int, ...]]  # colon sub-parameters by index: a missing one is -1


NO_PARAMETERS = Parameters((0,), {})


class Sequence(NamedTuple):
    """A token, taken apart."""

    kind: Kind
    name: str | None  # prefix, intermediates and final character; None if it has no effect
    parameters: Parameters = NO_PARAMETERS
    payload: str = ""
    controls: str = ""  # C0 controls that stood inside it, and take effect first
    open: bool = False  # more input may continue it


def parse(token: str) -> Sequence:
    return _remembered(token) if len(token) < 100 else _parse(token)


def _parse(token: str) -> Sequence:
    kind, controls, body = introduce(token)
    if kind == "control":
        return Sequence(kind, None if token in "\x7f\x9c\ufeff" else token)
    if kind == "ESC":
        controls += _controls_in(body)
        body = _inert.sub("", body)
        finished = body[-1:] >= "0"
        name = body if finished and body.isascii() else None
        return Sequence(kind, name, controls=controls, open=not finished)
    if kind == "CSI":
        controls += _controls_in(body)
        body = _inert.sub("", body)
        if match := _well_formed(body):
            name = match[1] + match[3] + match[4]
            return Sequence(kind, name, read_parameters(match[2]), controls=controls)
        finished = "@" <= body[-1:] <= "~" or bool(_aborted(body))
        return Sequence(kind, None, controls=controls, open=not finished)
    return _parse_string(kind, body, controls)


_remembered = lru_cache(maxsize=256)(_parse)


def read_parameters(text: str) -> Parameters:
    if len(text) < 10 and text.isdigit():
        return Parameters((int(text),), {})
    fields = text.split(";")[:_MOST_PARAMETERS]
    if ":" not in text:
        if len(text) < 40 and "" not in fields and max(map(len, fields)) < 10:
            return Parameters(tuple(map(int, fields)), {})
        return Parameters(tuple(_number(field, 0) for field in fields), {})
    values: list[int] = []
    subs: dict[int, tuple[int, ...]] = {}
    room = _MOST_PARAMETERS
    for index, field in enumerate(fields):
        first, *rest = field.split(":")
        values.append(_number(first, 0))
        if rest := rest[:room]:
            subs[index] = tuple(_number(sub, -1) for sub in rest)
            room -= len(rest)
    return Parameters(tuple(values), subs)


def carry_over(token: str) -> str:
    """An open token as it waits for more input: bounded, and without the controls that ran."""
    _, _, body = introduce(token)
    introducer = _inert.sub("", token[: len(token) - len(body)])
    return introducer + _inert.sub("", body)[:LONGEST_TOKEN]


def introduce(token: str) -> tuple[Kind, str, str]:
    """A token's kind, the controls inside its introducer, and what follows the introducer."""
    if token[0] != "\x1b":
        return _INTRODUCERS.get(token[0], "control"), "", token[1:]
    inert = _leading_inert(token, 1)
    at = inert.end() if inert else 1
    kind = _INTRODUCERS.get(token[at : at + 1], "ESC")
    return kind, _controls_in(token[1:at]), token[at if kind == "ESC" else at + 1 :]


def _parse_string(kind: Kind, body: str, controls: str) -> Sequence:
    end = _terminator(body, max(len(body) - 2, 0))
    terminator = end[0] if end and (kind == "OSC" or end[0] != "\x07") else ""
    body = _inert.sub("", body.removesuffix(terminator))
    if (kind == "SOS" and not body.isascii()) or (kind == "DCS" and _aborted(body)):
        return Sequence(kind, None, controls=controls)
    name, payload, body = None, "", body[:LONGEST_TOKEN]
    if terminator not in ("\x18", "\x1a"):
        if kind == "OSC":
            number, _, payload = body.partition(";")
            name = number.lstrip("0") or number[:1]
        elif kind == "DCS" and (match := _well_formed(body)):
            name, payload = match[1] + match[3] + match[4], body[match.end() :]
        elif kind == "SOS" and terminator == "\x1b\\":
            name = ""
    return Sequence(kind, name, payload=payload, controls=controls, open=not terminator)


def _controls_in(text: str) -> str:
    return "".join(control for control in _inert.findall(text) if control < " ")


def _number(digits: str, missing: int) -> int:
    return min(int(digits), _GREATEST_PARAMETER) if digits else missing
