"""Erases, inserts, deletes and scrolls. None of these saves a row to history, but one option."""

from .cells import EMPTY
from .machine import Machine, count
from .motion import clamp, place
from .row import Row
from .styles import PLAIN, PROTECTED
from .tokens import Parameters


def erase_in_line(machine: Machine, parameters: Parameters, selective: bool = False) -> None:
    clamp(machine, keep_pending_wrap=True)
    buffer, part = machine.buffer, parameters.values[0]
    if part > 2:
        return
    row = buffer.screen[buffer.y]
    start = buffer.x if part == 0 else 0
    if start < len(row.cells):
        machine.announce("erase", buffer.y, buffer.y + 1)
    _erase(machine, row, start, buffer.x + 1 if part == 1 else buffer.columns, selective)
    if part != 1 and start == 0:
        row.wrapped = False


def erase_in_display(machine: Machine, parameters: Parameters, selective: bool = False) -> None:
    clamp(machine, keep_pending_wrap=True)
    buffer, part = machine.buffer, parameters.values[0]
    row = buffer.screen[buffer.y]
    if part == 0:
        machine.announce("erase" if buffer.x or buffer.y else "clear", buffer.y, buffer.rows)
        _erase(machine, row, buffer.x, buffer.columns, selective)
        row.wrapped = row.wrapped and buffer.x > 0
        _clear_rows(machine, buffer.screen[buffer.y + 1 :], selective)
    elif part == 1:
        machine.announce("erase", 0, buffer.y + 1)
        _erase(machine, row, 0, buffer.x + 1, selective)
        row.wrapped = False
        if buffer.x + 1 >= buffer.columns:
            _unwrap_counting_from_history(machine, buffer.y + 1)
        _clear_rows(machine, buffer.screen[: buffer.y], selective)
    elif part == 2 and machine.options.scroll_on_erase:
        machine.announce("clear", 0, 0)
        lengths = [machine.glyphs.written_length(row.cells) for row in buffer.screen]
        for _ in range(max((y + 1 for y, length in enumerate(lengths) if length), default=0)):
            machine.scroll()
    elif part == 2:
        machine.announce("clear", 0, buffer.rows)
        _clear_rows(machine, buffer.screen, selective)
    elif part == 3 and buffer.history:
        machine.announce("wipe", 0, 0)
        buffer.origin += len(buffer.history)
        buffer.replace_history([])


def erase_characters(machine: Machine, parameters: Parameters) -> None:
    clamp(machine)
    buffer = machine.buffer
    machine.announce("erase", buffer.y, buffer.y + 1)
    _erase(machine, buffer.screen[buffer.y], buffer.x, buffer.x + count(parameters), False)


def move_characters(machine: Machine, parameters: Parameters, opening: bool) -> None:
    """ICH and DCH."""
    clamp(machine)
    buffer = machine.buffer
    machine.announce("overwrite", buffer.y, buffer.y + 1)
    _move_cells(machine, buffer.screen[buffer.y], buffer.x, count(parameters), opening)


def move_columns(machine: Machine, parameters: Parameters, opening: bool, at_cursor: bool) -> None:
    """DECIC and DECDC at the cursor; SR and SL at the left edge."""
    buffer = machine.buffer
    if buffer.top <= buffer.y <= buffer.bottom:
        machine.announce("overwrite", buffer.top, buffer.bottom + 1)
        for row in buffer.screen[buffer.top : buffer.bottom + 1]:
            _move_cells(machine, row, buffer.x if at_cursor else 0, count(parameters), opening)
            row.wrapped = False


def insert_lines(machine: Machine, parameters: Parameters) -> None:
    clamp(machine)
    buffer = machine.buffer
    if buffer.top <= buffer.y <= buffer.bottom:
        _push_down(machine, buffer.y, count(parameters), machine.eraser)
        buffer.x = 0


def delete_lines(machine: Machine, parameters: Parameters) -> None:
    clamp(machine)
    buffer = machine.buffer
    if buffer.top <= buffer.y <= buffer.bottom:
        machine.announce("delete", buffer.y, min(buffer.y + count(parameters), buffer.bottom + 1))
        buffer.shift(buffer.y, count(parameters), machine.eraser)
        buffer.x = 0


def scroll_up(machine: Machine, parameters: Parameters) -> None:
    buffer = machine.buffer
    machine.announce("scroll", buffer.top, min(buffer.top + count(parameters), buffer.bottom + 1))
    buffer.shift(buffer.top, count(parameters), machine.eraser)


def scroll_down(machine: Machine, parameters: Parameters) -> None:
    _push_down(machine, machine.buffer.top, count(parameters), PLAIN)


def alignment_pattern(machine: Machine, _: Parameters) -> None:
    place(machine, 0, 0)
    buffer = machine.buffer
    machine.announce("clear", buffer.y, buffer.rows)
    pen = machine.pens.key(machine.current_pen._replace(underline=0, underline_color=-1, link=0))
    # In origin mode xterm.js runs past the last row, which in a full buffer is the first again.
    full = len(buffer.history) == buffer.history.limit
    if full:
        buffer.history.gather()
    around = [*buffer.history, *buffer.screen][: buffer.y] if full and buffer.y else []
    for row in buffer.screen[buffer.y :] + around:
        length = max(buffer.columns, len(row.cells))
        row.cells, row.styles, row.wrapped = "E" * length, pen * length, False
    buffer.epoch += bool(around)


def _push_down(machine: Machine, first: int, rows: int, pen: str) -> None:
    end = machine.buffer.bottom + 1
    machine.announce("push", max(first, end - rows), end)
    machine.buffer.shift(first, -rows, pen)


def _move_cells(machine: Machine, row: Row, x: int, cells: int, opening: bool) -> None:
    move = row.insert if opening else row.delete
    move(x, cells, machine.buffer.columns, machine.eraser, machine.glyphs)


def _clear_rows(machine: Machine, rows: list[Row], selective: bool) -> None:
    columns, pen = machine.buffer.columns, machine.eraser
    for row in rows:
        if pen == PLAIN and not selective and len(row.cells) <= columns:
            row.cells = row.styles = ""
            row.wide = False
        else:
            _erase(machine, row, 0, max(columns, len(row.cells)), selective)
        row.wrapped = False


def _erase(machine: Machine, row: Row, start: int, end: int, selective: bool) -> None:
    columns, pen, glyphs = machine.buffer.columns, machine.eraser, machine.glyphs
    if not selective:
        row.erase(start, end, columns, pen, glyphs)
        return
    row.pad(columns)
    first = start - 1 if row.width_at(start - 1, glyphs) == 2 else start
    last = end + 1 if row.width_at(end - 1, glyphs) == 2 else end
    for x in range(first, min(last, len(row.cells))):
        if not machine.pens.by_key[row.styles[x]].flags & PROTECTED:
            row.write(x, EMPTY, pen)


def _unwrap_counting_from_history(machine: Machine, number: int) -> None:
    """ED 1 at the right edge unwraps the next row, which xterm.js counts from history's top."""
    buffer = machine.buffer
    number %= buffer.capacity
    if number < len(buffer.history):
        buffer.epoch += buffer.history[number].wrapped
        buffer.history[number].wrapped = False
    elif number - len(buffer.history) < buffer.rows:
        buffer.screen[number - len(buffer.history)].wrapped = False


def scroll_down_since_6_1(machine: Machine, parameters: Parameters) -> None:
    if machine.options.xterm != "6.0":
        scroll_down(machine, parameters)
