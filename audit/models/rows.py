"""All that is known about a run's rows, for the rules that report on them."""

from ..evidence import Evidence
from ..rule import Context
from .borders import Borders
from .cut_sequences import CutSequences
from .excuses import Excuses
from .faults import Faults
from .garbling import Garbling
from .losses import Losses
from .marker_tally import MarkerTally
from .markers import Markers
from .numbering import Numbering
from .shifts import Shifts
from .slips import Slips
from .stale_copies import StaleCopies


class Rows:
    def __init__(self, context: Context) -> None:
        self.markers, self.tally = context.shared(Markers), context.shared(MarkerTally)
        self.faults, self._excuses = context.shared(Faults), context.shared(Excuses)
        for finder in (
            Slips,
            Losses,
            StaleCopies,
            Shifts,
            Garbling,
            CutSequences,
            Borders,
        ):  # a slip may explain what follows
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
