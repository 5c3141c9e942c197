"""All the state of a terminal. The handlers in the files beside this one change it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, Protocol

from .buffer import Buffer
from .cells import Glyphs
from .limits import MOST_CELLS, cells_in, check_cells
from .row import Row
from .styles import PLAIN, Pen, Pens
from .tokens import Parameters

MIN_COLUMNS, MIN_ROWS = 2, 1

# DEC private modes, by their numbers.
APPLICATION_CURSOR, ORIGIN, AUTOWRAP, CURSOR_BLINK, CURSOR_VISIBLE = 1, 6, 7, 12, 25
REVERSE_WRAP, APPLICATION_KEYPAD, SYNCHRONIZED = 45, 66, 2026

Change = Literal[
    "overwrite",  # text is printed over a row, or cells in it are moved
    "erase",  # EL, ECH, and ED short of the whole screen
    "clear",  # the whole screen is erased
    "scroll",  # rows leave at the top of a region without entering history
    "delete",  # DL
    "push",  # rows are pushed off the bottom of a region
    "wipe",  # history is dropped (no screen row is touched)
    "reset",  # history and screen are dropped
    "switch",  # the other buffer becomes active
]


class Watcher(Protocol):
    """Is told of what a replay cannot see afterwards. `Terminal.position` says which byte it is."""

    def changing(self, change: Change, first: int, end: int) -> None:
        """Called just before the screen rows from `first` up to `end` are changed."""

    def climbed(self, y: int, short_by: int) -> None:
        """Called after a relative move up to row `y`, which the top stopped `short_by` rows early."""

    def synchronizing(self, on: bool) -> None:
        """Called just after synchronized output has begun or ended."""


@dataclass(frozen=True, slots=True)
class Options:
    scrollback: int = 100_000
    unicode: str = "11"
    reflow_cursor_line: bool = False
    scroll_on_erase: bool = False
    convert_eol: bool = False
    windows_pty: bool = False
    reflow: bool = True
    xterm: str = "6.0"
    kitty_keyboard: bool = False
    window_reports: bool = False


class Machine:
    def __init__(self, columns: int, rows: int, options: Options) -> None:
        self.options = options
        self.glyphs = Glyphs(options.unicode)
        self.pens = Pens()
        self.pen = PLAIN
        self.normal, self.alternate = self.new_buffers(columns, rows)
        self.buffer = self.normal
        self.modes = {AUTOWRAP, CURSOR_VISIBLE}
        self.insert_mode = False
        self.newline_mode = options.convert_eol
        self.charsets: list[str | None] = [None] * 4
        self.charset_level = 0
        self.charset: str | None = None
        self.last_width = 0  # of the character just printed, which a combining mark or REP follows
        self.mid_text = False  # the last thing parsed was text
        self.title = ""
        # The kitty keyboard protocol's stacks, for the normal and the alternate screen. xterm.js 6.0
        # ignores it, but other terminals send other keys for as long as a program leaves it on.
        self.keyboard_flags: list[list[int]] = [[], []]
        self.replies: list[str] = []
        self.answers_status = False
        self.watcher: Watcher | None = None
        self._uncounted = 0

    def new_buffers(self, columns: int, rows: int) -> tuple[Buffer, Buffer]:
        normal = Buffer(columns, rows, self.options.scrollback, reflows=True)
        normal.screen = [Row() for _ in range(rows)]
        return normal, Buffer(columns, rows, 0, reflows=False)

    @property
    def eraser(self) -> str:
        return self.pens.erasers[self.pen]

    @property
    def current_pen(self) -> Pen:
        return self.pens.by_key[self.pen]

    def announce(self, change: Change, first: int, end: int) -> None:
        if self.watcher is not None:
            self.watcher.changing(change, first, end)

    def make_room(self, cells: int, have_come: int = 0) -> None:
        """Refuse to go past the limit with `cells` more. At most `have_come` have been added unasked.

        Counting is slow, so it is done only after each so many cells.
        """
        self._uncounted += cells + have_come
        buffer = self.normal
        if self._uncounted > MOST_CELLS // 8:
            self._uncounted = 0
            if buffer.capacity * buffer.columns > MOST_CELLS:
                check_cells(cells_in(buffer.history) + cells)

    def scroll(self, wrapped: bool = False) -> None:
        buffer = self.buffer
        if buffer.top:
            self.announce("scroll", buffer.top, buffer.top + 1)
        buffer.scroll(buffer.blank_row(self.eraser, wrapped))


Handler = Callable[[Machine, Parameters], None]


def count(parameters: Parameters) -> int:
    """The first parameter, where a missing one or 0 means 1."""
    return parameters.values[0] or 1
