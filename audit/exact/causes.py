"""Names the byte behind a mismatch, from the ledger's paints."""

from bisect import bisect_left, bisect_right
from functools import lru_cache
from typing import NamedTuple

from ...projection.ledger.ledger import Ledger
from ...projection.ledger.records import Copy, Paint, Reflow, ending_of
from ...projection.replay import Cause
from ...projection.sequences import spell
from ...projection.terminal import Change
from ...store.events import Event, Resize
from ..models.faults import DUPLICATED, LEFT_BEHIND, LOST, WIPED
from .mismatch import Mismatch

_CORNERS = "╭┌╔┏"


@lru_cache(maxsize=1 << 14)
def letters_of(text: str) -> str:
    """What stays the same while a line counts, spins or is wrapped. A box counts by its first corner."""
    return "".join("╭" if c in _CORNERS else c for c in text if c.isalpha() or c in _CORNERS)


class Removal(NamedTuple):
    copy: Copy
    change: Change | None
    cause: Cause
    wiped: bool  # its paint erased history


class Blame(NamedTuple):
    cause: Cause
    how: str  # a sentence
    resize: Event | None  # that provoked it


class Causes:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._paints: list[Paint] = []  # that changed something
        self._removals: list[Removal] = []
        self._resizes: list[Event] = []
        self.has_seen_a_repaint = False
        ledger.on_paint.append(self._note_a_paint)
        ledger.on_reflow.append(self._note_a_reflow)

    def last_removal(self, letters: str) -> Removal | None:
        """Of the line with these letters, or of its first row if the program had wrapped it."""

        def is_of_it(copy: Copy) -> bool:
            own = letters_of(copy.text)
            return letters in own or (2 * len(own) > len(letters) and letters.startswith(own))

        return next((each for each in reversed(self._removals) if is_of_it(each.copy)), None)

    def has_left(self, letters: str, due: int) -> bool:
        """Whether the program has gone on, and left a copy beyond those that are due.

        Text that is due may repeat by design, as a table's header does. So that takes a repaint.
        """
        copies = self._standing(letters)
        later = self._paints_after(copies[0]) if copies else []
        if not due:
            return bool(later)
        return len({copy.paint for copy in copies}) > 1 and any(map(_is_a_repaint, later))

    def blame(self, mismatch: Mismatch, since_seq: int) -> Blame | None:
        """`since_seq`: up to there the screen is known to have been right."""
        for needle in mismatch.needles:
            if mismatch.rule in (DUPLICATED, LEFT_BEHIND):
                found = self._blame_a_stale_copy(needle)
            elif mismatch.rule in (LOST, WIPED):
                found = self._blame_a_loss(needle)
            else:
                found = self._blame_the_printing(self._standing(needle)[-1:], needle, since_seq)
            if found:
                return found
        on_its_rows = (self._ledger.copy_at(self._ledger.screen_top + y) for y in mismatch.rows)
        found = self._blame_the_printing([copy for copy in on_its_rows if copy], "", since_seq)
        if not (found or self._paints):
            return None
        found = found or self._blame_a_paint(self._paints[-1], "left it so", since_seq)
        if mismatch.rule in (LOST, WIPED):
            return found._replace(how="No repaint took that away: it never showed.", resize=None)
        return found

    def _blame_a_stale_copy(self, letters: str) -> Blame | None:
        copies = self._standing(letters)
        later = self._paints_after(copies[0]) if copies else []
        again = [p for p in later if any(letters in letters_of(c.text) for c in p.printed)]
        paint = next(iter([*again, *filter(_is_a_repaint, later), *later]), None)
        if paint is None:
            return self._blame_the_printing(copies[-1:], letters, 0)
        did = "printed that again, and left the old copy" if again else "left that standing"
        return self._blame_a_paint(paint, did, self._seq_of(copies[0]))

    def _blame_a_loss(self, letters: str) -> Blame | None:
        removal = self.last_removal(letters)
        if removal is None:
            return None
        cause = removal.cause
        resize = self._last_resize(self._seq_of(removal.copy), cause.seq)
        if not cause.piece:
            return Blame(cause, "A resize cut that off, and it was not printed again.", resize)
        how = f"That was {ending_of(removal.change)} by {spell(cause.piece)}{_after(resize)}."
        return Blame(cause, how, resize)

    def _blame_the_printing(self, copies: list[Copy], text: str, since_seq: int) -> Blame | None:
        numbers = [paint.number for paint in self._paints]
        index = bisect_right(numbers, max((copy.paint for copy in copies), default=-1)) - 1
        if index < 0 or self._paints[index].last_seq < since_seq:
            return None
        paint = self._paints[index]
        if text and (cause := paint.find(text)).piece:
            return Blame(cause, "It was printed so.", None)
        return self._blame_a_paint(paint, "left it so", since_seq)

    def _blame_a_paint(self, paint: Paint, did: str, since_seq: int) -> Blame:
        cause = paint.cause or paint.find(
            paint.printed[0].text.strip()[:8] if paint.printed else ""
        )
        resize = self._last_resize(since_seq, cause.seq)
        starts = f"that starts with {spell(cause.piece)}" if cause.piece else f"at seq {cause.seq}"
        return Blame(cause, f"The paint {starts}{_after(resize)} {did}.", resize)

    def _standing(self, letters: str) -> list[Copy]:
        """The oldest first."""
        copies = (copy for copy in self._ledger.upwards() if letters in letters_of(copy.text))
        return sorted(copies, key=lambda copy: (copy.paint, copy.row))

    def _paints_after(self, copy: Copy) -> list[Paint]:
        return self._paints[bisect_right(self._paints, copy.paint, key=_number) :]

    def _seq_of(self, copy: Copy) -> int:
        index = bisect_left(self._paints, copy.paint + 1, key=_number) - 1
        return self._paints[index].last_seq if index >= 0 else 0

    def _last_resize(self, after: int, up_to: int) -> Event | None:
        return next((each for each in reversed(self._resizes) if after < each.seq <= up_to), None)

    def _note_a_paint(self, paint: Paint) -> None:
        if paint.printed or paint.removed:
            self._paints.append(paint)
        self.has_seen_a_repaint |= _is_a_repaint(paint)
        self._removals += (
            Removal(copy, copy.ended_by, copy.cause, bool(paint.wiped))
            for copy in paint.removed
            if copy.cause
        )

    def _note_a_reflow(self, reflow: Reflow) -> None:
        event = reflow.event
        if isinstance(event.payload, Resize):
            self._resizes.append(event)
            cause = Cause(event.seq, 0, "", event.micros)
            self._removals += (Removal(copy, None, cause, False) for copy in reflow.cut_off)


def _is_a_repaint(paint: Paint) -> bool:
    return bool(paint.climbs or paint.cleared or any(copy.ended_by for copy in paint.removed))


def _number(paint: Paint) -> int:
    return paint.number


def _after(resize: Event | None) -> str:
    size = resize.payload if resize else None
    return f" after the resize to {size.columns}x{size.rows}" if isinstance(size, Resize) else ""
