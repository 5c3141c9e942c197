"""Modes, buffers, character sets and resets."""

from . import motion
from .machine import (
    APPLICATION_CURSOR,
    APPLICATION_KEYPAD,
    AUTOWRAP,
    CURSOR_BLINK,
    CURSOR_VISIBLE,
    ORIGIN,
    REVERSE_WRAP,
    SYNCHRONIZED,
    Machine,
)
from .styles import PLAIN, PROTECTED, Pen, Style, select_graphic_rendition
from .tokens import Parameters

ALTERNATE_BUFFER = {47, 1047, 1049}
_MOUSE_PROTOCOLS = {9, 1000, 1002, 1003}
_MOUSE_ENCODINGS = {1006, 1016}
_FOCUS, _BRACKETED_PASTE = 1004, 2004
_SOFT = {
    APPLICATION_CURSOR, ORIGIN, AUTOWRAP, REVERSE_WRAP, APPLICATION_KEYPAD,
    _FOCUS, _BRACKETED_PASTE, SYNCHRONIZED,
}  # fmt: skip
SWITCHES = _SOFT | _MOUSE_PROTOCOLS | _MOUSE_ENCODINGS | {CURSOR_BLINK, CURSOR_VISIBLE}
_NAMES = {
    "application-cursor": {APPLICATION_CURSOR},
    "application-keypad": {APPLICATION_KEYPAD},
    "bracketed-paste": {_BRACKETED_PASTE},
    "focus-reports": {_FOCUS},
    "mouse-reports": _MOUSE_PROTOCOLS,
    "origin": {ORIGIN},
    "synchronized-output": {SYNCHRONIZED},
}
_DEEPEST_KEYBOARD_STACK = 16


def set_ansi(machine: Machine, parameters: Parameters, on: bool) -> None:
    if 4 in parameters.values:
        machine.insert_mode = on
    if 20 in parameters.values:
        machine.newline_mode = on


def set_private(machine: Machine, parameters: Parameters, on: bool) -> None:
    for mode in parameters.values:
        if mode in SWITCHES:
            switch(machine, mode, on)
        elif mode == 2 and on:
            machine.charsets, machine.charset = [None] * 4, None
        if on and mode in (1048, 1049):
            motion.save_cursor(machine, parameters)
        if mode in ALTERNATE_BUFFER:
            _activate(machine, alternate=on)
        if not on and mode in (1048, 1049):
            motion.restore_cursor(machine, parameters)


def switch(machine: Machine, mode: int, on: bool) -> None:
    modes = machine.modes
    was_on = mode in modes
    if mode in _MOUSE_PROTOCOLS:
        modes -= _MOUSE_PROTOCOLS
    elif mode in _MOUSE_ENCODINGS:
        modes -= _MOUSE_ENCODINGS
    if on:
        modes.add(mode)
    else:
        modes.discard(mode)
    if mode == ORIGIN:
        motion.place(machine, 0, 0)
    elif mode == SYNCHRONIZED and on != was_on and machine.watcher is not None:
        machine.watcher.synchronizing(on)


def push_keyboard_flags(machine: Machine, parameters: Parameters) -> None:
    stack = _keyboard_stack(machine)
    stack[:] = [*stack, parameters.values[0]][-_DEEPEST_KEYBOARD_STACK:]


def pop_keyboard_flags(machine: Machine, parameters: Parameters) -> None:
    del _keyboard_stack(machine)[-(parameters.values[0] or 1) :]


def set_keyboard_flags(machine: Machine, parameters: Parameters) -> None:
    stack = _keyboard_stack(machine)
    flags, how = (*parameters.values, 1)[:2]
    current = stack.pop() if stack else 0
    stack.append({2: current | flags, 3: current & ~flags}.get(how, flags))


def keyboard_flags(machine: Machine) -> int:
    return next(reversed(_keyboard_stack(machine)), 0)


