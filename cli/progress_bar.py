"""Shows on stderr how far long work has got."""

import os
import sys
import threading
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import TYPE_CHECKING, TypeVar

from ..base.wording import printable

if TYPE_CHECKING:
    from rich.console import RenderableType
    from rich.progress import Progress

Item = TypeVar("Item")
_APPEARS_AFTER = 0.5
_showing = threading.RLock()


def progress(items: Iterable[Item], total: int, label: str) -> Iterable[Item]:
    """A bar, if stderr is a terminal and the work turns out to be long."""
    is_seen = sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
    return _tracked(items, total, printable(label)) if is_seen else items


@contextmanager
def out_of_the_way() -> Generator[None]:
    """For printing while work is under way."""
    with _showing:
        was_shown = hide()
        yield
        if was_shown:
            _show()


def hide() -> bool:
    """Returns whether a bar was shown."""
    with _showing:
        is_shown = bool(_bars.cache_info().currsize) and _bars().live.is_started
        if is_shown:
            with suppress(OSError):  # the terminal may have gone
                _bars().stop()
        return is_shown


@cache
def _bars() -> "Progress":
    from rich import progress
    from rich.console import Console

    class OneBar(progress.Progress):
        def get_renderables(self) -> Iterable["RenderableType"]:
            """Jobs nest, and the innermost that has lasted tells most."""
            lasting = [task for task in self.tasks if (task.elapsed or 0) >= _APPEARS_AFTER]
            yield self.make_tasks_table(lasting[-1:] or self.tasks[:1])

    return OneBar(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
        console=Console(stderr=True, width=os.get_terminal_size(2).columns or None),  # not $COLUMNS
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )


def _show() -> None:
    with _showing, suppress(OSError):
        if _bars().tasks:
            _bars().start()


def _tracked(items: Iterable[Item], total: int, label: str) -> Iterator[Item]:
    bars = _bars()
    task, delay = bars.add_task(label, total=total), threading.Timer(_APPEARS_AFTER, _show)
    delay.daemon = True
    delay.start()
    try:
        yield from bars.track(items, total, task_id=task)
    finally:
        delay.cancel()
        with _showing:
            if len(bars.tasks) == 1:
                hide()
            bars.remove_task(task)
