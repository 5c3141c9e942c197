"""Waits for a program to have drawn what it is going to.

Silence says little on a loaded machine, where a program may wait long for a core. So quiet time counts
only while the program sleeps. Then a short wait is safe, and a slow machine gets a longer one.
"""

import re
import time
from collections.abc import Callable, Iterator

from .live_run import LiveRun

_BETWEEN_LOOKS = 0.01
_BUSY_FOR_GOOD = 3.0  # seconds; some programs never sleep
_letters = re.compile(r"[A-Za-z]+").findall


def let_it_rest(run: LiveRun, quiet: float, timeout: float, only_words: bool = False) -> None:
    """Until the rows have stayed the same for `quiet` seconds, or at the timeout.

    With `only_words`, a spinner may go on turning and a clock counting.
    """

    def look() -> object:
        return [_letters(row) for row in run.fingerprint()] if only_words else run.rows_since

    deadline = time.monotonic() + timeout
    while time.monotonic() < deadline:
        seen = look()
        if all(look() == seen for _ in _while_it_sleeps(run, quiet)):
            return


def await_output(run: LiveRun, since: float, timeout: float) -> bool:
    """Returns whether the program wrote after a moment. It may never do so."""
    return await_in_its_time(run, lambda: run.last_output_at > since, timeout)


def await_in_its_time(run: LiveRun, is_met: Callable[[], object], timeout: float) -> bool:
    return bool(is_met()) or any(is_met() for _ in _while_it_sleeps(run, timeout))


def _while_it_sleeps(run: LiveRun, seconds: float) -> Iterator[None]:
    """Yields now and then, until the program has slept for so long."""
    deadline = time.monotonic() + seconds + _BUSY_FOR_GOOD
    while seconds > 0 and (began := time.monotonic()) < deadline:
        time.sleep(_BETWEEN_LOOKS)
        if not run.is_busy:
            seconds -= min(time.monotonic() - began, 2 * _BETWEEN_LOOKS)
        yield
