"""Keys as a page gets them."""

import re
from collections.abc import Iterator
from typing import Any

from ...base.control_sequences import CSI
from ...recorder.input import keyboard

_MODIFIERS = {"Alt": 1, "Control": 2, "Ctrl": 2, "Meta": 4, "Shift": 8}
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
_CHORDS = {
    **{chr(number): f"Control+{chr(number + 96)}" for number in range(1, 27)},
    **{"\r": "Enter", "\t": "Tab", "\x7f": "Backspace", "\x1b": "Escape", "\x1b[Z": "Shift+Tab"},
    **{"\x1b[A": "ArrowUp", "\x1b[B": "ArrowDown", "\x1b[C": "ArrowRight", "\x1b[D": "ArrowLeft"},
}
_PIECES = re.compile(rf"{CSI}|[\x01-\x1b\x7f]|[^\x01-\x1b\x7f]+")


def read_chord(chord: str) -> dict[str, Any]:
    """The parameters of `Input.dispatchKeyEvent` for a chord such as "Control+Shift+T"."""
    *held, key = chord.split("+")
    if key in _CODES:
        number, code = _CODES[key], key
    elif key in _SIGNS:
        number, code = _SIGNS[key]
    elif re.fullmatch("[A-Za-z0-9]", key):
        number, code = ord(key.upper()), f"Digit{key}" if key.isdigit() else f"Key{key.upper()}"
        key = key.upper() if "Shift" in held or (key.isupper() and not held) else key.lower()
    else:
        raise ValueError(f'"{key}" is not a key such as A, 1, F2, Enter or ArrowUp')
    if unknown := [name for name in held if name not in _MODIFIERS]:
        raise ValueError(f'"{unknown[0]}" is not one of Control, Shift, Alt and Meta')
    key = " " if key == "Space" else key
    event = {"key": key, "code": code, "windowsVirtualKeyCode": number}
    text = "\r" if key == "Enter" else key if len(key) == 1 else ""
    modifiers = sum({_MODIFIERS[name] for name in held})
    return event | {"modifiers": modifiers, "text": "" if modifiers & 7 else text}


def key_event(name: str) -> dict[str, Any]:
    """The same for a key as tests and scenarios name it, such as "ctrl+left" or "?"."""
    key, *held = keyboard.read_chord(name)
    own_names = {each.lower().removeprefix("arrow"): each for each in _CODES}
    modifiers = [
        word for word, is_held in zip(("Shift", "Alt", "Control"), held, strict=True) if is_held
    ]
    event = read_chord("+".join([*modifiers, own_names.get(key, key)]))
    if "Shift" in modifiers and key in keyboard.SHIFTED:
        event["key"] = keyboard.SHIFTED[key]
        event["text"] = event["text"] and event["key"]
    return event


def as_typed(keys: str) -> Iterator[tuple[str, str | None]]:
    """Each piece of what a program is to get, with the chord that makes it if it is no text."""
    return ((piece, _CHORDS.get(piece)) for piece in _PIECES.findall(keys))
