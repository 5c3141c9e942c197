"""Four ways to turn newly committed lines and a frame of the live region into bytes.

A painter is healthy unless its `fault` is set. It then makes that mistake once, at the first chance.
"""

from .live import EMPTY_FRAME, Row
from .tape import FAULT_MARK
from .text import height, width

ERASE_BELOW = "\x1b[J"
ERASE_RIGHT = "\x1b[K"
ERASE_ROW = "\x1b[2K"


def up(count):
    return f"\x1b[{count}A" if count > 0 else ""


def to_column(column):
    return f"\x1b[{column + 1}G" if column else "\r"


def to_cell(row, column=0):
    return f"\x1b[{row + 1};{column + 1}H"


class Painter:
    def __init__(self, random, tape):
        self.tape = tape
        self.fault = None
        self.erases_by_row = random.random() < 0.5
        self.screen_cleared()

    def screen_cleared(self):
        """The screen is blank, and the cursor is at its top."""
        self.frame = EMPTY_FRAME
        self.stale = False  # the live region must be erased and drawn anew

    def start(self):
        pass

    def close(self):
        """Erase the live region, and leave the cursor below the transcript."""
        return self.paint([], EMPTY_FRAME)

    def fewest_rows(self):
        """In a lower terminal the live region could be pushed off the screen."""
        return 20

    def makes(self, fault):
        if self.fault != fault:
            return False
        self.fault = None
        return True

    def join(self, lines):
        if len(lines) > 1 and self.makes("bare-line-feeds"):
            return f"{lines[0]}\n{FAULT_MARK}" + "\n".join(lines[1:])
        return "\r\n".join(lines)

    def overwrite(self, row):
        """Replace the cursor's row. An erase after a full row would take its last cell."""
        if self.erases_by_row or width(row.text) >= self.tape.columns:
            return "\r" + ERASE_ROW + row.styled()
        return "\r" + row.styled() + ERASE_RIGHT


class RelativePainter(Painter):
    """Knows only `row`: how far the cursor is below the top of the live region."""

    def screen_cleared(self):
        super().screen_cleared()
        self.row = 0
        self.miscounted = False

    def resized(self):
        self.stale = True
        if self.makes("narrowing-not-counted") or self.makes("widening-not-counted"):
            self.miscounted = True
        else:
            self.row = self.rows_taken(self.frame.rows[: self.frame.cursor_row])

    def rows_taken(self, rows):
        return sum(height(row.text, self.tape.columns) for row in rows)

    def erase(self):
        mark = FAULT_MARK if self.miscounted else ""
        cursor_is_last = self.frame.cursor_row == len(self.frame.rows) - 1
        if self.erases_by_row and cursor_is_last:
            text = (ERASE_ROW + up(1)) * self.row + ERASE_ROW + mark + "\x1b[G"
        else:
            text = "\r" + up(self.row) + ERASE_BELOW + mark
        self.screen_cleared()
        return text


class EraseAndReprint(RelativePainter):
    def paint(self, committed, frame):
        if self.makes("erase-too-long"):
            self.row, self.miscounted = self.row + 1, True
        elif self.makes("erase-too-short"):
            self.row, self.miscounted = self.row - 1, True
        elif self.row >= self.tape.rows and self.makes("live-taller-than-screen"):
            self.miscounted = True
        text = self.erase()
        if committed:
            text += self.join(committed) + "\r\n"
        text += "\r\n".join(row.styled() for row in frame.rows)
        self.frame = frame
        self.row = self.rows_taken(frame.rows[: frame.cursor_row])
        if self.makes("wide-counted-as-one"):
            self.row = frame.cursor_row  # it takes every row to fit
            text = text.replace("│\r\n", f"│{FAULT_MARK}\r\n")
        below = len(frame.rows) - 1 - frame.cursor_row
        return text + up(below) + to_column(frame.cursor_column)


