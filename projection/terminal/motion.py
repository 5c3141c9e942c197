"""Moves the cursor. Nearly every move ends a pending wrap."""

from .cells import EMPTY
from .machine import AUTOWRAP, ORIGIN, REVERSE_WRAP, Machine, count
from .tokens import Parameters


def clamp(machine: Machine, keep_pending_wrap: bool = False) -> None:
    buffer = machine.buffer
    buffer.x = min(max(buffer.x, 0), buffer.columns - (0 if keep_pending_wrap else 1))
    if ORIGIN in machine.modes:
        buffer.y = min(max(buffer.y, buffer.top), buffer.bottom)
    else:
        buffer.y = min(max(buffer.y, 0), buffer.rows - 1)


def place(machine: Machine, x: int, y: int) -> None:
    """In origin mode the top margin is added to y, even by moves that started from the cursor."""
    buffer = machine.buffer
    buffer.x, buffer.y = x, y + (buffer.top if ORIGIN in machine.modes else 0)
    clamp(machine)


def _move(machine: Machine, right: int, down: int) -> None:
    clamp(machine)
    place(machine, machine.buffer.x + right, machine.buffer.y + down)


def up(machine: Machine, parameters: Parameters) -> None:
    room = machine.buffer.y - machine.buffer.top
    rows = min(room, count(parameters)) if room >= 0 else count(parameters)
    _move(machine, 0, -rows)
    if machine.watcher is not None:
        machine.watcher.climbed(machine.buffer.y, count(parameters) - rows)


def down(machine: Machine, parameters: Parameters) -> None:
    room = machine.buffer.bottom - machine.buffer.y
    _move(machine, 0, min(room, count(parameters)) if room >= 0 else count(parameters))


def down_past_margin(machine: Machine, parameters: Parameters) -> None:
    _move(machine, 0, count(parameters))


def forward(machine: Machine, parameters: Parameters) -> None:
    _move(machine, count(parameters), 0)


def backward(machine: Machine, parameters: Parameters) -> None:
    _move(machine, -count(parameters), 0)


def down_to_start(machine: Machine, parameters: Parameters) -> None:
    down(machine, parameters)
    machine.buffer.x = 0


def up_to_start(machine: Machine, parameters: Parameters) -> None:
    up(machine, parameters)
    machine.buffer.x = 0


def to_column(machine: Machine, parameters: Parameters) -> None:
    place(machine, count(parameters) - 1, machine.buffer.y)


def to_row(machine: Machine, parameters: Parameters) -> None:
    place(machine, machine.buffer.x, count(parameters) - 1)


def to_position(machine: Machine, parameters: Parameters) -> None:
    column = parameters.values[1] if len(parameters.values) > 1 else 1
    place(machine, (column or 1) - 1, count(parameters) - 1)


def carriage_return(machine: Machine, _: Parameters) -> None:
    machine.buffer.x = 0


def line_feed(machine: Machine, _: Parameters) -> None:
    buffer = machine.buffer
    if machine.newline_mode:
        buffer.x = 0
    if buffer.y == buffer.bottom:
        machine.scroll()
    elif buffer.y < buffer.rows - 1:
        buffer.y += 1
        buffer.screen[buffer.y].wrapped = False
    if buffer.x >= buffer.columns:
        buffer.x -= 1


def new_line(machine: Machine, parameters: Parameters) -> None:
    machine.buffer.x = 0
    line_feed(machine, parameters)


def index(machine: Machine, _: Parameters) -> None:
    clamp(machine)
    if machine.buffer.y == machine.buffer.bottom:
        machine.scroll()
    else:
        machine.buffer.y += 1
        clamp(machine)


def next_line(machine: Machine, parameters: Parameters) -> None:
    machine.buffer.x = 0
    index(machine, parameters)


def reverse_index(machine: Machine, _: Parameters) -> None:
    clamp(machine)
    buffer = machine.buffer
    if buffer.y == buffer.top:
        machine.announce("push", buffer.bottom, buffer.bottom + 1)
        buffer.shift(buffer.top, -1, machine.eraser)
    else:
        buffer.y -= 1
        clamp(machine)
        if machine.watcher is not None:
            machine.watcher.climbed(buffer.y, 0)


def backspace(machine: Machine, _: Parameters) -> None:
    buffer = machine.buffer
    reverses = REVERSE_WRAP in machine.modes
    clamp(machine, keep_pending_wrap=reverses)
    if buffer.x > 0:
        buffer.x -= 1
    elif reverses and buffer.top < buffer.y <= buffer.bottom and buffer.screen[buffer.y].wrapped:
        buffer.screen[buffer.y].wrapped = False
        buffer.y -= 1
        last = buffer.screen[buffer.y].cells[buffer.columns - 1 : buffer.columns]
        buffer.x = buffer.columns - (2 if last <= EMPTY else 1)


def tab_forward(machine: Machine, parameters: Parameters) -> None:
    buffer = machine.buffer
    if buffer.x < buffer.columns:
        for _ in range(min(count(parameters), buffer.columns)):
            buffer.x = buffer.next_tab(buffer.x)


def tab_backward(machine: Machine, parameters: Parameters) -> None:
    buffer = machine.buffer
    if buffer.x < buffer.columns:
        for _ in range(min(count(parameters), buffer.columns)):
            buffer.x = buffer.previous_tab(buffer.x)


def set_tab(machine: Machine, _: Parameters) -> None:
    machine.buffer.tabs.add(machine.buffer.x)


def clear_tabs(machine: Machine, parameters: Parameters) -> None:
    if parameters.values[0] == 0:
        machine.buffer.tabs.discard(machine.buffer.x)
    elif parameters.values[0] == 3:
        machine.buffer.tabs.clear()


def set_region(machine: Machine, parameters: Parameters) -> None:
    buffer = machine.buffer
    bottom = parameters.values[1] if len(parameters.values) > 1 else 0
    bottom = min(bottom or buffer.rows, buffer.rows)
    if bottom > count(parameters):
        buffer.top, buffer.bottom = count(parameters) - 1, bottom - 1
        place(machine, 0, 0)


def save_cursor(machine: Machine, _: Parameters) -> None:
    buffer = machine.buffer
    buffer.saved_x, buffer.saved_y = buffer.x, len(buffer.history) + buffer.y
    buffer.saved_pen, buffer.saved_charset = machine.current_pen, machine.charset
    buffer.saved_modes = sorted(machine.modes & {AUTOWRAP, ORIGIN})
    buffer.saved_charsets, buffer.saved_level = list(machine.charsets), machine.charset_level


def restore_cursor(machine: Machine, _: Parameters) -> None:
    buffer = machine.buffer
    buffer.x, buffer.y = buffer.saved_x, buffer.saved_y - len(buffer.history)
    foreground, background, flags = buffer.saved_pen[:3]
    pen = machine.current_pen._replace(foreground=foreground, background=background, flags=flags)
    machine.pen = machine.pens.key(pen)
    machine.charset = buffer.saved_charset
    if machine.options.xterm != "6.0":
        machine.modes -= {AUTOWRAP, ORIGIN}
        machine.modes.update([AUTOWRAP] if buffer.saved_modes is None else buffer.saved_modes)
        machine.charsets = list(buffer.saved_charsets or machine.charsets)
        machine.charset_level = buffer.saved_level
        machine.charset = machine.charsets[buffer.saved_level]
    clamp(machine)
