"""Tells the life of a line: each copy's printing, scrolling, rewrapping and end.

The run is replayed one sequence at a time, so each change has its byte.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate

from ...projection.identity import without_layout
from ...projection.sequences import SequenceReader, meaning, spell
from ...projection.terminal import Row, Terminal
from ...store.base.errors import PtyscopeError
from ...store.events import Event, Output, Reset, Resize

_FOLDED_FROM = 3


@dataclass(slots=True)
class Happening:
    what: str
    copy: int  # 1, 2… in the order printed
    seq: int
    offset: int
    seconds: float
    sequence: str
    meaning: str
    line: str
    copies: int  # standing afterwards
    repeats: int = 1


@dataclass(slots=True)
class _Copy:
    number: int
    rows: list[Row]
    cells: list[str]
    line: str
    alternate: bool
    history_number: int | None = None  # None while it is on screen


def blame(terminal: Terminal, events: Iterable[Event], text: str) -> list[Happening]:
    if not without_layout(text):
        raise PtyscopeError("the text to follow has nothing but spaces and borders")
    biographer, reader = _Biographer(terminal, text), SequenceReader()
    for event in events:
        if isinstance(event.payload, Output):
            for offset, piece, is_token in reader.read(event.payload.data):
                biographer.step(event, max(offset, 0), piece, is_token)
        elif isinstance(event.payload, Resize | Reset):
            biographer.rearrange(event, event.payload)
    return _fold(biographer.life)


class _Biographer:
    def __init__(self, terminal: Terminal, text: str) -> None:
        self._terminal, self._machine = terminal, terminal.machine
        self._wanted = without_layout(text)
        self.life: list[Happening] = []
        self._copies: list[_Copy] = []
        self._printed = 0
        self._where: tuple[Event, int, str] | None = None

    def step(self, event: Event, offset: int, piece: str, is_token: bool) -> None:
        machine = self._machine
        normal, scrolled, y = machine.normal, machine.normal.scrolled, machine.buffer.y
        had_history = len(normal.history)
        self._terminal.feed(piece.encode())
        self._where = event, offset, piece
        moved = machine.normal.scrolled - scrolled if machine.normal is normal else 0
        if not is_token:
            buffer = machine.buffer
            reach = buffer.y - y + max(moved, 0) + len(self._wanted) // buffer.columns + 3
            above = [
                buffer.history[-n] for n in range(min(reach - buffer.y, len(buffer.history)), 0, -1)
            ]
            self._find_new(
                [*above, *buffer.screen[max(buffer.y - reach, 0) : buffer.y + 1]], len(above)
            )
        for copy in self._copies[:]:
            if copy.history_number is None:
                self._follow_on_screen(copy, moved, is_token)
            elif had_history and not machine.normal.history:
                self._end(copy, "wiped with history")
            elif copy.history_number < machine.normal.scrolled - len(machine.normal.history):
                self._end(copy, "passed the history limit")

    def rearrange(self, event: Event, change: Resize | Reset) -> None:
        self._where = event, 0, ""
        if isinstance(change, Reset):
            self._terminal.reset()
        else:
            self._terminal.resize(change.columns, change.rows)
        normal = self._machine.normal
        rows = [*normal.history, *normal.screen]
        copies = [copy for copy in self._copies if not copy.alternate or isinstance(change, Reset)]
        order = {row: index for index, row in enumerate(rows)}
        matches = self._matches(rows) if copies else []
        for copy in sorted(copies, key=lambda copy: order.get(copy.rows[0], len(rows))):
            near = order.get(copy.rows[0])  # reflow keeps a line's first rows, not what is in them
            found = min(matches, key=lambda m: abs(m[0] - (near or m[0])), default=None)
            if found is None or (near is None and len(matches) < len(copies)):
                self._end(copy, "cleared by the host" if isinstance(change, Reset) else "destroyed")
                continue
            matches.remove(found)
            first, end = found
            before, was_in_history = copy.cells, copy.history_number is not None
            copy.rows, copy.history_number = (
                rows[first:end],
                first if first < len(normal.history) else None,
            )
            copy.cells = [row.cells for row in copy.rows]
            if [cells.rstrip("\0") for cells in before] != [
                cells.rstrip("\0") for cells in copy.cells
            ]:
                self._note(copy, "rewrapped")
            if was_in_history != (copy.history_number is not None):
                self._note(
                    copy, "pulled back on screen" if was_in_history else "scrolled into history"
                )

    def _follow_on_screen(self, copy: _Copy, moved: int, is_token: bool) -> None:
        machine = self._machine
        buffer = machine.alternate if copy.alternate else machine.normal
        if any(row.cells is not cells for row, cells in zip(copy.rows, copy.cells, strict=True)):
            copy.cells = [row.cells for row in copy.rows]
            if not self._matches(copy.rows):
                self._end(copy, "erased" if is_token else "overwritten")
                return
            copy.line = self._line(copy.rows)
            for born in self.life[-3:]:  # the rest of the line may come in later pieces
                born.line = copy.line if born.copy == copy.number else born.line
        if copy.rows[0] in buffer.screen:
            return
        recent = [buffer.history[-n] for n in range(1, min(moved + 9, len(buffer.history)) + 1)]
        if not copy.alternate and copy.rows[0] in recent:
            copy.history_number = buffer.scrolled - 1 - recent.index(copy.rows[0])
            self._note(copy, "scrolled into history")
        else:
            self._end(
                copy,
                "dropped without being saved"
                if buffer.screen
                else "left with the alternate screen",
            )

    def _find_new(self, rows: list[Row], in_history: int) -> None:
        taken = {row for copy in self._copies for row in copy.rows}
        for first, end in self._matches(rows):
            if (
                rows[first] not in taken
                and rows[end - 1] not in taken
                and (first >= in_history or end > in_history or not taken)
            ):
                self._printed += 1
                mine = rows[first:end]
                copy = _Copy(
                    self._printed,
                    mine,
                    [r.cells for r in mine],
                    self._line(mine),
                    self._terminal.alternate,
                )
                self._copies.append(copy)
                self._note(copy, "printed again" if self._printed > 1 else "printed")

    def _matches(self, rows: list[Row]) -> list[tuple[int, int]]:
        """The rows of each occurrence, however it is wrapped."""
        texts = [without_layout(self._machine.glyphs.to_text(row.cells)) for row in rows]
        joined = "".join(texts)
        if self._wanted not in joined:
            return []
        ends = list(accumulate(map(len, texts)))
        spans = (match.span() for match in re.finditer(re.escape(self._wanted), joined))
        return list(
            dict.fromkeys((bisect_right(ends, a), bisect_left(ends, b) + 1) for a, b in spans)
        )

    def _line(self, rows: list[Row]) -> str:
        return " ".join(row.text.strip() for row in self._terminal.read(rows))

    def _end(self, copy: _Copy, what: str) -> None:
        self._copies.remove(copy)
        self._note(copy, what)

    def _note(self, copy: _Copy, what: str) -> None:
        assert self._where
        event, offset, piece = self._where
        payload = event.payload
        named = (
            f"resize to {payload.columns}x{payload.rows}"
            if isinstance(payload, Resize)
            else payload.kind
        )
        sequence, means = (spell(piece), meaning(piece)) if piece else (named, "")
        self.life.append(
            Happening(
                what,
                copy.number,
                event.seq,
                offset,
                event.seconds,
                sequence,
                means,
                copy.line,
                len(self._copies),
            )
        )


def _fold(life: list[Happening]) -> list[Happening]:
    """A live region is erased and printed again on every frame; that is told once, with a count."""
    folded: list[Happening] = []
    index = 0
    while index < len(life):
        pair = [(h.what, h.copies) for h in life[index : index + 2]]
        times = 0
        while (
            len(pair) == 2
            and pair[0][0] in ("erased", "overwritten")
            and pair[1][0] == "printed again"
        ):
            if [
                (h.what, h.copies) for h in life[index + 2 * times : index + 2 * times + 2]
            ] != pair:
                break
            times += 1
        if times >= _FOLDED_FROM:
            life[index].what, life[index].repeats = "repainted in place", times
            life[index].copies = pair[1][1]
        folded.append(life[index])
        index += 2 * times if times >= _FOLDED_FROM else 1
    return folded
