"""The emulator's face: feed it bytes, resize it, look at it."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from . import controls, modes, reflow
from .interpreter import Interpreter
from .limits import MOST_CELLS, MOST_ROWS_IN_A_RESIZE, check_a_resize
from .machine import (
    APPLICATION_CURSOR,
    APPLICATION_KEYPAD,
    CURSOR_VISIBLE,
    MIN_COLUMNS,
    MIN_ROWS,
    SYNCHRONIZED,
    Machine,
    Options,
)
from .row import Row
from .stream import Stream
from .styles import PLAIN, Pens
from .tokens import NO_PARAMETERS
from .view import Cursor, RowView, View, view_rows

_SLICE = 1 << 16  # bytes tokenized at a time, which bounds the memory that one large feed takes
_FEW_PENS, _MOST_PENS = 50_000, 400_000


class Terminal:
    def __init__(self, columns: int = 80, rows: int = 24, options: Options | None = None) -> None:
        size = max(columns, MIN_COLUMNS), max(rows, MIN_ROWS)
        self.machine = Machine(*size, options or Options())
        self.stream = Stream()
        self._interpreter = Interpreter(self.machine)
        self.pen_limit = _FEW_PENS
        self._met_a_replacement = False

    def feed(self, data: bytes) -> bytes:
        """Take a program's output, split anywhere. Returns the replies to its queries."""
        machine, self._met_a_replacement = self.machine, False
        self._interpreter.met_a_rare_token = False
        for start in range(0, len(data), _SLICE):
            pieces, inner_controls = self.stream.read(data[start : start + _SLICE])
            self._met_a_replacement |= self.stream.replaced
            if machine.options.xterm != "6.0":  # which drops soft hyphens
                pieces = [
                    each if n % 2 else each.replace("\xad", "") for n, each in enumerate(pieces)
                ]
            self._interpreter.run(pieces)
            if machine.normal.capacity * machine.normal.columns > MOST_CELLS:
                machine.make_room(0, have_come=len(pieces) * self.columns + min(len(data), _SLICE))
            if inner_controls:
                controls.execute_controls(machine, inner_controls)
            if len(machine.pens.by_key) > self.pen_limit:
                self._forget_unused_pens()
        if not machine.replies:
            return b""
        replies, machine.replies = machine.replies, []
        return "".join(replies).encode()

    def resize(self, columns: int, rows: int) -> None:
        machine = self.machine
        columns, rows = max(columns, MIN_COLUMNS), max(rows, MIN_ROWS)
        machine.mid_text = False
        if (columns, rows) != (self.columns, self.rows):
            history = machine.normal.history
            if (
                columns < self.columns
                and len(history) * self.columns > columns * MOST_ROWS_IN_A_RESIZE
            ):
                check_a_resize(history, columns)
            self._resize_buffers(columns, rows)

    def change_options(self, changes: dict[str, Any]) -> None:
        machine = self.machine
        machine.normal.history.gather()  # under the old options
        old, machine.options = machine.options, replace(machine.options, **changes)
        machine.glyphs.use_widths_of(machine.options.unicode)
        machine.newline_mode = changes.get("convert_eol", machine.newline_mode)
        if machine.options.scrollback != old.scrollback:
            machine.normal.scrollback = machine.options.scrollback
            self._resize_buffers(self.columns, self.rows)

    def clear(self) -> None:
        """Drop history and all rows but the cursor's, which becomes the first."""
        buffer = self.machine.buffer
        if buffer.y or buffer.history:
            buffer.screen = [buffer.screen[buffer.y], *(Row() for _ in range(buffer.rows - 1))]
            buffer.y = 0
            buffer.replace_history([])

    def reset(self) -> None:
        """Clear everything, as a host does before it starts another program."""
        modes.full_reset(self.machine, NO_PARAMETERS)

    def _resize_buffers(self, columns: int, rows: int) -> None:
        machine = self.machine
        for buffer in (machine.normal, machine.alternate):
            reflow.resize(buffer, columns, rows, machine.glyphs, machine.options)

    def invite_status_reports(self) -> None:
        """Answer OSC 7501, as some hosts do. Some agents report their activity only then."""
        self.machine.answers_status = True

    def view(self, history: bool = True, styles: bool = False) -> View:
        buffer = self.machine.buffer
        past = buffer.history if history and not self.alternate else ()
        rows = self.read([*past, *buffer.screen], styles)
        return View(
            columns=buffer.columns,
            rows=buffer.rows,
            buffer="alternate" if self.alternate else "normal",
            cursor=Cursor(buffer.x, buffer.y),
            screen=rows[len(past) :],
            history=rows[: len(past)],
            history_rows=self.history_rows,
            title=self.machine.title,
            cursor_visible=self.cursor_visible,
            modes=self.modes,
        )

    def read(self, rows: Sequence[Row], styles: bool = False) -> list[RowView]:
        """Neighbouring rows of this terminal, as values."""
        pens = self.machine.pens if styles else None
        return view_rows(rows, self.columns, self.machine.glyphs, pens)

    def last_rows(self, of_history: int, styles: bool = False) -> list[RowView]:
        """The screen, with at most this many rows of history above it."""
        buffer = self.machine.buffer
        past = list(islice(reversed(buffer.history), min(of_history, self.history_rows)))
        return self.read([*reversed(past), *buffer.screen], styles)

    def text_of_rows(self, first: int, end: int) -> str:
        """Run together. The screen's first row is 0, and those of history are below it."""
        buffer = self.machine.buffer
        numbers = range(max(first, -self.history_rows), min(end, self.rows))
        rows = (buffer.history[y] if y < 0 else buffer.screen[y] for y in numbers)
        return "".join(self.machine.glyphs.to_text(row.cells[: self.columns]) for row in rows)

    def text_before_cursor(self) -> str:
        """On the cursor's row, and on the one above if this continues it."""
        buffer = self.machine.buffer
        row = buffer.screen[buffer.y]
        above = buffer.screen[buffer.y - 1].cells if row.wrapped and buffer.y else ""
        return self.machine.glyphs.to_text(above + row.cells[: buffer.x].ljust(buffer.x))

    def text_width(self, text: str) -> int:
        """In cells."""
        return self.machine.glyphs.text_width(text)

    def fingerprint(self) -> list[str]:
        """A cheap value that changes when the text on screen does."""
        return [row.cells.replace("\0", " ").rstrip(" ") for row in self.machine.buffer.screen]

    def position(self) -> tuple[int, str]:
        """For a watcher: how many bytes precede the token or text now at work, and that piece."""
        index = self._interpreter.index()
        return self.stream.offset(index), self.stream.piece(index)

    @property
    def columns(self) -> int:
        return self.machine.buffer.columns

    @property
    def rows(self) -> int:
        return self.machine.buffer.rows

    @property
    def unicode(self) -> str:
        return self.machine.options.unicode

    @property
    def history_rows(self) -> int:
        return 0 if self.alternate else len(self.machine.buffer.history)

    @property
    def history_is_full(self) -> bool:
        history = self.machine.normal.history
        return len(history) == history.limit

    @property
    def cursor_visible(self) -> bool:
        return CURSOR_VISIBLE in self.machine.modes

    @property
    def modes(self) -> tuple[str, ...]:
        """By name, such as "mouse-reports". A colour or an attribute that is in force is "style"."""
        return modes.names_of_those_on(self.machine)

    @property
    def private_modes(self) -> frozenset[int]:
        """By number. They decide what keys and the mouse send."""
        return frozenset(self.machine.modes)

    @property
    def keyboard_flags(self) -> int:
        """Of the kitty keyboard protocol. They are 0 in a terminal that does not speak it."""
        return modes.keyboard_flags(self.machine) if self.machine.options.kitty_keyboard else 0

    @property
    def is_mid_sequence(self) -> bool:
        """Whether the last output ended inside a sequence or a character."""
        return bool(self.stream.open_token or self.stream.undecoded)

    @property
    def only_drew(self) -> bool:
        """If true, the last output held only text, styles, moves, erases and the cursor's visibility."""
        return not self._interpreter.met_a_rare_token

    @property
    def met_a_replacement(self) -> bool:
        """Whether the last output held U+FFFD, or bytes that are not UTF-8."""
        return self._met_a_replacement

    @property
    def has_a_style_on(self) -> bool:
        return self.machine.pen != PLAIN

    @property
    def keypad_is_on(self) -> bool:
        return not self.machine.modes.isdisjoint((APPLICATION_CURSOR, APPLICATION_KEYPAD))

    @property
    def in_graphics_set(self) -> bool:
        """Whether letters are shown as DEC's line-drawing characters."""
        return self.machine.charset == "0"

    @property
    def alternate(self) -> bool:
        return self.machine.buffer is self.machine.alternate

    @property
    def synchronized(self) -> bool:
        return SYNCHRONIZED in self.machine.modes

    @property
    def screen(self) -> Sequence[RowView]:
        return self.view(history=False).screen

    @property
    def history(self) -> Sequence[RowView]:
        return self.view().history

    def _forget_unused_pens(self) -> None:
        """Renumber the pens still in use. If they are too many, the oldest rows lose theirs."""
        machine = self.machine
        old, machine.pens = machine.pens, Pens()
        table: dict[int, str] = {}
        machine.pen = machine.pens.key(old.by_key[machine.pen])
        for buffer in (machine.alternate, machine.normal):
            buffer.epoch += 1
            for row in reversed([*buffer.history, *buffer.screen]):
                if len(machine.pens.by_key) > _MOST_PENS:
                    row.styles = PLAIN * len(row.styles)
                    continue
                for key in dict.fromkeys(row.styles):
                    if ord(key) not in table:
                        table[ord(key)] = machine.pens.key(old.by_key[key])
                row.styles = row.styles.translate(table)
        self._interpreter.plans.clear()
        self.pen_limit = max(_FEW_PENS, 2 * len(machine.pens.by_key))
