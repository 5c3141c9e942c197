"""Keys as a page gets them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ...base.control_sequences import CSI
from ...recorder.input import keyboard

_MODIFIERS = {
    "Alt": "Alt",
    "Control": "Control",
    "Ctrl": "Control",
    "Meta": "Meta",
    "Shift": "Shift",
}
_CODES = {
    **{"Backspace": 8, "Tab": 9, "Enter": 13, "Escape": 27, "Space": 32, "PageUp": 33},
    **{"PageDown": 34, "End": 35, "Home": 36, "ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39},
    **{"ArrowDown": 40, "Insert": 45, "Delete": 46},
    **{f"F{number}": 111 + number for number in range(1, 13)},
}
_SIGNS = {
    **{";": (186, "Semicolon"), "=": (187, "Equal"), ",": (188, "Comma"), "-": (189, "Minus")},
    **{".": (190, "Period"), "/": (191, "Slash"), "`": (192, "Backquote"), "'": (222, "Quote")},
    **{"[": (219, "BracketLeft"), "\\": (220, "Backslash"), "]": (221, "BracketRight")},
}
_BY_ITS_CODE = {code: sign for sign, (_, code) in _SIGNS.items()}
_NAMES = {
    **{chr(number): f"ctrl+{chr(number + 96)}" for number in range(1, 27)},
    **{"\r": "enter", "\t": "tab", "\x7f": "backspace", "\x1b": "escape", "\x1b[Z": "shift+tab"},
    **{"\x1b[A": "up", "\x1b[B": "down", "\x1b[C": "right", "\x1b[D": "left"},
}
_PIECES = re.compile(rf"{CSI}|[\x01-\x1b\x7f]|[^\x01-\x1b\x7f]+")


class PageKey(NamedTuple):
    """By the names of a `KeyboardEvent`."""

    key: str
    code: str
    key_code: int
    held: frozenset[str]

    @property
    def text(self) -> str:
        typed = "\r" if self.key == "Enter" else self.key if len(self.key) == 1 else ""
        return "" if self.held - {"Shift"} else typed


def read_chord(chord: str) -> PageKey:
    """Such as "Control+Shift+T". A key may go by its code too, such as Backquote, KeyT or Digit1."""
    *held, key = chord.split("+")
    key = _BY_ITS_CODE.get(key) or re.sub(r"^(?:Key|Digit)(.)$", lambda m: m[1].lower(), key)
    if key in _CODES:
        number, code = _CODES[key], key
    elif key in _SIGNS:
        number, code = _SIGNS[key]
    elif re.fullmatch("[A-Za-z0-9]", key):
        number, code = ord(key.upper()), f"Digit{key}" if key.isdigit() else f"Key{key.upper()}"
        key = key if not held else key.lower()
    else:
        raise ValueError(f'"{key}" is not a key such as A, 1, F2, Enter, ArrowUp or Backquote')
    if unknown := [name for name in held if name not in _MODIFIERS]:
        raise ValueError(f'"{unknown[0]}" is not one of Control, Shift, Alt and Meta')
    key = " " if key == "Space" else keyboard.SHIFTED.get(key, key) if "Shift" in held else key
    return PageKey(key, code, number, frozenset(_MODIFIERS[name] for name in held))


def named_key(name: str) -> PageKey:
    """The same for a key as tests and scenarios name it, such as "ctrl+left" or "?"."""
    key, *held = keyboard.read_chord(name)
    own_names = {each.lower().removeprefix("arrow"): each for each in _CODES}
    modifiers = [
        word for word, is_held in zip(("Shift", "Alt", "Control"), held, strict=True) if is_held
    ]
    return read_chord("+".join([*modifiers, own_names.get(key, key)]))


def as_typed(keys: str) -> Iterator[tuple[str, str | None]]:
    """Each piece of what a program is to get, with the name of the key that makes it if it is no text."""
    return ((piece, _NAMES.get(piece)) for piece in _PIECES.findall(keys))
