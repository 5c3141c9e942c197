"""Clicks and the wheel."""

from collections.abc import Collection

from ...base.errors import PtyscopeError, is_the_users_error
from ...base.validation import suggestion
from .keyboard import key_bytes

__tracebackhide__ = is_the_users_error

Position = tuple[int, int]  # a column and a row, from 0
_ONLY_PRESSES, _WITH_RELEASES = 9, {1000, 1002, 1003}
_DECIMAL, _IN_PIXELS = 1006, 1016
_BUTTONS = {"left": 0, "middle": 1, "right": 2}
_WHEEL = {"up": 64, "down": 65}
_ANY_RELEASE = 3
_LARGEST_IN_A_BYTE = 223


def takes_clicks(modes: Collection[int]) -> bool:
    return _ONLY_PRESSES in modes or takes_the_wheel(modes)


def takes_the_wheel(modes: Collection[int]) -> bool:
    return not _WITH_RELEASES.isdisjoint(modes)


def clicked(at: Position, button: str, modes: Collection[int], cell: tuple[float, float]) -> bytes:
    """`cell` is a cell's size in pixels."""
    if button not in _BUTTONS:
        raise PtyscopeError(f'unknown button "{button}"{suggestion(button, list(_BUTTONS))}')
    if not takes_clicks(modes):
        raise PtyscopeError("the program has not turned the mouse on, so no click would reach it")
    press = _report(_BUTTONS[button], True, at, modes, cell)
    if _ONLY_PRESSES in modes:
        return press
    return press + _report(_BUTTONS[button], False, at, modes, cell)


def scrolled(
    direction: str, at: Position, modes: Collection[int], cell: tuple[float, float], alternate: bool
) -> bytes:
    """One notch. On the alternate screen it is an arrow key for a program that takes no wheel."""
    if direction not in _WHEEL:
        raise PtyscopeError(f'the wheel goes "up" or "down", not {direction!r}')
    if takes_the_wheel(modes):
        return _report(_WHEEL[direction], True, at, modes, cell)
    if not alternate:
        raise PtyscopeError(
            "the program has not turned the mouse on, so the wheel would only scroll the terminal's "
            "history; that is in `screen().history`"
        )
    return key_bytes(direction, modes).encode()


def _report(
    code: int, is_down: bool, at: Position, modes: Collection[int], cell: tuple[float, float]
) -> bytes:
    x, y = at[0] + 1, at[1] + 1
    if _IN_PIXELS in modes:
        x, y = int((x - 0.5) * cell[0]), int((y - 0.5) * cell[1])
    if _IN_PIXELS in modes or _DECIMAL in modes:
        return f"\x1b[<{code};{x};{y}{'M' if is_down else 'm'}".encode()
    if max(x, y) > _LARGEST_IN_A_BYTE:
        raise PtyscopeError(
            f"the program's mouse protocol cannot name a cell beyond the {_LARGEST_IN_A_BYTE}rd"
        )
    return b"\x1b[M" + bytes(32 + value for value in (code if is_down else _ANY_RELEASE, x, y))
