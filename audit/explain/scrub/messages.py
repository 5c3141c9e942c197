"""An audit's own sentences, without what they quote from the run.

A rule puts recorded text in double quotes, and nowhere else. That text may hold quotes itself, so all
from the first to the last is taken out.
"""

import re

from .characters import PRIVATE
from .pictures import flattened

_quotation = re.compile('".*"', re.DOTALL)


def without_recorded_text(message: str) -> str:
    return _quotation.sub('"…"', message)


def masked(row: str) -> str:
    """For a row that is not in the output, such as one that a renderer reported."""
    return PRIVATE.sub(lambda match: "x" * len(match[0]), flattened(row))
