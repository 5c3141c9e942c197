"""What the rules are given at one state."""

from collections import Counter
from dataclasses import dataclass

from ..projection.states import State
from ..store.events import LabPlan
from .rules.renderer import Agreement


@dataclass(frozen=True, slots=True)
class Evidence:
    state: State
    last: bool  # it is the end of the run, not a mark
    plan: LabPlan | None
    saw_the_pty: bool  # or else the sizes in the log are the renderer's own
    lines: list[str]  # history and screen of the active buffer
    markers: Counter[str]  # copies of each marker in them
    agreement: Agreement
    rows_before: list[str]  # on screen when the step began
    missing_states: list[str]  # planned and not reached; only the last state has any
    end_reason: str | None
