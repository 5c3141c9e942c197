"""A two-sided run holds what the PTY gave out, and what the host's renderer got.

The PTY's side has the ordinary events, so all that reads a run reads that side.
"""

from .alignment import Match, align
from .streams import Streams, Text
from .translation import as_given_to_a_terminal, as_the_renderers, is_two_sided, renderers_side

__all__ = [
    "Match",
    "Streams",
    "Text",
    "align",
    "as_given_to_a_terminal",
    "as_the_renderers",
    "is_two_sided",
    "renderers_side",
]
