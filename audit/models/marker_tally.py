"""How often each marker stands in the buffer. History is read once, however many states there are."""

from collections import Counter, deque
from itertools import takewhile
from typing import NamedTuple

from ...projection.identity import key_of
from ...projection.ledger.records import Copy
from ..rule import Context
from ..tolerances import TOLERANCES
from .markers import Markers


class Sighting(NamedTuple):
    marker: str
    copy: Copy
    row: int

    @property
    def with_its_lead(self) -> tuple[str, str]:
        """A prompt that quotes a marker has other words in front of it, and is no copy of its line."""
        return key_of(self.copy.text.partition(self.marker)[0]), self.marker


class MarkerTally:
    def __init__(self, context: Context) -> None:
        self._ledger, self._terminal = context.ledger, context.replay.terminal
        self._markers = context.shared(Markers)
        self._read_as: object = None  # what the history below was read under
        self._start_afresh()

    def count(self) -> None:
        """Bring all up to date. `recent` is then what is new in history, and all that is on screen."""
        ledger = self._ledger
        for sighting in self._on_screen:
            self._add(sighting, -1)
        state = (ledger.numbering, self._terminal.alternate)
        if self._read_as != (state, self._markers.pattern):
            self._start_afresh()
        lines = self._lines_from(self._read_through - TOLERANCES.a_series)
        pattern = self._markers.pattern
        self._markers.learn(copy.text for copy in lines)
        if self._markers.pattern != pattern:
            self._start_afresh()
            lines = self._lines_from(self._read_through)
        self._read_as = (state, self._markers.pattern)
        while self._in_history and self._in_history[0].row < ledger.oldest_row:
            self._add(self._in_history.popleft(), -1)
        self.last_before_recent = self._in_history[-1] if self._in_history else None
        unread = (copy for copy in lines if copy.row >= self._read_through)
        self.recent = [
            Sighting(m, copy, copy.row) for copy in unread for m in self._markers.find(copy.text)
        ]
        self._in_history += (each for each in self.recent if each.row < ledger.screen_top)
        self._on_screen = [each for each in self.recent if each.row >= ledger.screen_top]
        self._read_through = ledger.screen_top
        for sighting in self.recent:
            self._add(sighting, 1)

    def _lines_from(self, row: int) -> list[Copy]:
        return list(takewhile(lambda copy: copy.row >= row, self._ledger.upwards()))[::-1]

    def _start_afresh(self) -> None:
        self.copies: Counter[str] = Counter()
        self.lines: Counter[tuple[str, str]] = Counter()  # by `Sighting.with_its_lead`
        self.total = self.doubled = 0
        self.recent: list[Sighting] = []
        self.last_before_recent: Sighting | None = None
        self._in_history: deque[Sighting] = deque()
        self._on_screen: list[Sighting] = []
        self._read_through = 0

    def _add(self, sighting: Sighting, change: int) -> None:
        before = self.copies[sighting.marker]
        self.copies[sighting.marker] += change
        self.total += change
        if {before, before + change} == {1, 2}:
            self.doubled += change
        if before + change == 0:
            del self.copies[sighting.marker]
        if self._markers.given:
            self.lines[sighting.with_its_lead] += change
