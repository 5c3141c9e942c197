"""The sizes at which a program is likeliest to go wrong, from what it drew in a comfortable one."""

from collections import Counter
from random import Random
from typing import NamedTuple

from ...projection.ledger.ledger import Ledger
from ...projection.ledger.records import Paint
from ...projection.replay import Replay
from ...projection.row_cells import COVERED, cells_of
from ...store.recording import Recording

Size = tuple[int, int]
SMALLEST: Size = (16, 5)  # no program can be blamed for what it does in less
_MOST_OF_A_KIND = 12


class Edges(NamedTuple):
    """The likeliest first."""

    comfortable: Size
    columns: list[int]
    rows: list[int]

    def some_columns(self, random: Random) -> int:
        if self.columns and random.random() < 0.6:
            return random.choice(self.columns)
        return random.randint(SMALLEST[0], max(self.comfortable[0] + 40, SMALLEST[0]))

    def some_rows(self, random: Random) -> int:
        if self.rows and random.random() < 0.6:
            return random.choice(self.rows)
        return random.randint(SMALLEST[1], self.comfortable[1] + 10)


def edges_of(recording: Recording) -> Edges:
    replay = Replay.of(recording)
    ledger, width = Ledger(replay), replay.terminal.text_width
    # Each counts for more if it was repainted, since only a repaint can miscount its rows.
    widths, heights, wide_at = Counter[int](), Counter[int](), Counter[int]()

    def note(paint: Paint) -> None:
        for copies, weight in ((paint.printed, 1), (paint.removed, 100)):
            if copies:
                heights[copies[-1].row + copies[-1].height - copies[0].row] += weight
            for copy in copies[-_MOST_OF_A_KIND:]:
                widths[width(copy.text)] += weight
                wide_at.update(x for x, c in enumerate(cells_of(copy.text, width)) if c == COVERED)

    ledger.on_paint.append(note)
    replay.follow(ledger)
    replay.play(recording.events())
    replay.finish()
    heights[sum(map(bool, replay.terminal.fingerprint()))] += 1
    comfortable = recording.started.columns, recording.started.rows

    def likeliest(counts: Counter[int]) -> list[int]:
        return sorted(counts, key=lambda n: (counts[n] < 100, -n))[:_MOST_OF_A_KIND]

    columns = [n + step for n in likeliest(widths) for step in (-1, 0, -n // 3)]
    columns += likeliest(wide_at)  # a wide character then begins in the last column
    rows = [n + step for n in likeliest(heights) for step in (-1, 0, 1, -n // 2)]
    return Edges(
        comfortable,
        [n for n in dict.fromkeys(columns) if n >= SMALLEST[0]],
        [n for n in dict.fromkeys(rows) if n >= SMALLEST[1]],
    )
