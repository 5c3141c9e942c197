"""Keys by name on a US keyboard, and what xterm.js sends for them."""

import re
from collections.abc import Collection
from string import ascii_lowercase, ascii_uppercase
from typing import NamedTuple

from ...base.errors import PtyscopeError, is_the_users_error
from ...base.validation import suggestion

__tracebackhide__ = is_the_users_error

ESC = "\x1b"
_APPLICATION_CURSOR, _BRACKETED_PASTE = 1, 2004
_ALL_KEYS_AS_CODES = 8  # a flag of the kitty keyboard protocol

_CURSOR_KEYS = {"up": "A", "down": "B", "right": "C", "left": "D", "home": "H", "end": "F"}
_FIRST_FUNCTION_KEYS = {"f1": "P", "f2": "Q", "f3": "R", "f4": "S"}
_NUMBERED_KEYS = {
    **{"insert": 2, "delete": 3, "pageup": 5, "pagedown": 6},
    **{"f5": 15, "f6": 17, "f7": 18, "f8": 19, "f9": 20, "f10": 21, "f11": 23, "f12": 24},
}
_CONTROL_KEYS = {"enter": "\r", "tab": "\t", "backspace": "\x7f", "escape": ESC}
NAMED_KEYS = [*_CONTROL_KEYS, "space", *_CURSOR_KEYS, *_FIRST_FUNCTION_KEYS, *_NUMBERED_KEYS]
_OTHER_NAMES = {
    **{"return": "enter", "esc": "escape", "del": "delete", "ins": "insert"},
    **{"pgup": "pageup", "pgdn": "pagedown", "control": "ctrl", "option": "alt"},
    **{f"arrow{name}": name for name in ("up", "down", "left", "right")},
}
SHIFTED = dict(
    zip(
        ascii_lowercase + "`1234567890-=[]\\;',./",
        ascii_uppercase + '~!@#$%^&*()_+{}|:"<>?',
        strict=True,
    )
)
_UNSHIFTED = {shifted: key for key, shifted in SHIFTED.items()}
_WITH_CTRL = {
    **{letter: chr(number) for number, letter in enumerate(ascii_lowercase, start=1)},
    **dict(zip("345678[\\]", "\x1b\x1c\x1d\x1e\x1f\x7f\x1b\x1c\x1d", strict=True)),
    **{" ": "\0", "@": "\0", "_": "\x1f"},
}


class Chord(NamedTuple):
    key: str  # a name, or the character that it gives without Shift
    shift: bool = False
    alt: bool = False
    ctrl: bool = False


def read_chord(text: str) -> Chord:
    """Such as "down", "G" or "ctrl+shift+left". With ctrl, the case of a letter says nothing."""
    *held, key = re.split(r"\+(?=.)(?<=.\+)", text, flags=re.DOTALL)
    held = [_usual_name(name) for name in held]
    for name in held:
        if name not in ("ctrl", "alt", "shift"):
            raise PtyscopeError(f'"{name}" in "{text}" is not one of ctrl, alt and shift')
    if len(key) != 1 or not key.isprintable():
        key = _usual_name(key)
        if key not in NAMED_KEYS:
            hint = suggestion(key, [*NAMED_KEYS, "ctrl+c"])
            raise PtyscopeError(f"unknown key {text!r}{hint}; text is for `type`")
    elif "ctrl" in held and key.isascii():
        key = key.lower()
    is_shifted = "shift" in held or key in _UNSHIFTED
    key = "space" if key == " " else _UNSHIFTED.get(key, key)
    return Chord(key, is_shifted, "alt" in held, "ctrl" in held)


def key_bytes(name: str, modes: Collection[int], kitty_flags: int = 0) -> str:
    chord = read_chord(name)
    if kitty_flags and (sent := _in_kittys_spelling(chord, kitty_flags)):
        return sent
    is_named = chord.key in NAMED_KEYS and chord.key != "space"
    sent = _named_key(chord, _APPLICATION_CURSOR in modes) if is_named else _character(chord)
    if not sent:
        raise PtyscopeError(f'xterm.js sends nothing for "{name}", so the program cannot see it')
    return sent


def typed(text: str) -> list[str]:
    """What each key sends. A line break is Enter."""
    return list(_with_enter(text))


def pasted(text: str, modes: Collection[int]) -> str:
    text = _with_enter(text)
    return f"{ESC}[200~{text}{ESC}[201~" if _BRACKETED_PASTE in modes else text


def _with_enter(text: str) -> str:
    return text.replace("\r\n", "\r").replace("\n", "\r")


def _usual_name(name: str) -> str:
    plain = re.sub(r"(?i)(?<=page)[_ ]", "", name).lower()
    return _OTHER_NAMES.get(plain, plain)


def _in_kittys_spelling(chord: Chord, flags: int) -> str | None:
    """A key's press. None if the protocol leaves it as it is."""
    key, shift, alt, ctrl = chord
    held = shift + 2 * alt + 4 * ctrl
    if key in _CURSOR_KEYS:
        return _named_key(chord, application_cursor=False)
    character = " " if key == "space" else _CONTROL_KEYS.get(key, key)
    is_plain = not (alt or ctrl or key == "escape" or (shift and key in _CONTROL_KEYS))
    if len(character) != 1 or (is_plain and not flags & _ALL_KEYS_AS_CODES):
        return None
    return f"{ESC}[{ord(character)}{f';{held + 1}' if held else ''}u"


def _named_key(chord: Chord, application_cursor: bool) -> str | None:
    key, shift, alt, ctrl = chord
    held = shift + 2 * alt + 4 * ctrl
    if key == "tab":
        return f"{ESC}[Z" if shift else "\t"
    if key in _CONTROL_KEYS:
        sent = "\b" if key == "backspace" and ctrl else _CONTROL_KEYS[key]
        return ESC + sent if alt else sent
    if final := _CURSOR_KEYS.get(key) or _FIRST_FUNCTION_KEYS.get(key):
        if held:
            return f"{ESC}[1;{held + 1}{final}"
        return (
            f"{ESC}O{final}" if application_cursor or key not in _CURSOR_KEYS else f"{ESC}[{final}"
        )
    if key in ("insert", "pageup", "pagedown"):
        if shift or (key == "insert" and ctrl):  # these copy, paste and scroll
            return None
        held = held if ctrl else 0
    return f"{ESC}[{_NUMBERED_KEYS[key]}{f';{held + 1}' if held else ''}~"


def _character(chord: Chord) -> str | None:
    key, shift, alt, ctrl = chord
    key = " " if key == "space" else key
    character = SHIFTED.get(key, key) if shift else key
    if alt:
        if not key.isascii():
            return None
        return ESC + (_WITH_CTRL[key] if ctrl and (key.isalpha() or key == " ") else character)
    if ctrl:
        return None if shift and key == " " else _WITH_CTRL.get(character)
    return character
