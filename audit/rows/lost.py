"""rows-lost and history-wiped: finished lines went missing and were not printed again.

A marker line is finished by definition. Any other line is judged by how it left: scrolled off the
top of a region, dropped from the top by a repaint that restored what stood below it, or wiped with
history. A dialog or a status line goes from the bottom, and is not missed.
"""

from dataclasses import dataclass, replace
from itertools import groupby, islice

from ...projection.identity import alike
from ...projection.replay import Cause, Follower, Replay
from ...projection.sequences import spell
from ...store.base.wording import counted
from ...store.events import Event, Mark, Reset, Resize
from ..verdict import Finding, Severity, finding
from .lines import Line, Passage
from .markers import Markers, split_number
from .repaints import Repaint, Tracer

LOST, WIPED = "rows-lost", "history-wiped"
_GRACE = 1_000_000  # a line may come back this late even if a mark stands in between
_MOST_AWAITED = 200
_MOST_REMEMBERED = 20_000
_FEWEST_LETTERS = 3

_WHAT = {
    "scroll": "scrolled {} off the top without saving to history",
    "delete": "deleted {} without saving to history",
    "push": "pushed {} off the bottom",
    "clear": "erased the screen, with {} that had not reached history",
    "reset": "reset the terminal, with {} that had not reached history",
    "erase": "erased {}",
    "overwrite": "overwrote {}",
    "wipe": "erased history, with {}",
    "resize": "destroyed {}",
}


@dataclass(slots=True)
class _Loss:
    lines: list[Line]
    cause: Cause
    kind: str
    resize: Event | None
    severity: Severity
    last_seq: int


