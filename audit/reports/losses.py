"""The picture of a loss: the lines before, and their gap between the same neighbours after."""

from collections.abc import Sequence
from typing import NamedTuple

from ...projection.identity import words_of
from ..verdict import Place
from .locations import Line, lines_of, rows_of, squeezed
from .panel import Panel, has_text
from .stage import Side

_NEIGHBOURS = 2  # the nearest may be a status line, which is gone or changed too
_MOST_HOLES = 4


class _Hole(NamedTuple):
    row: int  # by the ledger's numbers, which scrolling does not change
    lines: int
    above: list[Line]  # nearest first
    below: list[Line]


class Loss:
    def __init__(self, side: Side, places: Sequence[Place], before: Panel, after: Panel) -> None:
        self._side, self._places, self._before, self._after = side, places, before, after
        self._holes: list[_Hole] = []
        self._top = 0

    def find_in_the_frame_before(self) -> None:
        """The replay has no frame within an event. Lines that this event printed are not there yet."""
        terminal, lost = self._side.terminal, {squeezed(place.text) for place in self._places}
        for rows in rows_of(self._side, self._places):
            if squeezed(terminal.text_of_rows(rows.start, rows.stop)) in lost:
                self._before.roles_in_its_frame.update(dict.fromkeys(rows, "lost"))

    def plan_before(self) -> None:
        terminal, self._top = self._side.terminal, self._side.ledger.screen_top
        lost = rows_of(self._side, self._places)
        self._before.mark((y for rows in lost for y in rows), "lost")
        reach = max(-min((rows.start for rows in lost), default=0), 0) + terminal.rows
        left = [x for x in lines_of(terminal, reach) if x.rows.start not in self._before.roles]
        for run in self._runs(lost)[:_MOST_HOLES]:
            above = [line for line in left if line.rows.start < run[0].start][::-1]
            below = [line for line in left if line.rows.start >= run[-1].stop]
            hole = _Hole(
                run[0].start + self._top, len(run), above[:_NEIGHBOURS], below[:_NEIGHBOURS]
            )
            self._holes.append(hole)
        neighbours = (line for hole in self._holes for line in (*hole.above, *hole.below))
        self._before.frame(terminal, [line.rows.start for line in neighbours])

    def plan_after(self) -> None:
        terminal, top = self._side.terminal, self._side.ledger.screen_top
        first = min((hole.row for hole in self._holes), default=top)
        lines = lines_of(terminal, max(top - first, 0) + 2 * terminal.rows)
        for hole in self._holes:
            upper = self._find(hole.above, lines, self._top - top)
            start = upper.rows.stop if upper else -terminal.history_rows
            lower = self._find(hole.below, [x for x in lines if x.rows.start >= start], None, start)
            if upper or lower:
                y = start if upper or not lower else lower.rows.start
            else:
                y = max(hole.row - top, -terminal.history_rows)
            self._after.gaps[y] = self._after.gaps.get(y, 0) + hole.lines
        self._after.frame(terminal)

    def _runs(self, lost: list[range]) -> list[list[range]]:
        """Lost lines with nothing but blank rows between them leave one hole."""
        runs: list[list[range]] = []
        for rows in lost:
            between = range(runs[-1][-1].stop, rows.start) if runs else None
            if between is None or any(has_text(self._side.terminal, y) for y in between):
                runs.append([])
            runs[-1].append(rows)
        return runs

    def _find(
        self, neighbours: list[Line], lines: list[Line], moved: int | None, start: int = 0
    ) -> Line | None:
        """The nearest neighbour that is still there, which is then marked in both panels."""
        for old in neighbours:
            expected = start if moved is None else old.rows.start + moved
            for is_the_same in (_has_the_same_text, _has_the_same_words):
                if same := [line for line in lines if is_the_same(old.text, line.text)]:
                    new = min(same, key=lambda line: abs(line.rows.start - expected))
                    self._before.mark(old.rows, "neighbour")
                    self._after.mark(new.rows, "neighbour")
                    return new
        return None


def _has_the_same_text(old: str, new: str) -> bool:
    """A border is the same at any width."""
    return old == new or (
        not words_of(old) and set(old) == set(new) and not any(map(str.isdigit, old))
    )


def _has_the_same_words(old: str, new: str) -> bool:
    """As a status line has, whose numbers go on counting."""
    return words_of(old) == words_of(new) != ""
