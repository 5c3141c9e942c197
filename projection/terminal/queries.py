"""Answers what a program asks of its terminal. What is not here, xterm.js leaves unanswered."""

from .machine import CURSOR_BLINK, Machine
from .modes import ALTERNATE_BUFFER, SWITCHES, keyboard_flags
from .styles import PROTECTED
from .tokens import Parameters

_UNKNOWN, _SET, _RESET, _ALWAYS_SET, _ALWAYS_RESET = range(5)
_FIXED_MODES = {8: _ALWAYS_SET, 1048: _SET} | dict.fromkeys((67, 1005, 1015), _ALWAYS_RESET)
_CELL_PIXELS = 8, 17  # of a usual font; with no window there are none to measure
_DEFAULT_THEME = {10: "ffff/ffff/ffff", 11: "0000/0000/0000", 12: "ffff/ffff/ffff"}


def identify(machine: Machine, parameters: Parameters, reply: str) -> None:
    if parameters.values[0] == 0:
        machine.replies.append(reply)


def report_status(machine: Machine, parameters: Parameters, prefix: str) -> None:
    if parameters.values[0] == 5 and not prefix:
        machine.replies.append("\x1b[0n")
    elif parameters.values[0] == 6:
        machine.replies.append(f"\x1b[{prefix}{machine.buffer.y + 1};{machine.buffer.x + 1}R")
    elif parameters.values[0] == 996 and prefix and machine.options.xterm != "6.0":
        machine.replies.append("\x1b[?997;1n")  # the colours are dark


def report_keyboard_flags(machine: Machine, _: Parameters) -> None:
    if machine.options.kitty_keyboard:
        machine.replies.append(f"\x1b[?{keyboard_flags(machine)}u")


def report_name(machine: Machine, parameters: Parameters) -> None:
    if machine.options.xterm != "6.0" and not parameters.values[0]:
        machine.replies.append(f"\x1bP>|xterm.js({machine.options.xterm}.0)\x1b\\")


def report_size(machine: Machine, parameters: Parameters) -> None:
    (what, of, *_), (width, height) = (*parameters.values, 0), _CELL_PIXELS
    columns, rows = machine.buffer.columns, machine.buffer.rows
    sizes = {
        14: (4, rows * height, columns * width),
        16: (6, height, width),
        18: (8, rows, columns),
    }
    if machine.options.window_reports and what in sizes and (what, of) != (14, 2):
        machine.replies.append("\x1b[{};{};{}t".format(*sizes[what]))


def report_ansi_mode(machine: Machine, parameters: Parameters) -> None:
    mode = parameters.values[0]
    live = {4: machine.insert_mode, 20: machine.newline_mode}
    fixed = {2: _ALWAYS_RESET, 12: _ALWAYS_SET}
    value = (_SET if live[mode] else _RESET) if mode in live else fixed.get(mode, _UNKNOWN)
    machine.replies.append(f"\x1b[{mode};{value}$y")


def report_private_mode(machine: Machine, parameters: Parameters) -> None:
    mode = parameters.values[0]
    if mode in SWITCHES:
        value = _SET if mode in machine.modes else _RESET
    elif mode in ALTERNATE_BUFFER:
        value = _SET if machine.buffer is machine.alternate else _RESET
    else:
        value = _FIXED_MODES.get(mode, _UNKNOWN)
    machine.replies.append(f"\x1b[?{mode};{value}$y")


def report_setting(machine: Machine, payload: str) -> None:
    settings = {
        '"q': str(int(bool(machine.current_pen.flags & PROTECTED))),
        '"p': "61;1",
        "r": f"{machine.buffer.top + 1};{machine.buffer.bottom + 1}",
        "m": "0",
        " q": "1" if CURSOR_BLINK in machine.modes else "2",
    }
    answer = f"1$r{settings[payload]}{payload}" if payload in settings else "0$r"
    machine.replies.append(f"\x1bP{answer}\x1b\\")


def report_colors(machine: Machine, payload: str, first: int) -> None:
    """OSC 10, 11 and 12, as xterm.js answers them in a browser with its default theme."""
    for number, slot in zip(range(first, 13), payload.split(";"), strict=False):
        if slot == "?":
            machine.replies.append(f"\x1b]{number};rgb:{_DEFAULT_THEME[number]}\x1b\\")


def report_status_support(machine: Machine, payload: str) -> None:
    """OSC 7501 is the host's to answer. Some agents report their activity only if it does."""
    if payload == "?" and machine.answers_status:
        machine.replies.append("\x1b]7501;?\x1b\\")
