"""A terminal's whole state as plain JSON values, and back. The normal history travels apart."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Any

from .buffer import Buffer
from .history import History
from .machine import Options
from .row import Row
from .styles import Pen
from .terminal import Terminal

_MACHINE = (
    *("pen", "insert_mode", "newline_mode", "charsets", "charset_level", "charset"),
    *("last_width", "mid_text", "title", "keyboard_flags"),
)
_BUFFER = (
    *("capacity", "x", "y", "top", "bottom", "saved_x", "saved_y", "saved_charset"),
    *("saved_modes", "saved_charsets", "saved_level"),
    *("epoch", "scrolled", "origin"),
)
_STREAM = ("fed", "open_token", "open_offset")


def pack_rows(rows: Sequence[Row]) -> str:
    """The wrap flags, then every row's cells, then every row's styles, a line each."""
    flags = "".join(["1" if row.wrapped else "0" for row in rows])
    return "\n".join([flags, *[row.cells for row in rows], *[row.styles for row in rows]])


def unpack_rows(packed: str) -> list[Row]:
    flags, *lines = packed.split("\n")
    cells, styles = lines[: len(flags)], lines[len(flags) :]
    wide = [not row.isascii() for row in cells]
    return list(map(Row, cells, styles, map("1".__eq__, flags), wide))


def save(terminal: Terminal) -> dict[str, Any]:
    machine = terminal.machine
    return {
        "size": [terminal.columns, terminal.rows],
        "options": asdict(machine.options),
        "machine": _pick(machine, _MACHINE),
        "modes": sorted(machine.modes),
        "pens": list(machine.pens.by_key.values()),
        "clusters": machine.glyphs.clusters,
        "buffers": [_save_buffer(machine.normal), _save_buffer(machine.alternate)],
        "alternate": terminal.alternate,
        "alternate_history": pack_rows(list(machine.alternate.history)),
        "stream": _pick(terminal.stream, _STREAM),
        "undecoded": terminal.stream.undecoded.hex(),
        "pen_limit": terminal.pen_limit,
    }


def restore(state: dict[str, Any], history: Iterable[Row]) -> Terminal:
    columns, rows = state["size"]
    terminal = Terminal(columns, rows, Options(**state["options"]))
    machine = terminal.machine
    _assign(machine, state["machine"], _MACHINE)
    _assign(terminal.stream, state["stream"], _STREAM)
    terminal.stream.undecoded = bytes.fromhex(state["undecoded"])
    terminal.pen_limit = state["pen_limit"]
    machine.modes = set(state["modes"])
    for pen in state["pens"]:
        machine.pens.key(Pen(*pen))
    for text, width in state["clusters"]:
        machine.glyphs.cell(text, width)
    _restore_buffer(machine.normal, state["buffers"][0], history)
    _restore_buffer(machine.alternate, state["buffers"][1], unpack_rows(state["alternate_history"]))
    machine.buffer = machine.alternate if state["alternate"] else machine.normal
    return terminal


def _save_buffer(buffer: Buffer) -> dict[str, Any]:
    return _pick(buffer, _BUFFER) | {
        "tabs": sorted(buffer.tabs),
        "saved_pen": buffer.saved_pen,
        "screen": pack_rows(buffer.screen),
    }


def _restore_buffer(buffer: Buffer, state: dict[str, Any], history: Iterable[Row]) -> None:
    _assign(buffer, state, _BUFFER)
    buffer.tabs, buffer.saved_pen = set(state["tabs"]), Pen(*state["saved_pen"])
    buffer.screen = unpack_rows(state["screen"])
    buffer.history = History(buffer.capacity - buffer.rows, history)


def _pick(source: object, names: tuple[str, ...]) -> dict[str, Any]:
    return {name: getattr(source, name) for name in names}


def _assign(target: object, values: dict[str, Any], names: tuple[str, ...]) -> None:
    for name in names:
        setattr(target, name, values[name])
