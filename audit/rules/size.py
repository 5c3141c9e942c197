"""size-degenerate."""

from ...projection.replay import Cause
from ...store.events import Event, Resize
from ..evidence import Evidence
from ..rule import Context, Rule
from ..tolerances import TOLERANCES
from ..verdict import Judgement


def is_degenerate(columns: int, rows: int) -> bool:
    return columns < TOLERANCES.fewest_columns or rows < TOLERANCES.fewest_rows


class SizeDegenerate(Rule):
    """The terminal was resized to nothing, or to a few cells.

    That is fewer than 8 columns or 2 rows. A host does it when it fits a pane that is hidden. The program
    then wraps its text for that size, and the column of fragments stays in history.
    """

    name = "size-degenerate"
    party = "host"
    advice = "Do not fit a terminal whose container is hidden or has no size. Keep its last size."

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._resized = False

    def before(self, event: Event) -> None:
        size = event.payload
        if not isinstance(size, Resize):
            return
        self._resized = True
        if not is_degenerate(size.columns, size.rows):
            return
        if self.findings:
            self.repeat(self.findings[0])
        else:
            terminal = self.replay.terminal
            text = f"The terminal went from {terminal.columns}x{terminal.rows} to {size.columns}x{size.rows}."
            self.report(
                "resize", Cause(event.seq, 0, "", event.micros), text, [], resize_seq=event.seq
            )

    def judge(self, seen: Evidence) -> Judgement:
        resized, self._resized = self._resized, False
        if not resized:
            return Judgement.not_applicable("there was no resize since the state before")
        return Judgement.passed("every new size had room to draw in")