class LineDiff(RelativePainter):
    """Rewrites the rows that changed. Committed lines go over the top of the old live region."""

    def paint(self, committed, frame):
        text = self.erase() if self.stale else ""
        text += self._slip()
        old = self.frame.rows
        new = [*map(Row, committed), *frame.rows]
        for index, row in enumerate(new):
            if index >= len(old):
                text += self._move_to(index - 1) + "\r\n" + row.styled()
                self.row = index
            elif row != old[index]:
                text += self._move_to(index)
                leaves_tail = row.text and width(row.text) + 3 < width(old[index].text)
                if index < len(committed) and leaves_tail and self.makes("tail-not-erased"):
                    text += "\r" + row.styled() + FAULT_MARK
                else:
                    text += self.change(old[index], row)
        if len(old) > len(new):
            text += self._move_to(len(new)) + "\r" + ERASE_BELOW
        text += self._move_to(len(committed) + frame.cursor_row) + to_column(frame.cursor_column)
        self.frame, self.row = frame, frame.cursor_row
        return text

    def change(self, old, new):
        return self.overwrite(new)

    def _slip(self):
        """Lose the place: the next move ends one row away from where the painter believes."""
        if self.makes("paint-one-row-high"):
            self.row += 1
        elif self.makes("paint-one-row-low"):
            self.row -= 1
        else:
            return ""
        return "\r" + self._move_to(0) + FAULT_MARK

    def _move_to(self, row):
        distance, self.row = row - self.row, row
        return f"\x1b[{distance}B" if distance > 0 else up(-distance)


class CellDiff(LineDiff):
    """Rewrites only the cells that changed."""

    def change(self, old, new):
        has_wide = width(old.text + new.text) != len(old.text + new.text)
        if has_wide or old.colour != new.colour:
            return self.overwrite(new)
        before = old.text.ljust(len(new.text))
        changed = ""
        cursor = None
        for column, letter in enumerate(new.text):
            if letter != before[column]:
                if cursor != column:
                    changed += to_column(column)
                changed += letter
                cursor = column + 1
        text = Row(changed, new.colour).styled()
        if len(new.text) < len(old.text):
            text += to_column(len(new.text)) + ERASE_RIGHT
        return text


class ScrollRegion(Painter):
    """Pins the live region at the bottom, and scrolls the rows above it to insert lines.

    `end` is the screen row below the transcript and `top` is the live region's first. The rows
    between them are blank.
    """

    def screen_cleared(self):
        super().screen_cleared()
        self.end = self.top = 0
        self.stale = True

    def start(self):
        self.end = self.top = self.tape.ask_cursor_row()

    def resized(self):
        gap = self.top - self.end
        self.top = self.tape.ask_cursor_row() - self.frame.cursor_row
        self.end = self.top - gap
        self.stale = True

    def close(self):
        return to_cell(self.end) + ERASE_BELOW

    def fewest_rows(self):
        return max(super().fewest_rows(), self.tape.rows - self.end + 2)

    def paint(self, committed, frame):
        top = self.tape.rows - len(frame.rows)
        old = self.frame.rows
        text = ""
        if self.makes("erase-too-long"):
            text += to_cell(self.end - 1) + ERASE_BELOW + FAULT_MARK
            old = [Row("")] * len(old)
        if self.stale or top != self.top:
            text += self._make_room(top)
            old = [Row("")] * len(frame.rows)
        if committed:
            text += f"\x1b[1;{top}r{self._insert(committed)}\x1b[r"
        for index, row in enumerate(frame.rows):
            if row != old[index]:
                text += to_cell(top + index) + self.overwrite(row)
        self.frame, self.stale = frame, False
        return text + to_cell(top + frame.cursor_row, frame.cursor_column)

    def _make_room(self, top):
        text = to_cell(self.end) + ERASE_BELOW
        if self.end > top:
            text += to_cell(self.tape.rows - 1) + "\n" * (self.end - top)
        self.end, self.top = min(self.end, top), top
        return text

    def _insert(self, lines):
        if self.end == self.top and self.makes("scroll-up-for-line-feed"):
            scrolled = "".join(f"\x1b[S{FAULT_MARK}\r{line}" for line in lines)
            return to_cell(self.top - 1) + scrolled
        start = to_cell(self.end - 1) + "\r\n" if self.end else to_cell(0)
        self.end = min(self.end + len(lines), self.top)
        return start + self.join(lines)


PAINTERS = {
    "erase-and-reprint": EraseAndReprint,
    "line-diff": LineDiff,
    "cell-diff": CellDiff,
    "scroll-region": ScrollRegion,
}
