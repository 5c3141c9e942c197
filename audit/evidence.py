"""What the rules are given at one state."""

from collections import Counter
from dataclasses import dataclass

from ..projection.states import State


@dataclass(frozen=True, slots=True)
class Evidence:
    state: State
    markers: Counter[str]  # copies of each marker in the active buffer
    has_text: bool
