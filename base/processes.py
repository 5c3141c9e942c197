"""Does one job for many inputs, on all cores. On Windows, where a pool of processes is untried, on one."""

import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
_HANGING_UP = signal.SIGBREAK if sys.platform == "win32" else signal.SIGHUP
ENDING_SIGNALS = (signal.SIGTERM, _HANGING_UP, signal.SIGINT)


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def map_on_all_cores(job: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """In the order given. `job` must pickle, and opens what it needs itself."""
    workers = min(usable_cores(), len(items))
    if workers < 2 or os.name != "posix":
        yield from map(job, items)
        return
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    context = multiprocessing.get_context("fork" if sys.platform == "linux" else None)
    pool = ProcessPoolExecutor(workers, context, _leave_ctrl_c_to_the_parent)
    try:
        yield from pool.map(job, items)
    finally:
        pool.shutdown(cancel_futures=True)


def _leave_ctrl_c_to_the_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
