"""History in a timeline: for each stretch in which it only grew, one list of entries."""

from collections.abc import Iterator, Sequence
from itertools import islice

from ..ledger.ledger import Ledger
from ..terminal import Row, Terminal
from ..terminal.cells import EMPTY
from ..terminal.styles import PLAIN
from .lives import Lives
from .tables import NO_LIFE, Tables

_SHORTEST_COPY = 3  # entries; fewer take less room written out
_BYTES_OF_AN_ITEM = 7
# After a resize all of history is read again. A dragged window soon uses up this many rows.
_REREAD_AT_FIRST, _REREAD_FOR_EACH_NEW_ROW = 200_000, 4

# An entry, minus the number of rows that were left out, or a start and a length in the list before.
Item = int | tuple[int, int]


class History:
    def __init__(self, terminal: Terminal, ledger: Ledger, tables: Tables, lives: Lives) -> None:
        self._terminal, self._ledger, self._tables, self._lives = terminal, ledger, tables, lives
        self.lists: list[list[Item]] = []
        self.entries: list[int] = []  # the last list, written out
        self.left_out = 0  # rows
        self._stretch: object = None
        self._pens: object = None
        self._scrolled, self._may_reread, self._lacks_far_rows = 0, _REREAD_AT_FIRST, False
        self._known: dict[tuple[str, str, int], int] = {}

    def follow(self, seq: int, limit: float, in_full: bool) -> None:
        """Bring it up to date. Lines with no life are kept while the tables are under `limit`.

        Unless it is wanted `in_full`, the rows far above the screen may be left out.
        """
        machine = self._terminal.machine
        buffer = machine.normal
        stretch = (buffer.epoch, buffer.columns)
        if machine.pens is not self._pens:
            self._pens, self._known = machine.pens, {}
        history = buffer.history
        is_affordable = in_full or self._may_reread >= len(history)
        if stretch != self._stretch or (self._lacks_far_rows and is_affordable):
            rows = list(history if is_affordable else history.near)
            entries = self._entries_of(list(self._lines_of(rows)), seq, limit)
            self._may_reread -= len(rows) if is_affordable and not in_full else 0
            self._lacks_far_rows = len(rows) < len(history)
            if self._lacks_far_rows:
                entries.insert(0, -history.far_rows)
                self.left_out = max(self.left_out, history.far_rows)
            items = list(_in_terms_of(self.entries, entries))
            self.lists.append(items)
            self.entries = entries
        else:
            new = list(islice(reversed(buffer.history), buffer.scrolled - self._scrolled))
            items = self._entries_of([[row] for row in reversed(new)], seq, limit)
            self._may_reread += _REREAD_FOR_EACH_NEW_ROW * len(new)
            self.lists[-1] += items
            self.entries += items
        self._tables.size += _BYTES_OF_AN_ITEM * len(items)
        self._stretch, self._scrolled = stretch, buffer.scrolled

    def _lines_of(self, rows: list[Row]) -> Iterator[list[Row]]:
        """A blank row begins a line of its own, since wrapping a text would not bring it back."""
        line: list[Row] = []
        for row in rows:
            if line and not (row.wrapped and row.cells.strip("\0 ")):
                yield line
                line = []
            line.append(row)
        if line:
            yield line

    def _entries_of(self, lines: Sequence[list[Row]], seq: int, limit: float) -> list[int]:
        """From the newest up, so that the room goes to what is nearest to the screen."""
        entries: list[int] = []
        for line in reversed(lines):
            life = self._lives.number_of(next(filter(None, map(self._ledger.copy_on, line)), None))
            key = (*self._joined(line), life)
            if key not in self._known and (life != NO_LIFE or self._tables.size < limit):
                self._known[key] = self._tables.entry(*key)
                self._lives.note_in_history(life, seq)
            if key in self._known:
                entries.append(self._known[key])
            elif entries and entries[-1] < 0:
                entries[-1] -= len(line)
            else:
                entries.append(-len(line))
        self.left_out += -sum(entry for entry in entries if entry < 0)
        return entries[::-1]

    def _joined(self, line: list[Row]) -> tuple[str, str]:
        """The cells and styles that give these rows when they are wrapped."""
        columns, glyphs = self._terminal.columns, self._terminal.machine.glyphs
        if len(line) == 1:
            return line[0].cells[:columns], line[0].styles[:columns]
        cells, styles = list[str](), list[str]()
        for row, following in zip(line, [*line[1:], None], strict=True):
            full = row.cells[:columns].ljust(columns, EMPTY)
            early = following and full[-1] == EMPTY and following.width_at(0, glyphs) == 2
            length = columns - 1 if early else columns
            cells.append(full[:length])
            styles.append(row.styles[:length].ljust(length, PLAIN))
        return "".join(cells).rstrip(EMPTY), "".join(styles).rstrip(PLAIN)


def _in_terms_of(old: list[int], new: list[int]) -> Iterator[Item]:
    first_place = {entry: index for index, entry in reversed(list(enumerate(old)))}
    at = 0
    while at < len(new):
        start, length = first_place.get(new[at], len(old)), 0
        most = min(len(old) - start, len(new) - at)
        while length < most and old[start + length] == new[at + length]:
            length += 1
        yield (start, length) if length >= _SHORTEST_COPY else new[at]
        at += length if length >= _SHORTEST_COPY else 1
