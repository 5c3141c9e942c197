"""Has a program draw its screen afresh, and logs that as a reference for the audit."""

import re
from collections.abc import Callable

from ..store.events import Redraw
from .live_run import LiveRun
from .rest import await_output, let_it_rest

_without_numbers = re.compile(r"\d+").sub


def redraw(
    run: LiveRun, resize: Callable[[int, int], None], quiet: float, lag: float, timeout: float
) -> None:
    """One column wider and back, since narrowing would rewrap. Only on the alternate screen.

    If that changes the screen, it is done once more, later. What changes then is alive, and no fault.
    """
    screen = run.screen(history=False)
    if screen.buffer != "alternate" or run.exit_status is not None:
        return

    def rows() -> list[str]:
        return [_without_numbers("", row) for row in run.screen(history=False).text.split("\n")]

    def there_and_back() -> None:
        for columns, rest in ((screen.columns + 1, quiet / 2), (screen.columns, quiet)):
            if run.exit_status is None:
                resize(columns, screen.rows)
                await_output(run, run.last_resize_at, lag)
                let_it_rest(run, rest, timeout)
        run.append(Redraw(done=True))

    before = rows()
    run.append(Redraw())
    there_and_back()
    if rows() != before:
        there_and_back()
