"""One view of a terminal in a picture: the rows that matter, with what lies between them folded.

Rows are numbered from the top of the screen, so those of history are below 0. A panel is planned
from the text, and then drawn. A scrubbed report draws the same plan from the scrubbed run.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any, Literal

from ...projection.terminal import Terminal
from ...projection.timeline.encoding import Styles, encode_row, encode_text, row_at
from .stage import Moment

Role = Literal[
    "old", "new", "stale", "lost", "neighbour", "wrong", "under", "anchor", "moved", "repainted", "differs"
]  # fmt: skip

_AROUND = 2  # rows with text, on each side of what is marked
_FURTHEST = 8  # rows, blank ones included
_FIRST_SHOWN, _LAST_SHOWN = 5, 3  # of the rows that have one role
_SHORTEST_FOLD = 3
_MOST_UNMARKED = 30
_MOST_GAPS = 4


class Panel:
    def __init__(self, title: str, side: int, moment: Moment) -> None:
        self.title, self.side, self.moment = title, side, moment
        self.roles: dict[int, Role] = {}
        self.roles_in_its_frame: dict[int, Role] = {}  # if its moment is within an event
        self.gaps: dict[int, int] = {}  # how many lines are missing above a row
        self.shows_the_cursor = False
        self.given: Sequence[str] | None = None  # rows that a renderer reported, in place of ours
        self._shown: list[int] = []
        self._rows: dict[int, list[str | int]] = {}
        self._extent = range(0)
        self._size, self._cursor = (0, 0), (0, 0)

    def mark(self, rows: Iterable[int], role: Role) -> None:
        self.roles.update(dict.fromkeys(rows, role))

    def frame(self, terminal: Terminal, also: Iterable[int] = ()) -> None:
        """Choose the rows to show: around all that is marked so far, or else the screen."""
        self._size, self._cursor = (terminal.columns, terminal.rows), terminal.view(False).cursor
        if self.given is not None:
            self._extent = range(len(self.given))
            self._shown = list(self._extent)
            return
        with_text = (y for y in reversed(range(terminal.rows)) if has_text(terminal, y))
        last = max(next(with_text, 0), *self.roles, self._cursor[1] * self.shows_the_cursor)
        self._extent = range(-terminal.history_rows, last + 1)
        self.gaps = {min(y, last + 1): count for y, count in self.gaps.items()}
        kept, folded = self._marked_rows()
        kept.update([self._cursor[1]] * self.shows_the_cursor)
        around = {y for at in kept for step in (-1, 1) for y in _beside(terminal, at + step, step)}
        for at in sorted(self.gaps)[:_MOST_GAPS]:
            around.update(_beside(terminal, at - 1, -1), _beside(terminal, at, 1))
        shown = kept.union(also, around - folded) or set(
            range(max(last + 1 - _MOST_UNMARKED, 0), last + 1)
        )
        self._shown = _without_short_folds(
            sorted(y for y in shown if y in self._extent), self._extent
        )

    def draw(self, terminal: Terminal, styles: Styles) -> None:
        if self.given is None:
            self._rows = {y: encode_row(terminal, row_at(terminal, y), styles) for y in self._shown}
        else:
            self._rows = {y: [encode_text(terminal, self.given[y])] for y in self._shown}

    def forget_its_rows(self) -> None:
        self._rows = {}

    def data(self) -> dict[str, Any]:
        roles = self.roles if self.moment.offset is None else self.roles_in_its_frame
        return {
            "title": self.title,
            "side": self.side,
            "seq": self.moment.seq - (self.moment.offset is not None),
            "size": self._size,
            "cursor": self._cursor if self.shows_the_cursor else None,
            "rows": list(self._listed()),
            "marks": list(_runs_of(roles)) if self.given is None else [],
        }

    def _marked_rows(self) -> tuple[set[int], set[int]]:
        """Those to show, and the stretch to fold in the middle of each long series."""
        by_role: dict[Role, list[int]] = defaultdict(list)
        for y, role in sorted(self.roles.items()):
            by_role[role].append(y)
        kept, folded = set[int](), set[int]()
        for rows in by_role.values():
            if len(rows) >= _FIRST_SHOWN + _LAST_SHOWN + _SHORTEST_FOLD:
                folded.update(range(rows[_FIRST_SHOWN - 1] + 1, rows[-_LAST_SHOWN]))
                rows = rows[:_FIRST_SHOWN] + rows[-_LAST_SHOWN:]
            kept.update(rows)
        return kept, folded

    def _listed(self) -> Iterator[dict[str, Any]]:
        at = self._extent.start
        for y in [*self._shown, self._extent.stop]:
            for fold in filter(None, (range(at, min(y, 0)), range(max(at, 0), y))):
                roles = Counter(role for row, role in self.roles.items() if row in fold)
                yield {"y": fold.start, "fold": len(fold), "roles": roles}
            if y in self.gaps:
                yield {"y": y, "gap": self.gaps[y]}
            if y in self._rows:
                yield {"y": y, "row": self._rows[y], "role": self.roles.get(y)}
            at = y + 1


def _runs_of(roles: dict[int, Role]) -> Iterator[tuple[int, int, Role]]:
    numbered = enumerate(sorted(roles.items()))
    for (_, role), run in groupby(numbered, lambda each: (each[1][0] - each[0], each[1][1])):
        rows = [y for _, (y, _) in run]
        yield rows[0], len(rows), role


def has_text(terminal: Terminal, y: int) -> bool:
    return bool(terminal.text_of_rows(y, y + 1).strip())


def _beside(terminal: Terminal, y: int, step: int) -> list[int]:
    """From a row on, up or down, as far as the next few that have text."""
    rows = range(y, y + step * _FURTHEST, step)
    with_text = [row for row in rows if has_text(terminal, row)][:_AROUND]
    return list(range(y, with_text[-1] + step, step)) if with_text else []


def _without_short_folds(rows: list[int], extent: range) -> list[int]:
    filled, at = list[int](), extent.start
    for y in [*rows, extent.stop]:
        filled += range(at if y - at < _SHORTEST_FOLD else y, y + 1)
        at = y + 1
    return filled[:-1]
