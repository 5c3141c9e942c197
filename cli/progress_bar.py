"""Shows on stderr how far long work has got.

A thread of its own draws it, so it appears even while one item takes long. Jobs may nest, and follow
each other closely: the time before the bar appears counts from the first of them.
"""

import os
import sys
import threading
import time
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import TypeVar

Item = TypeVar("Item")

_APPEARS_AFTER, _DRAWN_EVERY, _LONGEST_BAR = 0.5, 0.1, 40


@dataclass(slots=True, eq=False)
class _Job:
    label: str
    total: int
    began: float
    done: int = 0

    def line(self, columns: int) -> str:
        from rich.cells import cell_len, set_cell_size

        share, seconds = min(self.done / max(self.total, 1), 1), time.monotonic() - self.began
        figures = f"{share:4.0%} {int(seconds) // 60}:{int(seconds) % 60:02}"
        length = min(max(columns - cell_len(self.label) - len(figures) - 3, 0), _LONGEST_BAR)
        bar = "━" * round(share * length) + "─" * (length - round(share * length))
        line = f"{self.label} {bar} {figures}"
        return set_cell_size(line, min(cell_len(line), columns - 1))


class _Bar:
    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.jobs: list[_Job] = []
        self._is_drawn = self._has_a_thread = False
        self._busy_since = self._idle_since = 0.0

    def begin(self, job: _Job) -> None:
        with self.lock:
            if not self.jobs and job.began - self._idle_since > _APPEARS_AFTER:
                self._busy_since = job.began
            self.jobs.append(job)
            if not self._has_a_thread:
                self._has_a_thread = True
                threading.Thread(target=self._keep_drawing, daemon=True).start()

    def end(self, job: _Job) -> None:
        with self.lock:
            if job in self.jobs:
                self.jobs.remove(job)
            if not self.jobs:
                self._idle_since = time.monotonic()
                self.erase()

    def erase(self) -> None:
        if self._is_drawn:
            self._is_drawn = False
            _write("\r\x1b[K")

    def _keep_drawing(self) -> None:
        while True:
            time.sleep(_DRAWN_EVERY)
            with self.lock:
                now = time.monotonic()
                if not self.jobs:
                    self._has_a_thread = False
                    return
                if now - self._busy_since >= _APPEARS_AFTER:
                    # The innermost job that has lasted tells most.
                    lasting = [job for job in self.jobs if now - job.began >= _APPEARS_AFTER]
                    job = lasting[-1] if lasting else self.jobs[0]
                    with suppress(OSError):
                        columns = os.get_terminal_size(sys.stderr.fileno()).columns or 80
                        _write(f"\r{job.line(columns)}\x1b[K")
                        self._is_drawn = True


_bar = _Bar()


def track(items: Iterable[Item], total: int, label: str) -> Iterator[Item]:
    if os.environ.get("TERM") == "dumb":
        yield from items
        return
    job = _Job(label, total, time.monotonic())
    _bar.begin(job)
    try:
        for item in items:
            yield item
            job.done += 1
    finally:
        _bar.end(job)


@contextmanager
def out_of_the_way() -> Generator[None]:
    """For printing a line while a job is under way."""
    with _bar.lock:
        _bar.erase()
        yield


def end_all() -> None:
    """An error or an interrupt leaves its jobs unfinished."""
    for job in _bar.jobs[:]:
        _bar.end(job)


def _write(text: str) -> None:
    with suppress(OSError, ValueError):
        sys.stderr.write(text)
        sys.stderr.flush()
