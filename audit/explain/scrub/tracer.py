"""Follows an audit, and notes which characters are copies of which."""

from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from ....projection.ledger.alignment import Alignment, align
from ....projection.ledger.records import Copy, Paint
from ....projection.playback import Track
from ....projection.sequences import Piece
from ....store.events import TerminalOptions
from ....store.recording import Recording
from ...auditor import audit
from ...models.commands import Commands
from ...models.excuses import Excuses
from ...models.faults import Fault, Faults
from ...options import AuditOptions
from ...rule import Context
from ...tolerances import TOLERANCES
from ...verdict import Audit
from .characters import Classes
from .clues import Clues
from .passages import Line, Passage, same_places
from .pictures import Edit, PictureFinder, Place
from .shadow import Shadow

_MOST_ERASED = 2000  # lines that may yet come back


@dataclass(slots=True)
class Trace:
    classes: Classes = field(default_factory=Classes)
    clues: Clues = field(default_factory=Clues)
    pictures: dict[Place, list[Edit]] = field(default_factory=dict[Place, list[Edit]])
    requests: list[int] = field(default_factory=list[int])  # the seqs that asked for a clear
    applied: set[int] = field(default_factory=set[int])  # the output that was not skimmed over
    printed: list[Passage] = field(default_factory=list[Passage])  # if they were asked for


def trace(
    recording: Recording,
    options: TerminalOptions,
    chosen: AuditOptions,
    original: Audit,
    track: Track = iter,
    keep_lines: bool = False,
) -> Trace:
    finder = PictureFinder(options.unicode)
    traced = Trace(pictures=finder.edits)
    traced.clues.look_for_those_of(original)
    audit(
        recording,
        options,
        chosen,
        track,
        lambda context: _Tracer(context, options, traced, finder, keep_lines),
    )
    finder.end_the_strip()
    return traced


class _Tracer:
    def __init__(
        self,
        context: Context,
        options: TerminalOptions,
        traced: Trace,
        finder: PictureFinder,
        keeps_lines: bool,
    ) -> None:
        self._keeps_lines = keeps_lines
        self._traced, self._classes = traced, traced.classes
        self._passages: dict[Copy, Passage] = {}
        self._erased: deque[tuple[int, Copy]] = deque()  # lately, with no successor
        self._printed: dict[Copy, Line] = {}  # by the last paint
        self._newest = 0  # the number of the first character that the next paint prints

        def note_pieces(seq: int, pieces: list[Piece]) -> None:
            traced.applied.add(seq)
            finder.take(seq, pieces)

        self._shadow = Shadow(context.replay, context.ledger, options, self._classes, note_pieces)
        context.replay.follow(self._shadow)
        context.ledger.thorough = True
        context.ledger.on_paint.append(self._note_paint)
        traced.requests = context.shared(Excuses).requests.seqs
        context.shared(Faults).on_fault.append(self._note_fault)
        context.shared(Commands).on_prompt.append(self._note_prompt)

    def _note_paint(self, paint: Paint) -> None:
        self._shadow.catch_up()
        self._printed = {copy: self._shadow.line_of(copy) for copy in paint.printed}
        for copy, line in self._printed.items():
            self._passages[copy] = line.passage()
            self._traced.clues.note_line(line)
            if self._keeps_lines:
                self._traced.printed.append(self._passages[copy])
        self._split_the_cut(paint)
        self._join(Alignment(paint.successors, paint.reprinted), only_new=paint.alternate)
        if not paint.alternate:
            self._follow_what_comes_back(paint)
        for copy in paint.removed:
            if paint.alternate or copy in paint.successors:
                self._passages.pop(copy, None)
        self._newest = self._shadow.first_unprinted

    def _split_the_cut(self, paint: Paint) -> None:
        """The ledger makes a copy of its own of the rows that a paint took from a longer line."""
        rests = (copy for copy in paint.removed if copy not in self._passages)
        for head, rest in zip(paint.remnants, rests, strict=False):
            if whole := self._passages.get(head):
                at = len(head.key)
                self._passages[head] = Passage(whole.text[:at], whole.numbers[:at])
                self._passages[rest] = Passage(whole.text[at:], whole.numbers[at:])

    def _follow_what_comes_back(self, paint: Paint) -> None:
        """An erase and the printing that makes it good may be two paints."""
        erased = self._erased
        while erased and (
            paint.began - erased[0][0] > TOLERANCES.grace or len(erased) > _MOST_ERASED
        ):
            self._passages.pop(erased.popleft()[1], None)
        added = [copy for copy in paint.printed if copy not in paint.reprinted]
        if erased and added:
            self._join(align([copy for _, copy in erased], added, edits=False))
        erased += ((paint.began, copy) for copy in paint.removed if copy not in paint.successors)

    def _note_fault(self, fault: Fault) -> None:
        if fault.again:
            self._join(align(fault.stale or fault.copies, fault.again))

    def _note_prompt(self, copy: Copy) -> None:
        if line := self._printed.get(copy):
            self._traced.clues.note_prompt(line)

    def _join(self, found: Alignment, only_new: bool = False) -> None:
        """A program that writes only changed cells makes one cell a part of many lines. Joining those
        keeps copies equal, but ties unrelated lines together. So it is done only where rows are judged.
        """
        known = self._passages
        olds = sorted((old for old in found.successors if old in known), key=lambda old: old.row)
        pairs = [
            (known[old], known[new]) for old in olds if (new := found.successors[old]) in known
        ]
        others = found.reprinted.difference(found.successors.values())
        places = same_places(pairs, [known[new] for new in others if new in known])
        if only_new:
            places = _each_new_one_once(places, self._newest)
        self._classes.join(places)


def _each_new_one_once(places: Iterable[tuple[int, int]], newest: int) -> Sequence[tuple[int, int]]:
    return list({max(pair): min(pair) for pair in places if max(pair) >= newest}.items())
