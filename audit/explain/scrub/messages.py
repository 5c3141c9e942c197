"""An audit's own sentences, without what they quote from the run.

A rule passes recorded text through `quoted`, and has it nowhere else.
"""

import re

from ....base.wording import QUOTATION
from .characters import PRIVATE
from .pictures import flattened


def without_recorded_text(message: str) -> str:
    if '"' in QUOTATION.sub("", message):  # a stray one, as in a control sequence, hides the pairs
        return re.sub('".*"', '"…"', message, flags=re.DOTALL)
    return QUOTATION.sub('"…"', message)


def masked(row: str) -> str:
    """For a row that is not in the output, such as one that a renderer reported."""
    return PRIVATE.sub(lambda match: "x" * len(match[0]), flattened(row))
