"""Tells a line's life from a stored run, replaying only the stretches that matter.

A stretch lies between two checkpoints. It matters if the text was on screen in it, if its bytes
hold the text, or if a resize in it can rewrap a copy. All else is jumped over. After each jump the
copies are counted again, so one that went unseen, as by a wipe, is still noticed.
"""

import re
from bisect import bisect_left
from contextlib import suppress

from ..audit.explain.blame import Happening, Life, blame_by_replaying, tell
from ..audit.run import Run
from ..base.control_sequences import SEQUENCE
from ..base.errors import StoreError
from ..base.progress import Progress
from ..projection.identity import BORDERS, without_layout
from ..projection.replay import Replay
from ..store.derived.cache import Cache
from ..store.events import OptionsChanged, Resize
from ..store.sqlite.stored_recording import StoredRecording
from . import indexer
from .checkpoints import expected_in, resume
from .indexed_run import IndexedRun

_CONTROLS_AND_SPACE = bytes(range(33))
_FAILED_JUMPS_ALLOWED = 4
_OF_COMMON_SEQUENCES = (
    _CONTROLS_AND_SPACE + b"[?;:0123456789ABCDEFGHJKXfhlm" + bytes(range(128, 256))
)
_starts_a_rare_sequence = re.compile(rb"\x1b(?!\[[?\d;:]*+[A-HJKXfhlm])").search
_END = 1 << 13  # bytes


def blame(run: Run, text: str) -> list[Happening]:
    if isinstance(run, IndexedRun) and without_layout(text) and _is_worth_indexing(run.stored):
        with suppress(StoreError):  # it is read-only, busy or full
            indexer.index(run.stored, ["projection"], run.progress)
            stretches = _Stretches(run.stored, without_layout(text), run.progress)
            return tell(text, lambda: Replay.of(run.stored), stretches.follow)
    return blame_by_replaying(run, text)


def _is_worth_indexing(run: StoredRecording) -> bool:
    return not any(run.of_kind(OptionsChanged.kind)) and expected_in(run) >= 2


class _Stretches:
    def __init__(self, run: StoredRecording, wanted: str, progress: Progress) -> None:
        self._run, self._progress, self._derived = run, progress, Cache(run)
        parts = _Parts(self._derived, wanted)
        stretches = [
            (seq, parts.may_show_it(digests)) for seq, digests in self._derived.line_digests()
        ]
        self._firsts = [seq for seq, _ in stretches] or [1]
        self._lasts = [seq - 1 for seq in self._firsts[1:]] + [run.last_seq]
        self._with_the_text = {index for index, (_, is_seen) in enumerate(stretches) if is_seen}
        self._with_the_text.update(self._written_in(wanted))
        self._narrowest: dict[int, int] = {}
        for seq, _, resize in run.of_kind(Resize.kind):
            if isinstance(resize, Resize):
                index = bisect_left(self._lasts, seq)
                self._narrowest[index] = min(
                    resize.columns, self._narrowest.get(index, resize.columns)
                )

    def follow(self, life: Life) -> None:
        count, index, failures = len(self._firsts), 0, 0
        for step in self._progress(range(count), count, f"following the line in {self._run.label}"):
            if step < index:
                continue
            target = next((n for n in range(index, count - 1) if self._matters(n, life)), count - 1)
            if target == count - 1 and life.widest == 0 and target not in self._with_the_text:
                return  # no copy stands, and none is to come
            if target > index and failures < _FAILED_JUMPS_ALLOWED:
                index = self._jump(life, index, target)
                failures += index < target
            life.follow(self._run.events(self._firsts[index], self._lasts[index]))
            index += 1

    def _matters(self, index: int, life: Life) -> bool:
        if index in self._with_the_text:
            return True
        return index in self._narrowest and (
            life.widest is None or life.widest > self._narrowest[index]
        )

    def _jump(self, life: Life, index: int, target: int) -> int:
        """As near to the target as the copies stay the same. Returns where that is."""
        trying, too_far = target, target + 1
        while trying > index:
            seq = self._firsts[trying] - 1
            resumed = resume(self._run, seq)
            if resumed.seq == seq and life.jump_to(resumed):
                index = trying
            else:
                too_far = trying
            trying = (index + too_far) // 2
        return index

    def _written_in(self, wanted: str) -> set[int]:
        """A line may have come and gone within one frame, or have been a status line's passing form."""
        found: set[int] = set()
        pattern, reach = (
            re.compile(rf"[\s{BORDERS}]*+".join(map(re.escape, wanted))),
            4 * len(wanted),
        )
        before, count = "", len(self._firsts)
        for index in self._progress(range(count), count, f"looking through {self._run.label}"):
            output = self._run.output(self._firsts[index], self._lasts[index])
            if _cannot_hold(output, wanted):  # then only its ends matter
                output = _ends_of(output)
            text = (
                SEQUENCE.sub(b"", output)
                .translate(None, _CONTROLS_AND_SPACE)
                .decode(errors="ignore")
            )
            if pattern.search(text):
                found.add(index)
            elif pattern.search(before + text[:reach]) and not pattern.search(before):
                found.update((index - 1, index))
            before = text[-reach:]
        return found


def _cannot_hold(output: bytes, wanted: str) -> bool:
    """Deleting all bytes that a common sequence may have is much faster than deleting the sequences."""
    if _starts_a_rare_sequence(output):
        return False
    rest = wanted.encode(errors="replace").translate(None, _OF_COMMON_SEQUENCES)
    return rest not in output.translate(None, _OF_COMMON_SEQUENCES)


def _ends_of(output: bytes) -> bytes:
    return output if len(output) < 2 * _END else output[:_END] + output[-_END:]


class _Parts:
    """The lines that hold a text, or a part of it that a program may have wrapped."""

    def __init__(self, derived: Cache, wanted: str) -> None:
        self._length = len(wanted)
        self._whole: set[int] = set()
        self._middles: set[int] = set()
        self._heads: dict[int, set[int]] = {}  # how much of it a line ends with
        self._tails: dict[int, set[int]] = {}  # and begins with
        cuts = range(1, len(wanted))
        heads, tails = tuple(wanted[:n] for n in cuts), tuple(wanted[-n:] for n in cuts)
        for digest, shown in derived.lines():
            line = without_layout(shown)
            if wanted in line:
                self._whole.add(digest)
            if line and line in wanted:
                self._middles.add(digest)
            if line.endswith(heads):
                self._heads[digest] = {len(head) for head in heads if line.endswith(head)}
            if line.startswith(tails):
                self._tails[digest] = {len(tail) for tail in tails if line.startswith(tail)}

    def may_show_it(self, digests: tuple[int, ...]) -> bool:
        if not self._whole.isdisjoint(digests):
            return True
        heads = {n for digest in digests for n in self._heads.get(digest, ())}
        tails = {n for digest in digests for n in self._tails.get(digest, ())}
        has_a_middle = not self._middles.isdisjoint(digests)
        return any(self._length - n in tails for n in heads) or bool(
            heads and tails and has_a_middle
        )
