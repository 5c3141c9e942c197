"""One row of the grid, and the edits that stay within it.

A row may be shorter than the terminal is wide: the rest is empty. It is longer only on the
alternate buffer, where narrowing hides cells without dropping them.
"""

from .cells import EMPTY, STUB, Glyphs
from .styles import PLAIN


class Row:
    __slots__ = ("cells", "styles", "wide", "wrapped")

    def __init__(
        self, cells: str = "", styles: str = "", wrapped: bool = False, wide: bool = False
    ) -> None:
        self.cells: str = cells
        self.styles: str = styles
        self.wrapped = wrapped  # continues the row above
        self.wide: bool = wide  # may hold a character that is not one cell wide

    def write(self, x: int, cells: str, styles: str) -> None:
        """Replace cells from column x on, with no regard for what they were halves of."""
        self.pad(x)
        end = x + len(cells)
        self.cells = self.cells[:x] + cells + self.cells[end:]
        self.styles = self.styles[:x] + styles + self.styles[end:]

    def pad(self, length: int) -> None:
        if length > len(self.cells):
            self.cells = self.cells.ljust(length, EMPTY)
            self.styles = self.styles.ljust(length, PLAIN)

    def cut(self, length: int) -> None:
        self.cells = self.cells[:length]
        self.styles = self.styles[:length]

    def width_at(self, x: int, glyphs: Glyphs) -> int:
        return glyphs.cell_width(self.cells[x : x + 1]) if self.wide and x >= 0 else 1

    def blank_if_wide(self, x: int, pen: str, glyphs: Glyphs) -> None:
        """Blank the left half of a wide character whose right half is going."""
        if self.width_at(x, glyphs) == 2:
            self.write(x, EMPTY, pen)

    def erase(self, start: int, end: int, columns: int, pen: str, glyphs: Glyphs) -> None:
        """Blank the cells from start up to end, and any wide character that this splits."""
        length = max(columns, len(self.cells))
        end = min(end, length)
        if self.wide:
            self.blank_if_wide(start - 1, pen, glyphs)
            if end < length and self.width_at(end - 1, glyphs) == 2:
                end += 1
        if pen == PLAIN and length == columns and end >= len(self.cells):
            self.cut(start)
            self.wide = self.wide and start > 0
        elif end > start:
            self.write(start, EMPTY * (end - start), pen * (end - start))

    def insert(self, x: int, count: int, columns: int, pen: str, glyphs: Glyphs) -> None:
        """Open `count` blank cells at x. What is pushed past the end is lost."""
        length = max(columns, len(self.cells))
        x %= length
        count = min(count, length - x)
        self.blank_if_wide(x - 1, pen, glyphs)
        self.pad(x)
        self.cells = self.cells[:x] + EMPTY * count + self.cells[x:]
        self.styles = self.styles[:x] + pen * count + self.styles[x:]
        self.cut(length)
        self.blank_if_wide(length - 1, pen, glyphs)

    def delete(self, x: int, count: int, columns: int, pen: str, glyphs: Glyphs) -> None:
        """Close up `count` cells at x, with blanks entering at the end."""
        length = max(columns, len(self.cells))
        x %= length
        count = min(count, length - x)
        self.pad(length)
        self.cells = self.cells[:x] + self.cells[x + count :] + EMPTY * count
        self.styles = self.styles[:x] + self.styles[x + count :] + pen * count
        self.blank_if_wide(x - 1, pen, glyphs)
        if self.cells[x] == STUB:
            self.write(x, EMPTY, pen)
