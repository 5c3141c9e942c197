"""All that is known about a run's rows, for the rules that report on them."""

from ..evidence import Evidence
from ..models.borders import Borders
from ..models.excuses import Excuses
from ..models.faults import LOST, WIPED, Faults
from ..models.marker_tally import MarkerTally
from ..models.markers import Markers
from ..models.numbering import Numbering
from ..rule import Context
from ..verdict import Finding
from .alternate import HealedTails, OwnRedraws, StrayFrames
from .judge import Judge


class Rows:
    def __init__(self, context: Context) -> None:
        self.markers, self.tally = context.shared(Markers), context.shared(MarkerTally)
        self.faults, self._excuses = context.shared(Faults), context.shared(Excuses)
        for finder in (Judge, Borders, StrayFrames, HealedTails, OwnRedraws):
            context.shared(finder)
        self._numbering, self._ledger = context.shared(Numbering), context.ledger
        self.skipped: tuple[str, ...] = ()

    def reach(self, seen: Evidence) -> None:
        """At each state, before the rules judge it."""
        self._ledger.close()
        self.tally.count()
        on_the_normal_screen = seen.state.view.buffer == "normal"
        if self.markers.given and (on_the_normal_screen or seen.state.step):
            self._numbering.look(in_order=on_the_normal_screen)
        self.skipped = self._excuses.take_skipped()

    def has_come_back(self, found: Finding) -> bool:
        """Whether all the lines of a loss were printed again, later than the audit waits."""
        is_a_loss = found.rule in (LOST, WIPED) and found.kind not in ("gap", "blank-row")
        return is_a_loss and bool(found.lines) and self.faults.came_back.issuperset(found.lines)
