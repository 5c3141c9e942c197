"""Whether a line is meant to stay."""

from enum import Enum, auto

from ...projection.ledger.records import Copy
from ..models.appearance import looks_transient


class Standing(Enum):
    FOREIGN = auto()  # it was there before the command
    FINISHED = auto()  # a repaint has left it alone
    LIVE = auto()  # the program keeps drawing it anew
    UNKNOWN = auto()  # nothing has happened since it was printed


def standing_of(copy: Copy, is_foreign: bool, outlived: int, skips_rows: bool) -> Standing:
    """`outlived`: the repaints that left it alone. A program that `skips_rows` does so with live ones too."""
    if is_foreign:
        return Standing.FOREIGN
    if (copy.redrawn and (skips_rows or not outlived)) or looks_transient(copy.text):
        return Standing.LIVE
    return Standing.FINISHED if outlived else Standing.UNKNOWN
