"""What the rules are given at one state."""

from dataclasses import dataclass

from ..projection.states import State
from ..projection.terminal import Terminal, join_wraps
from ..store.events import LabPlan, Promise


@dataclass(frozen=True, slots=True)
class Agreement:
    """Of a real renderer with the projection."""

    observations: int  # since the state before
    problem: str | None  # with the first of them whose buffer differs from the projection
    dom_problem: str | None  # with the last; earlier ones may have been caught between two paints


@dataclass(frozen=True, slots=True)
class Evidence:
    state: State
    last: bool  # it is the end of the run, not a mark
    plan: LabPlan
    agreement: Agreement
    rows_before: list[str]  # on screen when the step began
    terminal: Terminal  # as it stands at the state

    @property
    def has_text(self) -> bool:
        view = self.state.view
        return view.history_rows > 0 or any(row.text for row in view.screen)

    def lines(self) -> list[str]:
        """History and screen. Reading them takes time in a long run, so ask only when need be."""
        return join_wraps(self.terminal.last_rows(self.terminal.history_rows))

    def was_promised(self, evidence: Promise) -> bool:
        """Whether the host should have logged this here."""
        return self.state.step is not None and self.plan.promises(evidence)
