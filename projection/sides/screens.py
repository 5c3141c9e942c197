"""The PTY's rows against those of a renderer that gets only what an emulator in the host draws.

Emulators differ on widths and wraps, and such a host adds borders. So rows go by their letters and digits.
"""

from collections.abc import Iterable, Sequence


def letters_of(row: str) -> str:
    return "".join(filter(str.isalnum, row))


def text_of(rows: Iterable[str]) -> str:
    return "".join(map(letters_of, rows))


def not_shown(wanted: Sequence[str], shown: Iterable[str]) -> list[int]:
    """Which of the wanted rows do not stand among the shown ones, in their order."""
    text, place, missing = text_of(shown), 0, list[int]()
    for number, key in enumerate(map(letters_of, wanted)):
        found = text.find(key, place)
        if found < 0:
            missing.append(number)
        else:
            place = found + len(key)
    return missing
