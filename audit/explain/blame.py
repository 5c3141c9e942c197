"""Tells the life of a line: each copy's printing, scrolling, rewrapping and end.

It asks the ledger. While the text is in play, output is applied one sequence at a time, and each is
a paint of its own. So each change has its byte.
"""

import re
from bisect import bisect_left, bisect_right
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import accumulate

from ...base.errors import PtyscopeError
from ...projection.identity import without_layout, words_of
from ...projection.ledger.ledger import Ledger
from ...projection.ledger.records import Copy, Paint, Reflow, ending_of
from ...projection.playback import Playback
from ...projection.replay import Replay
from ...projection.sequences import Piece, SequenceReader, meaning, spell
from ...projection.skimming import skim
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


@dataclass(slots=True, eq=False)
class _Occurrence:
    """The text, in the one or more lines that it was wrapped into."""

    number: int
    lines: list[Copy]
    rows: list[str]
    alternate: bool
    in_history: bool = False


def blame_by_replaying(run: Playback, text: str) -> list[Happening]:
    def follow(life: Life) -> None:
        life.follow(run.tracked(run.events(), "following the line in"))

    return tell(text, lambda: Replay.of(run.recording, run.options), follow)


def tell(
    text: str, begin: Callable[[], Replay], follow: Callable[["Life"], None]
) -> list[Happening]:
    """`follow` takes a life through the run. It is called twice if the text came or went unforeseen."""
    wanted = without_layout(text)
    if not wanted:
        raise PtyscopeError("the text to follow has nothing but spaces and borders")
    life = Life(begin(), wanted, set())
    follow(life)
    if life.unforeseen:  # such as a wipe, or text that was written cell by cell
        life = Life(begin(), wanted, life.unforeseen)
        follow(life)
    return _fold(life.happenings)