def names_of_those_on(machine: Machine) -> tuple[str, ...]:
    """What differs from a new terminal, but for the cursor's visibility."""
    buffer = machine.buffer
    on = {name: bool(numbers & machine.modes) for name, numbers in _NAMES.items()}
    on["alternate-screen"] = buffer is machine.alternate
    on["no-autowrap"] = AUTOWRAP not in machine.modes
    on["insert"] = machine.insert_mode
    on["kitty-keyboard"] = bool(keyboard_flags(machine))
    on["scroll-region"] = (buffer.top, buffer.bottom) != (0, buffer.rows - 1)
    on["graphics-set"] = machine.charset == "0"
    on["style"] = machine.pen != PLAIN and machine.current_pen.style() != Style()
    return tuple(sorted(name for name, is_on in on.items() if is_on))


def _keyboard_stack(machine: Machine) -> list[int]:
    normal, alternate = machine.keyboard_flags
    return alternate if machine.buffer is machine.alternate else normal


def set_keypad(machine: Machine, _: Parameters, on: bool) -> None:
    switch(machine, APPLICATION_KEYPAD, on)


def set_style(machine: Machine, parameters: Parameters) -> None:
    machine.pen = machine.pens.key(select_graphic_rendition(machine.current_pen, parameters))


def set_protection(machine: Machine, parameters: Parameters) -> None:
    pen, choice = machine.current_pen, parameters.values[0]
    if choice <= 2:
        flags = pen.flags | PROTECTED if choice == 1 else pen.flags & ~PROTECTED
        machine.pen = machine.pens.key(pen._replace(flags=flags))


def set_link(machine: Machine, payload: str) -> None:
    """OSC 8. A link shows as an underline; its address is not kept."""
    options, separator, address = payload.partition(";")
    if separator and (address or not options.strip()):
        pen = machine.current_pen._replace(link=int(bool(address)))
        machine.pen = machine.pens.key(pen.with_extension())


def set_title(machine: Machine, payload: str) -> None:
    machine.title = payload


def invoke_charset(machine: Machine, _: Parameters, level: int) -> None:
    machine.charset_level, machine.charset = level, machine.charsets[level]


def designate_charset(machine: Machine, _: Parameters, level: int, name: str | None) -> None:
    machine.charsets[level] = name
    if level == machine.charset_level:
        machine.charset = name


def default_charset(machine: Machine, _: Parameters) -> None:
    machine.charset_level, machine.charset, machine.charsets[0] = 0, None, None


def soft_reset(machine: Machine, _: Parameters) -> None:
    buffer = machine.buffer
    _reset_modes(machine)
    machine.modes.add(CURSOR_VISIBLE)
    buffer.top, buffer.bottom = 0, buffer.rows - 1
    buffer.saved_x, buffer.saved_y = 0, len(buffer.history)
    buffer.saved_pen, buffer.saved_charset = Pen(), None


def full_reset(machine: Machine, _: Parameters) -> None:
    old = machine.buffer
    machine.announce("reset", 0, old.rows)
    epoch = machine.normal.epoch
    machine.normal, machine.alternate = machine.new_buffers(old.columns, old.rows)
    machine.normal.epoch = epoch + 1
    machine.buffer = machine.normal
    machine.keyboard_flags = [[], []]
    machine.modes -= _MOUSE_PROTOCOLS | _MOUSE_ENCODINGS
    _reset_modes(machine)


def _reset_modes(machine: Machine) -> None:
    switch(machine, SYNCHRONIZED, False)
    machine.modes -= _SOFT
    machine.modes.add(AUTOWRAP)
    machine.insert_mode = False
    machine.pen = PLAIN
    machine.charsets = [None] * 4
    machine.charset_level, machine.charset = 0, None


def _activate(machine: Machine, alternate: bool) -> None:
    old, new = machine.buffer, machine.alternate if alternate else machine.normal
    if old is new:
        return
    machine.announce("switch", 0, old.rows)
    new.x, new.y = old.x, old.y
    if alternate:
        new.screen = [new.blank_row(machine.eraser) for _ in range(new.rows)]
    else:
        old.clear()
    machine.buffer = new
