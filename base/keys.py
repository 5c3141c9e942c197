"""Tells the keys that move or command from those that type text, in each spelling that terminals use."""

import re

from .terminal_queries import HARMLESS_REPLY

TEXT = b"*"  # stands for any stretch of typed or pasted text

_SHIFT, _ALT, _CTRL, _CAPS_LOCK, _NUM_LOCK = 1, 2, 4, 64, 128
_RELEASE = b"3"
_NAMED = {9: b"\t", 13: b"\r", 27: b"\x1b", 127: b"\x7f", 57414: b"\r"}  # the last is the keypad's
_MODIFIER_KEYS = {57358, 57360, *range(57441, 57455)}  # the locks, Shift, Ctrl and their like
_MODIFIERS = rb"(?P<modifiers>\d{0,3})(?::(?P<event>\d))?"
# The kitty keyboard protocol and modifyOtherKeys give a key's code in decimal.
_BY_CODE = (
    rb"\x1b\[(?P<code>\d{1,7})[\d:]*(?:;" + _MODIFIERS + rb")?(?:;[\d:]*)?u",
    rb"\x1b\[27;" + _MODIFIERS + rb";(?P<code>\d{1,7})~",
    rb"\x1b\[1;" + _MODIFIERS + rb"(?P<arrow>[A-D])",
)
_RESPELLED = [re.compile(pattern) for pattern in _BY_CODE]
# ConPTY's: the virtual key, the scan code, the character, whether it went down, and the modifiers.
_OF_WINDOWS = re.compile(rb"\x1b\[(\d{0,3});\d{0,3};(\d{0,5});([01]?);\d{0,5};\d{0,5}_")
_VIRTUAL_KEYS = {
    8: b"\x7f",
    33: b"\x1b[5~",
    34: b"\x1b[6~",
    35: b"\x1b[F",
    36: b"\x1b[H",
    37: b"\x1b[D",
    38: b"\x1b[A",
    39: b"\x1b[C",
    40: b"\x1b[B",
    46: b"\x1b[3~",
}
_OF_NO_TEXT = (
    rb"\x1b\[(?:1;[\d:]+)?[A-FHPQSZ]",  # arrows and their neighbours
    rb"\x1b\[\d{1,3}(?:;[\d:]+)?~",  # function keys, and the brackets of a paste
    rb"\x1bO[A-DFHMP-S]",  # other letters are the keypad's digits
    rb"\x1b\[<[\d;]+[Mm]",  # the mouse
    HARMLESS_REPLY.pattern,
    rb"[\x00-\x1f\x7f]",
)
_split_at_keys = re.compile(b"(" + b"|".join(_OF_NO_TEXT) + b")").split


def in_plain_spelling(keys: bytes) -> bytes:
    """As a terminal with no keyboard protocol sends them. It sends nothing for a release."""
    if b"\x1b[" not in keys:
        return keys
    keys = _OF_WINDOWS.sub(_respell_for_windows, keys)
    for pattern in _RESPELLED:
        keys = pattern.sub(_respell, keys)
    return keys


def without_text(keys: bytes) -> bytes:
    """Enter, arrows and control keys stay. Whatever is not known to be one of those is text."""
    parts = _split_at_keys(in_plain_spelling(keys))
    parts[::2] = [TEXT if text else b"" for text in parts[::2]]
    return b"".join(parts)


def _respell_for_windows(key: re.Match[bytes]) -> bytes:
    virtual, code, is_down = (int(part or 0) for part in key.groups())
    if not is_down:
        return b""
    return _VIRTUAL_KEYS.get(virtual) or (TEXT if code > 127 else bytes([code]).strip(b"\0"))


def _respell(key: re.Match[bytes]) -> bytes:
    held = max(int(key["modifiers"] or 1) - 1, 0) & ~(_CAPS_LOCK | _NUM_LOCK)
    if key["event"] == _RELEASE:
        return b""
    if arrow := key.groupdict().get("arrow"):
        return key[0] if held else b"\x1b[" + arrow
    code = int(key["code"])
    if code in _MODIFIER_KEYS:
        return b""
    if code in _NAMED:  # with a modifier, Enter breaks a line and does not submit it
        return b"\n" if held and code == 13 else _NAMED[code]
    if held & ~_SHIFT == _CTRL and 64 <= code < 127:  # Ctrl with Alt may be AltGr, which types
        return bytes([code & 31])
    if not 32 <= code < 127:
        return TEXT
    return (b"\x1b" if held == _ALT else b"") + bytes([code])


_CONTROLS = {
    **{bytes([number]): f"ctrl+{chr(number + 96)}" for number in range(1, 27)},
    **{b"\r": "enter", b"\t": "tab", b"\x7f": "backspace", b"\x1b": "escape"},
    **{b"\0": "ctrl+space", b"\x1b[Z": "shift+tab"},
}
_BY_LETTER = {
    **{"A": "up", "B": "down", "C": "right", "D": "left", "H": "home", "F": "end"},
    **{"P": "f1", "Q": "f2", "R": "f3", "S": "f4"},
}
_BY_NUMBER = {
    **{2: "insert", 3: "delete", 5: "pageup", 6: "pagedown", 15: "f5", 17: "f6", 18: "f7"},
    **{19: "f8", 20: "f9", 21: "f10", 23: "f11", 24: "f12"},
}
_A_NAMED_KEY = re.compile(rb"\x1b[\[O](\d{0,2})(?:;([2-8]))?([A-DHFP-S~])")


def name_of_the_key(sent: bytes) -> str | None:
    """As `press` takes it, for one key in plain spelling. None for text, and for what has no name."""
    if match := _A_NAMED_KEY.fullmatch(sent):
        name = _BY_LETTER.get(match[3].decode()) or _BY_NUMBER.get(int(match[1] or 0))
        held = int(match[2] or 1) - 1
        names = (
            word for bit, word in ((_CTRL, "ctrl"), (_ALT, "alt"), (_SHIFT, "shift")) if held & bit
        )
        return name and "+".join([*names, name])
    if re.fullmatch(rb"\x1b[a-z0-9\r\x7f]", sent):
        return f"alt+{_CONTROLS.get(sent[1:]) or sent[1:].decode()}"
    return _CONTROLS.get(sent)
