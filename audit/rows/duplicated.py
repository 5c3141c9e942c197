"""rows-duplicated: a repaint left an old copy of lines behind.

Output that really repeats looks the same in the end, so a copy counts only if the repaint began by
printing again what stands just above it, and something explains why its erase fell short.
"""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from ...projection.identity import key_of
from ...projection.replay import Cause, Follower, Replay
from ...projection.sequences import spell
from ...store.base.wording import counted
from ...store.events import Event, Mark, Reset, Resize
from ..verdict import Finding, finding
from .lines import Line, Passage, to_lines
from .markers import Markers
from .repaints import Repaint, Tracer

RULE = "rows-duplicated"
_GRACE = 1_000_000  # a copy that is gone again this soon was part of the repaint
_GIVE_UP_AFTER = 600  # letters above the repaint that it did not print again
_FEWEST_LETTERS = 4

_WHY = {
    "out-of-reach": "it cannot erase the copy that has scrolled into history",
    "short-erase": "its erase stopped short of the old copy",
    "no-erase": "it erased nothing first",
    "unexplained": "the old copy is still there",
}


@dataclass(slots=True)
class _Suspect:
    lines: list[Line]
    kind: str
    cause: Cause
    resize: Event | None
    last_seq: int
    reach: int


class Duplicates(Follower):
    def __init__(self, replay: Replay, tracer: Tracer, markers: Markers) -> None:
        self._replay, self._tracer, self._markers = replay, tracer, markers
        self.findings: list[Finding] = []
        self._suspects: list[_Suspect] = []
        tracer.on_repaint.append(self._judge)

    def before(self, event: Event) -> None:
        if isinstance(event.payload, Mark | Reset):
            self.finish()

    def frame(self) -> None:
        if self._suspects and self._replay.micros - self._suspects[0].cause.micros > _GRACE:
            self._confirm(self._replay.micros - _GRACE)

    def finish(self) -> None:
        self._confirm(self._replay.micros)

    def account_for(self, texts: list[str], cause_of: Callable[[str], Cause]) -> None:
        """A given marker is printed once, so any other copy is a fault, whatever made it.

        A prompt that quotes a marker has other words in front of it, and is no copy.
        """
        blamed = {marker for found in self.findings for marker in found.markers}
        seen: set[tuple[str, str]] = set()
        doubled: dict[str, str] = {}
        for text in texts:
            for marker in dict.fromkeys(self._markers.find(text)):
                copy = (key_of(text.partition(marker)[0]), marker)
                if copy in seen and marker not in blamed:
                    doubled[marker] = text
                seen.add(copy)
        if doubled:
            cause = cause_of(next(iter(doubled)))
            suspect = _Suspect([], "unexplained", cause, None, self._replay.drawn_seq, 0)
            self._report(suspect, [*doubled.values()])

    def _judge(self, repaint: Repaint) -> None:
        if not repaint.cause or not repaint.printed.lines or self._tracer.excuse(repaint):
            return
        explained = bool(repaint.resize or repaint.from_top)
        overlap, reach = _overlap(repaint, patience=_GIVE_UP_AFTER if explained else 0)
        lines = self._gained(repaint, overlap) if overlap else []
        if not lines:
            return
        erased = any(line.change for line in repaint.removed.lines)
        kind = "out-of-reach" if repaint.from_top else "short-erase" if erased else "no-erase"
        suspect = _Suspect(lines, kind, repaint.cause, repaint.resize, repaint.last_seq, reach)
        restored = [line for line in repaint.removed.lines if line in repaint.printed]
        marked = any(self._markers.find(line.text) for line in lines)
        unique = any(repaint.printed.count(line) == 1 for line in lines)
        if not unique or sum(len(line.key) for line in lines) < _FEWEST_LETTERS:
            return
        if repaint.resize and not repaint.after_enter:
            convincing = bool(restored) or marked or len({line.key for line in lines}) > 1
        elif repaint.from_top:
            # A screen that is cleared for other output may show the same lines by chance.
            convincing = len(restored) > 1 or bool(restored and (marked or len(lines) > 1))
        else:
            convincing = bool(restored) and (marked or _cut_a_line(repaint, lines))
        if convincing or (restored and self._continues(suspect)):
            self._suspects.append(suspect)

    def _gained(self, repaint: Repaint, overlap: list[Line]) -> list[Line]:
        """The lines that the repaint printed more often than it erased; a marker's line once."""
        printed, removed = repaint.printed, repaint.removed
        surplus = Counter(self._markers.find_all(line.text for line in printed.lines))
        surplus -= Counter(self._markers.find_all(line.text for line in removed.lines))
        whole = {line.key for line in printed.lines}
        cut = [line.key for line in removed.lines[-3:] if line.key not in whole]  # by narrowing
        gained: list[Line] = []
        for line in reversed(overlap):
            if markers := self._markers.find(line.text):
                if [marker for marker in markers if surplus.pop(marker, 0)]:
                    gained.append(line)
            elif printed.count(line) > removed.count(line) + sum(map(line.key.startswith, cut)):
                gained.append(line)
        return sorted(gained, key=lambda line: printed.joined.find(line.key))

    def _continues(self, suspect: _Suspect) -> bool:
        """Whether a fault that is known already goes on with this repaint."""
        known = self._suspects[-1].lines[0].text if self._suspects else None
        known = known or (self.findings[-1].lines[0] if self.findings else None)
        return known == suspect.lines[0].text

    def _confirm(self, through_micros: int) -> None:
        due = [suspect for suspect in self._suspects if suspect.cause.micros <= through_micros]
        if not due:
            return
        del self._suspects[: len(due)]
        texts = self._tracer.buffer_lines(max(suspect.reach for suspect in due) * 8 + 2000)
        if any(self._markers.could_learn_from(line.text) for s in due for line in s.lines):
            self._markers.learn(texts)
        now, copies = Passage(to_lines(texts)), Counter(self._markers.find_all(texts))
        for suspect in due:
            marked = [
                line
                for line in suspect.lines
                if any(copies[marker] > 1 for marker in self._markers.find(line.text))
            ]
            if lines := marked or [line for line in suspect.lines if now.count(line) > 1]:
                self._report(suspect, [line.text for line in lines])

    def _report(self, suspect: _Suspect, texts: list[str]) -> None:
        resize = suspect.resize.payload if suspect.resize else None
        last = self.findings[-1] if self.findings else None
        if last and not resize and last.lines == texts:
            last.repeats += 1
            return
        when = (
            f" after the resize to {resize.columns}x{resize.rows}"
            if isinstance(resize, Resize)
            else ""
        )
        start = f" that starts with {spell(suspect.cause.piece)}" if suspect.cause.piece else ""
        self.findings.append(
            finding(
                RULE,
                suspect.kind,
                suspect.cause,
                texts,
                f"The repaint{start}{when} printed {counted(len(texts), 'line')} again, "
                f"and {_WHY[suspect.kind]}.",
                resize_seq=suspect.resize.seq if suspect.resize else None,
                shown_seq=suspect.last_seq,
                markers=self._markers.find_all(texts),
            )
        )


def _overlap(repaint: Repaint, patience: int) -> tuple[list[Line], int]:
    """The lines just above a repaint that it printed again, and how far back they reach.

    Of the stretches that end at the repaint, this takes the one where most letters are matched
    rather than not, since a banner or a footer may differ with the width.
    """
    printed = repaint.printed
    matched: dict[str, Line] = {}
    score = best = kept = reach = 0
    for distance, line in enumerate(repaint.above(), start=1):
        if line not in printed:
            score -= len(line.key)
            if score < best - patience:
                break
        elif line.key not in matched:
            score += len(line.key)
            matched[line.key] = line
            if score > best:
                best, kept, reach = score, len(matched), distance
        elif distance > 2 * len(printed.lines) + 50:
            break
    return list(matched.values())[:kept][::-1], reach + len(printed.lines)


def _cut_a_line(repaint: Repaint, lines: list[Line]) -> bool:
    """A program that takes a soft-wrapped line for one row erases too few."""
    rest = repaint.removed.lines[0].key
    return repaint.split_a_wrap and lines[-1].key + rest in repaint.printed.joined
