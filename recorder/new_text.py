"""Tells text that has come since the last input from text that was there before.

That a program printed it again says nothing, since many repaint all for each key. So text is new if
there is more of it than there was, or if it has been off the screen in between. Where rows leave
no history behind, text that stands in a new place is new too.
"""

import re
from collections import Counter, deque
from collections.abc import Callable

from ..projection.terminal import View

_CLEARS = re.compile(rb"\x1b(?:\[2J|\[(?:1;1)?H\x1b\[0?J|c)")
_FRAMES_KEPT = 200


class NewText:
    def __init__(self, at_the_input: View | None = None, scrollback: int = 0) -> None:
        self._before, self._scrollback = at_the_input, scrollback
        self._frames: deque[str] = deque(maxlen=_FRAMES_KEPT)
        self._was_cleared = False

    def note_output(self, data: bytes, after_a_rest: Callable[[], str] | None) -> None:
        """Before it is applied. `after_a_rest` gives the screen, if the program had left it so."""
        self._was_cleared = self._was_cleared or bool(_CLEARS.search(data))
        if after_a_rest:
            self._frames.append(after_a_rest())

    def is_new(self, pattern: re.Pattern[str], now: View) -> bool:
        before = self._before
        if before is None or self._was_cleared or before.buffer != now.buffer:
            return True
        if not all(pattern.search(text) for text in (before.text, *self._frames)):
            return bool(pattern.search(now.text)) or _has_more(pattern, before, now)
        keeps_no_history = now.buffer == "alternate" or now.history_rows >= self._scrollback
        has_moved = keeps_no_history and _places(pattern, now) - _places(pattern, before)
        return bool(has_moved) or _has_more(pattern, before, now)


def _has_more(pattern: re.Pattern[str], before: View, now: View) -> bool:
    old, new = (Counter(m[0] for m in pattern.finditer("\n".join(v.lines))) for v in (before, now))
    return bool(new - old)


def _places(pattern: re.Pattern[str], view: View) -> set[tuple[int, int]]:
    text = view.text
    starts = (match.start() for match in pattern.finditer(text))
    return {(text.count("\n", 0, start), start - text.rfind("\n", 0, start)) for start in starts}
