"""Prints text: wrapping, wide characters, combining marks, insert mode and character sets."""

from .cells import EMPTY, LONGEST_CLUSTER, STUB
from .charsets import CHARSETS
from .machine import AUTOWRAP, Machine, count
from .tokens import Parameters


def print_text(machine: Machine, text: str, times: int = 1) -> None:
    buffer, glyphs = machine.buffer, machine.glyphs
    if machine.charset:
        text = text.translate(CHARSETS[machine.charset])
    row = buffer.screen[buffer.y]
    if buffer.x < len(row.cells):
        machine.announce("overwrite", buffer.y, buffer.y + 1)
    if row.wide and not machine.mid_text:
        row.blank_if_wide(buffer.x - 1, machine.pen, glyphs)
    irregular = not text.isascii() and glyphs.irregular(text) is not None
    overruns = AUTOWRAP not in machine.modes and (
        buffer.x + (glyphs.text_width(text) if irregular else len(text)) * times > buffer.columns
        or (irregular and not glyphs.width(text[0]))
    )
    if overruns or (times > 1 and not glyphs.width(text[0])):
        for character in text * min(times, max(buffer.columns, LONGEST_CLUSTER) + 2):
            _print_character(machine, character)
    else:
        marks = 0
        while irregular and marks < len(text) and not glyphs.width(text[marks]):
            _print_character(machine, text[marks])
            marks += 1
        if cells := glyphs.to_cells(text[marks:]) if irregular else text:
            _flow(machine, cells * times, irregular)
            machine.last_width = 2 if cells[-1] == STUB else 1
    row = buffer.screen[buffer.y]
    if row.wide and buffer.x < buffer.columns and row.cells[buffer.x : buffer.x + 1] == STUB:
        row.write(buffer.x, EMPTY, machine.pen)


def repeat(machine: Machine, parameters: Parameters) -> None:
    """REP. Past a count that fills the whole buffer, only the last row's remainder shows."""
    buffer = machine.buffer
    x = buffer.x - machine.last_width
    if not machine.last_width or x < 0:
        return
    if text := machine.glyphs.cell_text(buffer.screen[buffer.y].cells[x : x + 1]):
        per_row = buffer.columns // (machine.glyphs.width(text[0]) or 1)
        enough = (buffer.capacity + buffer.rows + 2) * per_row
        times = count(parameters)
        times = min(times, enough + (times - enough) % per_row)
        if AUTOWRAP in machine.modes:
            machine.make_room(times)
        machine.mid_text = False
        print_text(machine, text, times)


def _flow(machine: Machine, cells: str, wide: bool) -> None:
    """Write cells a row at a time, wrapping as needed."""
    buffer, pen = machine.buffer, machine.pen
    start = 0
    while start < len(cells):
        row = buffer.screen[buffer.y]
        end = min(start + buffer.columns - buffer.x, len(cells))
        if machine.insert_mode and len(row.cells) > buffer.columns:
            # Each character pushes another cell over the edge, where it may be split.
            end = min(end, start + (2 if cells[start + 1 : start + 2] == STUB else 1))
        if end > start and cells[end : end + 1] == STUB:
            end -= 1
        if end <= start:
            _wrap(machine)
            continue
        if machine.insert_mode:
            _open_cells(machine, end - start)
        row.write(buffer.x, cells[start:end], pen * (end - start))
        row.wide |= wide
        buffer.x += end - start
        start = end


def _print_character(machine: Machine, character: str) -> None:
    buffer, glyphs = machine.buffer, machine.glyphs
    width = glyphs.width(character)
    if not width and machine.last_width and buffer.x:
        row = buffer.screen[buffer.y]
        x = buffer.x - (1 if row.width_at(buffer.x - 1, glyphs) else 2)
        if x >= 0:
            row.pad(x + 1)
            joined = glyphs.cell(glyphs.cell_text(row.cells[x]) + character, machine.last_width)
            row.write(x, joined, row.styles[x])
            row.wide = True
        return
    machine.last_width = width
    if buffer.x + width > buffer.columns:
        if AUTOWRAP in machine.modes:
            _wrap(machine)
        else:
            buffer.x = buffer.columns - 1
            if width == 2:
                return
    if machine.insert_mode:
        _open_cells(machine, width)
    # A mark with nothing to join takes a cell of its own, even the one past the edge.
    row = buffer.screen[buffer.y]
    cells = glyphs.cell(character, width) + (STUB if width == 2 else "")
    if buffer.x < max(buffer.columns, len(row.cells)):
        row.write(buffer.x, cells, machine.pen * len(cells))
        row.wide |= glyphs.irregular(cells) is not None
    buffer.x += len(cells)


def _open_cells(machine: Machine, width: int) -> None:
    buffer = machine.buffer
    row = buffer.screen[buffer.y]
    row.insert(buffer.x, width, buffer.columns, machine.pen, machine.glyphs)
    row.blank_if_wide(buffer.columns - 1, machine.pen, machine.glyphs)


def _wrap(machine: Machine) -> None:
    buffer = machine.buffer
    left, x = buffer.screen[buffer.y], buffer.x
    buffer.x = 0
    if buffer.y == buffer.bottom:
        machine.scroll(wrapped=True)
        if buffer.capacity == 1:  # the only row is used again
            left = buffer.screen[0]
    else:
        buffer.y = min(buffer.y + 1, buffer.rows - 1)
        if buffer.screen[buffer.y].cells:
            machine.announce("overwrite", buffer.y, buffer.y + 1)
        buffer.screen[buffer.y].wrapped = True
    if x < buffer.columns:
        left.write(x, EMPTY, machine.pen)
