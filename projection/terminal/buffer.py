"""A screen with its history, cursor, scroll region and tab stops."""

from .cells import EMPTY
from .history import History
from .row import Row
from .styles import PLAIN, Pen

_TAB_WIDTH = 8


class Buffer:
    def __init__(self, columns: int, rows: int, scrollback: int, reflows: bool) -> None:
        self.columns, self.rows = columns, rows
        self.scrollback, self.reflows = scrollback, reflows
        self.capacity = rows + scrollback
        self.screen: list[Row] = []  # empty while this is the alternate buffer and not in use
        self.history = History(scrollback)
        self.x = self.y = 0  # x == columns: the next character wraps
        self.top, self.bottom = 0, rows - 1
        self.tabs: set[int] = set(range(0, columns, _TAB_WIDTH))
        self.saved_x = self.saved_y = 0  # the saved row counts from the top of history
        self.saved_pen = Pen()
        self.saved_charset: str | None = None
        # What xterm.js 6.1 saves too: the modes, and the character sets with the one in use.
        self.saved_modes: list[int] | None = None
        self.saved_charsets: list[str | None] = []
        self.saved_level = 0
        # History is only appended to within one epoch, so there a row's number names it for good.
        self.epoch = 0
        self.scrolled = 0  # the number of the screen's first row
        self.origin = 0  # where xterm.js's ring of rows starts; see `reflow._overflow`

    def blank_row(self, pen: str, wrapped: bool = False) -> Row:
        if pen == PLAIN:
            return Row("", "", wrapped)
        return Row(EMPTY * self.columns, pen * self.columns, wrapped)

    def scroll(self, row: Row) -> None:
        """Move the region up by one, with `row` entering. Only the screen's first row is saved."""
        screen, history = self.screen, self.history.near
        if self.top:
            del screen[self.top]
        else:
            if len(history) == history.maxlen:
                self.history.gather()
                history = self.history.near
                self.origin += 1
                if self.bottom == self.rows - 1:
                    self.origin %= self.capacity
            history.append(screen.pop(0))
            self.scrolled += 1
        screen.insert(self.bottom, row)

    def shift(self, first: int, count: int, pen: str) -> None:
        """Move the rows from `first` to the region's end up (count > 0) or down, saving none."""
        end = self.bottom + 1
        blanks = [self.blank_row(pen) for _ in range(min(abs(count), end - first))]
        rows = self.screen[first:end]
        kept = len(rows) - len(blanks)
        self.screen[first:end] = rows[len(blanks) :] + blanks if count > 0 else blanks + rows[:kept]

    def replace_history(self, rows: list[Row]) -> None:
        self.history = History(0)
        self.replace_near_history(rows)

    def replace_near_history(self, rows: list[Row]) -> None:
        self.history.replace_the_near_rows(rows, self.capacity - self.rows)
        self.scrolled = len(self.history)
        self.epoch += 1

    def clear(self) -> None:
        """Drop everything but the saved cursor, as leaving the alternate buffer does."""
        self.capacity = self.rows + self.scrollback
        self.screen = []
        self.replace_history([])
        self.x = self.y = self.top = self.origin = 0
        self.bottom = self.rows - 1
        self.tabs = set(range(0, self.columns, _TAB_WIDTH))

    def next_tab(self, x: int) -> int:
        return next((at for at in range(x + 1, self.columns) if at in self.tabs), self.columns - 1)

    def previous_tab(self, x: int) -> int:
        return next((at for at in range(x - 1, 0, -1) if at in self.tabs), 0)

    def extend_tabs(self) -> None:
        """After a resize, go on from the last stop at the usual distance."""
        if self.columns not in self.tabs:
            self.tabs.update(range(self.previous_tab(self.columns), self.columns, _TAB_WIDTH))
