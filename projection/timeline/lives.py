"""The life of each line that was printed, from the ledger's paints.

A live region is printed again on every frame. From the third time on that is counted, not listed.
"""

from dataclasses import dataclass

from ...store.events import Event, Output, Reset, Resize
from ..identity import words_of
from ..ledger.ledger import Ledger
from ..ledger.records import Copy, Paint, Reflow, ending_of
from ..replay import Replay
from ..sequences import spell
from .encoding import encode_text
from .tables import NO_LIFE, Tables

_REPAINTS_LISTED = 2
_BYTES_OF_A_LIFE = 45  # with its end, and the times of both


@dataclass(slots=True)
class _Life:
    text: str
    printed: tuple[int, int]  # the seq and the byte
    generation: int  # how many lives of this line came directly before
    redrawn: int  # of its copy, when the repeats were last counted
    repeats: int = 0
    in_history: int = 0  # the seq of the first frame that has it there
    end: tuple[str, int, int, str] | None = None  # how, the seq, the byte and the sequence


class Lives:
    def __init__(self, replay: Replay, ledger: Ledger, tables: Tables) -> None:
        self._terminal, self._tables = replay.terminal, tables
        self._all: list[_Life] = []
        self._standing: dict[Copy, int] = {}
        self._times: dict[int, int] = {}  # in milliseconds, by seq
        self.has_room = True
        self.left_out = 0
        self.changes = 0  # how many lives have begun or ended
        self.size = 0  # in bytes, of what is not in the tables yet
        ledger.on_paint.append(self._note_paint)
        ledger.on_reflow.append(self._note_reflow)

    def number_of(self, copy: Copy | None) -> int:
        return self._standing.get(copy, NO_LIFE) if copy else NO_LIFE

    def note_in_history(self, number: int, seq: int) -> None:
        if number != NO_LIFE and not self._all[number].in_history:
            self._all[number].in_history = seq

    def data(self) -> dict[str, object]:
        for copy, number in self._standing.items():
            self._count_repeats(self._all[number], copy)
        return {
            "lives": [self._listed(life) for life in self._all],
            "times": [number for pair in self._times.items() for number in pair],
        }

    def _listed(self, life: _Life) -> list[int]:
        text = self._tables.text
        listed = [text(encode_text(self._terminal, life.text)), *life.printed]
        listed += life.in_history, life.repeats
        if life.end:
            how, seq, offset, sequence = life.end
            listed += text(how), seq, offset, text(sequence)
        return listed

    def _note_paint(self, paint: Paint) -> None:
        generations: dict[Copy, int] = {}
        grown: set[Copy] = set()
        for old in paint.removed:
            number = self._standing.pop(old, None)
            if number is None:
                continue
            life, new = self._all[number], paint.successors.get(old)
            self._count_repeats(life, old)
            if new and new not in self._standing and new not in generations:
                if new.row == old.row and new.text != old.text and new.text.startswith(old.text):
                    grown.add(new)
                    self._hand_on(number, new)
                    continue
                if _is_repainted(old, new) and life.generation >= _REPAINTS_LISTED:
                    life.repeats += 1
                    self._hand_on(number, new)
                    continue
                generations[new] = life.generation + 1 if _is_repainted(old, new) else 0
            self._end(life, old, paint)
        finder = _Finder(paint)
        for new in paint.printed:
            if new in grown:
                self._all[self._standing[new]].printed = self._timed(*finder.find(new.text))
            elif new not in self._standing:
                self._begin(new, generations.get(new, 0), finder)

    def _begin(self, copy: Copy, generation: int, finder: "_Finder") -> None:
        if not self.has_room:
            self.left_out += 1
            return
        self.changes += 1
        self.size += _BYTES_OF_A_LIFE
        self._tables.text(encode_text(self._terminal, copy.text))
        self._standing[copy] = len(self._all)
        printed = self._timed(*finder.find(copy.text))
        self._all.append(_Life(copy.text, printed, generation, copy.redrawn))

    def _hand_on(self, number: int, new: Copy) -> None:
        life = self._all[number]
        self.size += len(new.text) - len(life.text)
        self._standing[new], life.text, life.redrawn = number, new.text, new.redrawn

    def _count_repeats(self, life: _Life, copy: Copy) -> None:
        """The ledger does not tell of a spinner's frames, but it counts them."""
        life.repeats += copy.redrawn - life.redrawn
        life.redrawn = copy.redrawn

    def _end(self, life: _Life, copy: Copy, paint: Paint) -> None:
        self.changes += 1
        cause = copy.cause or paint.find("")
        self._times[cause.seq] = cause.micros // 1000
        sequence = spell(cause.piece) if cause.piece else ""
        shown = "text" if sequence.startswith("text") else sequence
        life.end = ending_of(copy.ended_by or "overwrite"), cause.seq, cause.offset, shown

    def _note_reflow(self, reflow: Reflow) -> None:
        event, payload = reflow.event, reflow.event.payload
        how = "left with the alternate screen" if isinstance(payload, Output) else "destroyed"
        how = "cleared by the host" if isinstance(payload, Reset) else how
        sequence = (
            f"resize to {payload.columns}x{payload.rows}" if isinstance(payload, Resize) else ""
        )
        for copy in reflow.destroyed:
            if (number := self._standing.pop(copy, None)) is not None:
                self._count_repeats(self._all[number], copy)
                self._all[number].end = how, *self._timed(event, 0), sequence

    def _timed(self, event: Event, offset: int) -> tuple[int, int]:
        self._times[event.seq] = event.micros // 1000
        return event.seq, offset


def _is_repainted(old: Copy, new: Copy) -> bool:
    """It is the same line, or in the same place with other numbers."""
    in_place = old.row == new.row or old.redrawn > 0
    return old.identity == new.identity or (in_place and words_of(old.text) == words_of(new.text))


class _Finder:
    """Where a paint wrote each of its lines. They are asked for from the top down."""

    def __init__(self, paint: Paint) -> None:
        self._outputs = [(e, e.payload.data) for e in paint.events if isinstance(e.payload, Output)]
        self._index = self._offset = 0

    def find(self, text: str) -> tuple[Event, int]:
        """The line's first word. If that came in pieces, this is where the line before ended."""
        first, last = text.split(maxsplit=1) or [""], text.rsplit(maxsplit=1) or [""]
        self._move_to(first[0].encode(errors="replace"))
        found = self._outputs[self._index][0], self._offset
        if self._move_to(word := last[-1].encode(errors="replace")):
            self._offset += len(word)
        return found

    def _move_to(self, word: bytes) -> bool:
        start = self._offset
        for index in range(self._index, len(self._outputs)):
            if (offset := self._outputs[index][1].find(word, start)) >= 0:
                self._index, self._offset = index, offset
                return True
            start = 0
        return False
