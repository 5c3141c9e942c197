"""Every line that a run showed, those that were later erased too.

A line is reported when it leaves the screen. One that only grew in its place was half typed, and
is left out: all of its text is in the longer line. A status line that only counts or spins has a
form for each frame. Its last is always reported, and the others as far as a small allowance goes.
"""

from collections.abc import Callable
from typing import NamedTuple

from ..store.events import Event, Mark
from .identity import without_layout, words_of
from .ledger.ledger import Ledger
from .ledger.records import Copy, Paint, Reflow
from .replay import Follower, Replay

_PIECE, _OVERLAP = 8000, 200  # a longer line is reported in pieces
_ALLOWANCE = 8000  # characters of passing forms, from one checkpoint to the next
_CURSORS = "_|"  # that a program may draw after a draft


class RenderedLine(NamedTuple):
    seq: int
    micros: int
    buffer: str
    text: str


class LineCollector(Follower):
    """May report a line more than once."""

    def __init__(self, replay: Replay, found: Callable[[RenderedLine], None]) -> None:
        self._replay, self._found = replay, found
        self._unreported: dict[Copy, RenderedLine] = {}
        self._reported: set[tuple[str, str]] = set()
        self._ledger = ledger = Ledger(replay, links=False)
        ledger.on_paint.append(self._note_a_paint)
        ledger.on_edit.append(self._note_an_edit)
        ledger.on_reflow.append(self._note_a_reflow)
        replay.follow(ledger, self)
        self.begin_afresh()

    def begin_afresh(self) -> None:
        """At a checkpoint. From here on it reports just what a pass that starts there would."""
        self.finish()
        self._reported.clear()
        self._allowance = _ALLOWANCE
        self._ledger.adopt(history=False)
        self._note_the_screen()

    def before(self, event: Event) -> None:
        if isinstance(event.payload, Mark):
            self._ledger.close()

    def after(self, event: Event) -> None:
        if self._ledger.screen_top - self._painted_at > self._replay.terminal.rows:
            self._ledger.close()  # a flood is one paint, and would run past the history limit

    def frame(self) -> None:
        self._ledger.close()

    def finish(self) -> None:
        self._ledger.close()
        self._report_all()

    def _note_a_paint(self, paint: Paint) -> None:
        last, self._painted_at = paint.events[-1], self._ledger.screen_top
        buffer = "alternate" if paint.alternate else "normal"
        texts = {copy: self._line_of(copy) for copy in paint.printed}
        in_its_place = {} if paint.cleared else {copy.row: text for copy, text in texts.items()}
        printed = set(texts.values())
        seen_before: dict[str, RenderedLine] = {}
        for copy in paint.removed:
            if line := self._unreported.pop(copy, None):
                if line.text in printed:
                    seen_before.setdefault(line.text, line)
                elif not self._was_only_a_form_of(line.text, in_its_place.get(copy.row, "")):
                    self._report(line)
        for copy, text in texts.items():
            line = RenderedLine(last.seq, last.micros, buffer, text)
            self._unreported[copy] = seen_before.get(text, line)
        top = self._ledger.screen_top
        for copy in [copy for copy in self._unreported if copy.row + copy.height <= top]:
            self._report(self._unreported.pop(copy))

    def _line_of(self, copy: Copy) -> str:
        """A copy may be only the last rows of a wrapped line. The line then takes the place of its head."""
        first, text = self._ledger.line_ending_with(copy, highest=self._piece_begins_at)
        if first < copy.row:
            for head, line in list(self._unreported.items()):
                if first <= head.row < copy.row and text.startswith(line.text):
                    del self._unreported[head]
        if len(text) > _PIECE - _OVERLAP:  # or a growing line would be read whole for each word
            overlap = _OVERLAP // self._replay.terminal.columns + 2
            self._piece_begins_at = copy.row + copy.height - overlap
        return text

    def _note_an_edit(self, copy: Copy) -> None:
        line, replay = self._unreported.get(copy), self._replay
        if line and line.text != copy.text:
            if not self._was_only_a_form_of(line.text, copy.text):
                self._report(line)
            self._unreported[copy] = line._replace(
                seq=replay.drawn_seq, micros=replay.drawn_micros, text=copy.text
            )

    def _note_a_reflow(self, reflow: Reflow) -> None:
        """Rows have new numbers, or belong to the other buffer."""
        self._report_all()
        self._note_the_screen()

    def _note_the_screen(self) -> None:
        replay, ledger = self._replay, self._ledger
        buffer = "alternate" if replay.terminal.alternate else "normal"
        self._painted_at, self._piece_begins_at = ledger.screen_top, ledger.screen_top - _OVERLAP
        for y in range(replay.terminal.rows):
            if (copy := ledger.copy_at(ledger.screen_top + y)) and copy not in self._unreported:
                self._unreported[copy] = RenderedLine(
                    replay.drawn_seq, replay.drawn_micros, buffer, self._line_of(copy)
                )

    def _was_only_a_form_of(self, text: str, successor: str) -> bool:
        if successor.startswith(text):
            return True
        draft, longer = (without_layout(each).rstrip(_CURSORS) for each in (text, successor))
        if draft and longer.startswith(draft) and longer != draft:
            return True  # it grew inside a box
        if words_of(text) and words_of(text) == words_of(successor):
            self._allowance -= len(text)
            return self._allowance < 0
        return False

    def _report_all(self) -> None:
        for line in self._unreported.values():
            self._report(line)
        self._unreported.clear()

    def _report(self, line: RenderedLine) -> None:
        if len(self._reported) > 20_000:
            self._reported.clear()
        for start in range(0, max(len(line.text) - _OVERLAP, 1), _PIECE - _OVERLAP):
            piece = line._replace(text=line.text[start : start + _PIECE])
            if (piece.buffer, piece.text) not in self._reported:
                self._reported.add((piece.buffer, piece.text))
                self._found(piece)