class Life:
    def __init__(self, replay: Replay, wanted: str, foreseen: set[int]) -> None:
        self._wanted, self._foreseen = wanted, foreseen
        self._listen_to(replay, Ledger(replay, thorough=True))
        self._reader = SequenceReader()
        self.happenings: list[Happening] = []
        self.unforeseen: set[int] = set()  # the events that were applied whole, and yet mattered
        self._standing: list[_Occurrence] = []
        self._printed = 0
        self._has_rough_rows = False  # a resize leaves a copy far up in history no true number
        self._text_before = ""
        self._drew_its_words = False  # with the last event, so that a series may show the text
        self._where: tuple[Event, int, str] | None = None

    @property
    def widest(self) -> int | None:
        """The fewest columns at which no standing copy wraps. None if one is wrapped already."""
        lines = [line for each in self._standing for line in each.lines]
        if any(line.height > 1 for line in lines):
            return None
        return max((len(line.rows[0].cells) for line in lines), default=0)

    def jump_to(self, replay: Replay) -> bool:
        """Go on from a later point of the run, if each copy is still in history there as it was."""
        if replay.terminal.is_mid_sequence or (self._standing and replay.terminal.alternate):
            return False
        ledger = Ledger(replay, thorough=True)
        ledger.adopt()
        found = self._matches(list(ledger.upwards())[::-1])
        standing = sorted(self._standing, key=lambda each: each.lines[0].row)
        rows = [[row for line in lines for row in ledger.row_texts(line)] for lines in found]
        if rows != [each.rows for each in standing] or not all(
            each.in_history and lines[-1].row < ledger.screen_top
            for each, lines in zip(standing, found, strict=True)
        ):
            return False
        for each, lines in zip(standing, found, strict=True):
            each.lines = lines
        self._listen_to(replay, ledger)
        self._reader, self._text_before = SequenceReader(), ""
        return True

    def _listen_to(self, replay: Replay, ledger: Ledger) -> None:
        self._replay, self._ledger = replay, ledger
        replay.follow(ledger)
        ledger.on_paint.append(self._note_paint)
        ledger.on_reflow.append(self._note_reflow)

    def follow(self, events: Iterable[Event]) -> None:
        reader = self._reader
        for event in skim(self._replay, events, lambda _: self._drew_its_words):
            if isinstance(event.payload, Output):
                self._follow_output(event, list(reader.read(event.payload.data)))
            elif isinstance(event.payload, Resize | Reset):
                self._apply(event, 0, "")

    def _follow_output(self, event: Event, pieces: list[Piece]) -> None:
        text = self._text_before + without_layout("".join(p.text for p in pieces if not p.is_token))
        self._text_before, self._drew_its_words = text[-len(self._wanted) :], False
        on_screen = any(not each.in_history for each in self._standing)
        if on_screen or self._wanted in text or event.seq in self._foreseen:
            for offset, piece, is_token in pieces:
                part = event._replace(payload=Output(piece.encode()))
                if is_token and piece.endswith("m"):  # a style changes no row
                    self._replay.apply(part)
                else:
                    self._apply(part, max(offset, 0), piece)
        else:
            known = len(self.happenings)
            whole = "".join(piece.text for piece in pieces)
            self._apply(event._replace(payload=Output(whole.encode())), 0, "")
            if len(self.happenings) > known:
                self.unforeseen.add(event.seq)

    def _apply(self, event: Event, offset: int, piece: str) -> None:
        self._where = event, offset, piece
        self._replay.apply(event)
        self._ledger.close()
        self._follow_into_history()

    def _note_paint(self, paint: Paint) -> None:
        around = self._around(paint.printed) if paint.printed else []
        matches = self._matches(around)
        self._drew_its_words |= words_of(self._wanted) in "".join(words_of(c.text) for c in around)
        removed = {*paint.removed, *paint.remnants}
        for each in [each for each in self._standing if removed.intersection(each.lines)]:
            still = next((lines for lines in matches if lines[0].row == each.lines[0].row), None)
            if still:
                self._update(each, still)
            elif not self._still_stands(each):
                ended = next((line for line in each.lines if line.ended_by), None)
                self._end(each, ending_of(ended and ended.ended_by))
        taken = (
            {line for each in self._standing for line in each.lines[:1]} if matches else set[Copy]()
        )
        for lines in matches:
            if lines[0] not in taken and any(line.paint == paint.number for line in lines):
                self._printed += 1
                new = _Occurrence(self._printed, lines, self._rows_of(lines), paint.alternate)
                self._standing.append(new)
                self._note(new, "printed again" if self._printed > 1 else "printed")

    def _note_reflow(self, reflow: Reflow) -> None:
        payload = reflow.event.payload
        for line in (line for each in self._standing for line in each.lines):
            self._ledger.catch_up(line)
        self._has_rough_rows = True
        for each in self._standing[:]:
            if isinstance(payload, Reset):
                self._end(each, "cleared by the host")
            elif not self._still_stands(each):
                resized = isinstance(payload, Resize)
                self._end(each, "destroyed" if resized else "left with the alternate screen")
            elif not each.alternate and (rows := self._rows_of(each.lines)) != each.rows:
                each.rows = rows
                self._note(each, "rewrapped")

    def _follow_into_history(self) -> None:
        top, alternate = self._ledger.screen_top, self._replay.terminal.alternate
        if self._has_rough_rows and self._replay.terminal.history_is_full and not alternate:
            deque(self._ledger.upwards(), maxlen=0)  # which numbers them
            self._has_rough_rows = False
        for each in [each for each in self._standing if each.alternate == alternate]:
            row = each.lines[0].row
            if alternate:
                if row < top:
                    self._end(each, "dropped without being saved")
                continue
            if (row < top) != each.in_history:
                each.in_history = row < top
                self._note(each, "scrolled into history" if row < top else "pulled back on screen")
            if row < self._ledger.oldest_row:
                self._end(each, "passed the history limit")

    def _still_stands(self, each: _Occurrence) -> bool:
        return bool(self._matches([line for line in each.lines if line.stands]))

    def _around(self, printed: list[Copy]) -> list[Copy]:
        """The printed lines, with all between them and enough on each side to hold the text."""
        last = printed[-1]
        reach = last.row + last.height + len(self._wanted) // self._replay.terminal.columns + 2
        lines: list[Copy] = []
        letters_above = 0
        for line in self._ledger.upwards(reach):
            if letters_above >= len(self._wanted):
                break
            lines.append(line)
            if line.row < printed[0].row:
                letters_above += len(without_layout(line.text)) or 1
        return lines[::-1]

    def _matches(self, lines: list[Copy]) -> list[list[Copy]]:
        """The lines of each occurrence, however it is wrapped."""
        texts = [without_layout(line.text) for line in lines]
        joined = "".join(texts)
        if self._wanted not in joined:
            return []
        ends = list(accumulate(map(len, texts)))
        spans = (match.span() for match in re.finditer(re.escape(self._wanted), joined))
        places = dict.fromkeys((bisect_right(ends, a), bisect_left(ends, b) + 1) for a, b in spans)
        return [lines[first:end] for first, end in places]

    def _rows_of(self, lines: list[Copy]) -> list[str]:
        return [row for line in lines for row in self._ledger.row_texts(line)]

    def _update(self, each: _Occurrence, lines: list[Copy]) -> None:
        """The rest of a line may come in later pieces."""
        each.lines, each.rows = lines, self._rows_of(lines)
        for happening in self.happenings[-3:]:
            if happening.copy == each.number:
                happening.line = _text_of(each)

    def _end(self, each: _Occurrence, what: str) -> None:
        self._standing.remove(each)
        self._note(each, what)

    def _note(self, each: _Occurrence, what: str) -> None:
        assert self._where
        event, offset, piece = self._where
        payload = event.payload
        if isinstance(payload, Resize):
            sequence = f"resize to {payload.columns}x{payload.rows}"
        else:
            sequence = spell(piece) if piece else payload.kind
        self.happenings.append(
            Happening(
                what=what,
                copy=each.number,
                seq=event.seq,
                offset=offset,
                seconds=event.seconds,
                sequence=sequence,
                meaning=meaning(piece) if piece else "",
                line=_text_of(each),
                copies=len(self._standing),
            )
        )


def _text_of(each: _Occurrence) -> str:
    return " ".join(line.text.strip() for line in each.lines)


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
