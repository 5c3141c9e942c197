"""Holds the main screen to what the same steps led to in a roomy terminal.

Paging and cutting only take letters away, and wrapping only moves them. So text that stands more
often than in the twin is a fault, if the twin has taken that text away or a repaint came between
the copies. Text that the twin never showed, such as "↓ 3 more", is the program's way to cope.

A line that the twin has and the run lacks may have been paged away. It is lost only if the run had
shown it, the twin never took it away, and the bytes that ended it are not those of a repaint.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from ...base.wording import counted
from ...projection.terminal import View
from ...store.events import TwinShown
from ..models.faults import DUPLICATED, LEFT_BEHIND, LOST, WIPED
from .causes import Causes, letters_of
from .mismatch import NOTHING, Comparison, Mismatch, excerpt

_FEWEST_LETTERS = 6  # fewer may stand inside other words by chance
_SAYS_IT_CUTS = re.compile(r"…|\.\.\.|(?i:\bmore\b)")
_SAVES_NOTHING = ("wipe", "scroll", "delete")


def compare_with_the_twins(
    twins: Sequence[TwinShown], view: View, causes: Causes, has_ended: bool
) -> Comparison:
    """With two runs of the twin, what differs between them is not judged."""
    if not are_at_rest(twins):
        return NOTHING
    page = _Page(twins, view, causes)
    has_repainted = causes.has_seen_a_repaint or any(twin.erased for twin in twins)
    found = [*page.surplus(), *page.losses(has_ended)] if has_repainted else []
    more, less = "nothing stands more often than", "no line is gone that stays"
    judged = {DUPLICATED: more, LEFT_BEHIND: more, LOST: less, WIPED: less}
    return Comparison(found, {rule: f"{saw} in a roomy terminal" for rule, saw in judged.items()})


def are_at_rest(twins: Sequence[TwinShown]) -> bool:
    """Not so if the program was still printing by itself."""
    return len({sum(map(bool, twin.lines)) for twin in twins}) == 1


class _Page:
    def __init__(self, twins: Sequence[TwinShown], view: View, causes: Causes) -> None:
        self._twins, self._causes, self._top = twins, causes, len(view.history)
        self._rows = [row.text for row in (*view.history, *view.screen)]
        self._ours = "".join(map(letters_of, self._rows))
        self._theirs = ["".join(map(letters_of, twin.lines)) for twin in twins]
        self._erased = "\n".join(letters_of(line) for twin in twins for line in twin.erased)

    def surplus(self) -> Iterator[Mismatch]:
        stale: dict[str, list[str]] = {DUPLICATED: [], LEFT_BEHIND: []}
        rows, lines = (
            Counter(map(letters_of, each)) for each in (self._rows, self._twins[0].lines)
        )
        for letters in filter(_is_telling, rows - lines):
            due = max(text.count(letters) for text in self._theirs)
            was_shown = due or letters in self._erased
            is_surplus = was_shown and self._ours.count(letters) > due
            if is_surplus and self._causes.has_left(letters, due):
                stale[DUPLICATED if due and letters not in self._erased else LEFT_BEHIND].append(
                    letters
                )
        # A live region that was left, with the finished line that it began with, is one fault.
        needles = stale[LEFT_BEHIND] + stale[DUPLICATED]
        if needles:
            rule = max(stale, key=lambda rule: len(stale[rule]))
            wrong = [y for y, row in enumerate(self._rows) if letters_of(row) in needles]
            lines = list({letters_of(self._rows[y]): self._rows[y] for y in wrong}.values())
            stand = "stands" if len(lines) == 1 else "stand"
            explanation = (
                f"{counted(len(lines), 'line')} {stand} more often than after the same steps in a "
                "roomy terminal."
            )
            yield self._mismatch(rule, "surplus", explanation, lines, needles, wrong)

    def losses(self, has_ended: bool) -> Iterator[Mismatch]:
        is_final = has_ended and not any(map(_SAYS_IT_CUTS.search, self._rows))
        lost: dict[str, list[str]] = {LOST: [], WIPED: []}
        for line in dict.fromkeys(self._twins[0].lines):
            letters = letters_of(line)
            stays = all(letters in text for text in self._theirs) and letters not in self._erased
            if len(letters) < _FEWEST_LETTERS or not stays or self._has_a_trace_of(letters):
                continue
            removal = self._causes.last_removal(letters)
            if removal and (removal.wiped or removal.change in _SAVES_NOTHING or is_final):
                lost[WIPED if removal.wiped else LOST].append(line)
        for rule, lines in lost.items():
            if lines:
                are = "is" if len(lines) == 1 else "are"
                explanation = (
                    f"{counted(len(lines), 'line')} {are} gone that the same steps leave standing in "
                    "a roomy terminal."
                )
                needles = list(map(letters_of, lines))
                yield self._mismatch(rule, "missing", explanation, lines, needles, [])

    def _has_a_trace_of(self, letters: str) -> bool:
        """A line that was cut short, or wrapped in a table's cell, is still there."""
        return letters in self._ours or any(
            len(row) >= _FEWEST_LETTERS and letters.startswith(row)
            for row in map(letters_of, self._rows)
        )

    def _mismatch(
        self,
        rule: str,
        kind: str,
        explanation: str,
        lines: list[str],
        needles: list[str],
        rows: list[int],
    ) -> Mismatch:
        def around_the_lines(texts: list[str]) -> list[str]:
            with_text = [n for n, text in enumerate(texts) if text]
            holding = [
                n for n in with_text if any(each in letters_of(texts[n]) for each in needles)
            ]
            return excerpt(texts, holding or with_text)

        return Mismatch(
            rule,
            kind,
            explanation,
            lines,
            needles,
            [y - self._top for y in rows],
            shown=around_the_lines(self._rows),
            expected=around_the_lines(list(self._twins[0].lines)),
        )


def _is_telling(letters: str) -> bool:
    return len(letters) >= _FEWEST_LETTERS or letters == letters_of("╭")