class Losses(Follower):
    def __init__(self, replay: Replay, tracer: Tracer, markers: Markers) -> None:
        self._replay, self._tracer, self._markers = replay, tracer, markers
        self.findings: list[Finding] = []
        self._awaited: list[_Loss] = []
        self._live: set[str] = set()  # lines that the program has been redrawing in place
        self._painted: set[str] = set()  # lines that came as part of a whole screen
        self.saw_removals = self._in_an_editor = False
        tracer.on_repaint.append(self._judge)
        tracer.on_discard.append(self._discarded)

    def before(self, event: Event) -> None:
        if isinstance(event.payload, Mark | Reset):
            self._confirm(sum(loss.cause.micros <= event.micros - _GRACE for loss in self._awaited))

    def finish(self) -> None:
        self._confirm(len(self._awaited))

    def missed_markers(self) -> set[str]:
        awaited = (line.text for loss in self._awaited for line in loss.lines)
        return {*self._markers.find_all(awaited), *(m for f in self.findings for m in f.markers)}

    def _discarded(self, lines: list[Line], resize: Event | None) -> None:
        if lines and lines[0].y > 0:
            # A window in the middle of a screen that was painted whole is an editor's. Without
            # times, as in raw output, there is no telling.
            self._in_an_editor |= any(line.key in self._painted for line in lines)
            doubtful = not self._replay.frames
        else:
            doubtful = False
        if self._in_an_editor or doubtful:
            lines = [line for line in lines if self._markers.find(line.text)]
        self._await(lines, resize, "error")

    def _judge(self, repaint: Repaint) -> None:
        if self._awaited and repaint.printed.lines:
            self._strike_off(repaint)
        removed = [line for line in repaint.removed.lines if line.change]
        missing = [line for line in removed if line not in repaint.printed]
        restored = len(removed) - len(missing)
        if missing and repaint.after_key and self._turns_a_page(repaint, missing, restored):
            self._tracer.intent.note_paging()
            repaint = replace(repaint, full_screen=self._tracer.intent.paging)
        if missing and not self._tracer.excuse(repaint):
            self._weigh(repaint, removed, missing, restored)
        if self._in_an_editor:
            _remember(self._painted, {line.key for line in repaint.printed.lines})
            self._in_an_editor = not self._replay.frames
        if repaint.from_top and len(repaint.printed.lines) <= self._replay.terminal.rows:
            new = (line.key for line in repaint.printed.lines if line not in repaint.removed)
            _remember(self._painted, set(new))
        elif not repaint.from_top and not repaint.resize and restored:
            _remember(self._live, {line.key for line in repaint.printed.lines[-8:]})
        self.saw_removals |= bool(removed)

    def _turns_a_page(self, repaint: Repaint, missing: list[Line], restored: int) -> bool:
        if self._markers.given or missing[0].change == "wipe":
            return False
        answered = self._tracer.intent.just_pressed_a_key(self._replay.drawn_micros)
        fills_the_screen = any(self._replay.terminal.fingerprint()[-2:])
        replaced = repaint.from_top and len(missing) > restored
        return answered and fills_the_screen and (replaced or repaint.scrolled_back)

    def _weigh(
        self, repaint: Repaint, removed: list[Line], missing: list[Line], restored: int
    ) -> None:
        printed_markers = set(self._markers.find_all(line.text for line in repaint.printed.lines))
        marked = [line for line in missing if set(self._markers.find(line.text)) - printed_markers]
        wiped = removed[0].change == "wipe"
        if marked and not (self._markers.given or self._was_finished(repaint, marked[0])):
            marked = []
        lost = marked or [
            line
            for line in (
                self._wiped(repaint, removed) if wiped else self._dropped(repaint, removed)
            )
            if self._worth_missing(line) and not self._markers.find(line.text)
        ]
        if not lost:
            return
        stayed = Passage(list(islice(repaint.above(), 2000))[::-1])
        stayed_markers = set(self._markers.find_all(line.text for line in stayed.lines))
        lost = [
            line
            for line in lost
            if (
                not stayed_markers.issuperset(self._markers.find(line.text))
                if marked
                else line not in stayed
            )
        ]
        carries_on = restored > 1 or bool(printed_markers)
        if wiped:
            # With nothing of the old screen back, it may be a `clear` whose key was not recorded.
            unasked = self._tracer.intent.keys_recorded and not repaint.after_key
            certain = carries_on or (unasked and self.saw_removals)
            wipe = removed[0]
            lost = [line._replace(change="wipe", cause=wipe.cause) for line in lost]
        else:
            first_paint = not self.saw_removals or repaint.after_key
            cleared = repaint.from_top and len(repaint.printed.lines) <= 1
            certain = carries_on or not (cleared or (first_paint and not restored))
        self._await(lost, repaint.resize, "error" if certain else "warning", repaint.last_seq)

    def _was_finished(self, repaint: Repaint, line: Line) -> bool:
        """A guessed marker may be a menu's item, unless the one before it stays in the transcript."""
        if line.change in ("wipe", "clear", "reset"):
            return True
        split = split_number(self._markers.find(line.text)[0])
        above = self._markers.find_all(other.text for other in islice(repaint.above(), 10))
        return split is not None and (split[0], split[1] - 1) in map(split_number, above[:1])

    def _wiped(self, repaint: Repaint, removed: list[Line]) -> list[Line]:
        """What stood above the first line that came back. All of history, if none did."""
        head = _head(repaint, removed)
        if len(head) == len(removed):
            return [line for line in head if line.change == "wipe"]
        return _unchanged(head, _printed_before(repaint, removed[len(head)]))

    def _dropped(self, repaint: Repaint, removed: list[Line]) -> list[Line]:
        """The first lines of an erased block, if the repaint restored what followed them."""
        head = _head(repaint, removed) if self._replay.frames and not self._in_an_editor else []
        if not head or head[-1].text.endswith(("…", "...")):  # "Loading…" is not finished
            return []
        if len(head) == len(removed) or repaint.after_key:
            return []
        anchor, rest = removed[len(head)], removed[len(head) :]
        in_their_place = _printed_before(repaint, anchor)
        restored = sum(line in repaint.printed for line in rest)
        if repaint.from_top:
            head = [line for line in head if line.key not in self._painted]
            cleared = removed[0].change == "clear"
            if not repaint.had_history and not (cleared and restored > 1 and len(head) > 1):
                return []
            if len(repaint.printed.lines) < 2 or (restored < 2 and len(head) < 3):
                return []
        elif repaint.resize and repaint.widened and not in_their_place:
            # Rows that widening joined are counted twice by the erase, which then reaches too far.
            head = [line for line in head if line.key not in self._live]
        else:
            return []
        return _unchanged(head, in_their_place) if restored > 1 or repaint.resize else head

    def _worth_missing(self, line: Line) -> bool:
        return len(line.key) >= _FEWEST_LETTERS or bool(self._markers.find(line.text))

    def _await(
        self, lines: list[Line], resize: Event | None, severity: Severity, last_seq: int = 0
    ) -> None:
        """One loss for each way that the lines went, blamed on the sequence that took the first."""
        for change, group in groupby(lines, lambda line: line.change):
            gone = list(group)
            cause = min(line.cause for line in gone if line.cause)
            last = self._awaited[-1] if self._awaited else None
            if last and (last.cause.seq, last.kind) == (cause.seq, change):
                last.lines += gone
            else:
                self._awaited.append(
                    _Loss(gone, cause, change or "resize", resize, severity, last_seq)
                )
        self._confirm(len(self._awaited) - _MOST_AWAITED)

    def _strike_off(self, repaint: Repaint) -> None:
        """A short line is soon printed again by chance, so that counts only right away."""
        printed, began = repaint.printed, repaint.began
        markers = set(self._markers.find_all(line.text for line in printed.lines))
        for loss in self._awaited:
            loss.lines = [
                line
                for line in loss.lines
                if (line not in printed or (line.is_short and began - loss.cause.micros > _GRACE))
                and not markers.intersection(self._markers.find(line.text))
            ]
        self._awaited = [loss for loss in self._awaited if loss.lines]
        self._tracer.lines_are_awaited = bool(self._awaited)

    def _confirm(self, count: int) -> None:
        due, self._awaited = self._awaited[: max(count, 0)], self._awaited[max(count, 0) :]
        self.findings += map(self._finding, due)
        self._tracer.lines_are_awaited = bool(self._awaited)

    def _finding(self, loss: _Loss) -> Finding:
        texts = [line.text for line in loss.lines]
        resize = loss.resize.payload if loss.resize else None
        size = f"resize to {resize.columns}x{resize.rows}" if isinstance(resize, Resize) else ""
        who = spell(loss.cause.piece) if loss.cause.piece else f"The {size}"
        when = f" after the {size}" if size and loss.cause.piece else ""
        what = _WHAT[loss.kind].format(counted(len(texts), "line"))
        doubt = " This may be a first paint or a wanted clear." * (loss.severity == "warning")
        return finding(
            WIPED if loss.kind == "wipe" else LOST,
            loss.kind,
            loss.cause,
            texts,
            f"{who}{when} {what}; the program did not print "
            f"{'it' if len(texts) == 1 else 'them'} again.{doubt}",
            loss.severity,
            resize_seq=loss.resize.seq if loss.resize else None,
            shown_seq=loss.last_seq,
            markers=self._markers.find_all(texts),
        )


def _head(repaint: Repaint, removed: list[Line]) -> list[Line]:
    """The removed lines above the first that was printed again."""
    back = (index for index, line in enumerate(removed) if line in repaint.printed)
    return removed[: next(back, len(removed))]


def _printed_before(repaint: Repaint, anchor: Line) -> list[Line]:
    room = repaint.printed.joined.find(anchor.key)
    before: list[Line] = []
    for line in repaint.printed.lines:
        room -= len(line.key)
        if room < 0:
            break
        before.append(line)
    return [line for line in before if line not in repaint.removed]


def _unchanged(gone: list[Line], in_their_place: list[Line]) -> list[Line]:
    """Leave out lines that were only edited: a clock that moved on, a title cut to the width."""
    others = [line.key for line in in_their_place[:200]]
    lost: list[Line] = []
    for line in gone:
        similar = (key for key in others if alike(line.key, key))
        if (edited := next(similar, None)) is None:
            lost.append(line)
        else:
            others.remove(edited)
    return lost


def _remember(keys: set[str], more: set[str]) -> None:
    if len(keys) > _MOST_REMEMBERED:
        keys.clear()
    keys |= more
