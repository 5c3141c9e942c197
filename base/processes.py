"""Audits many runs, on all cores. On Windows, where a pool of processes is untried, on one."""

import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

Result = TypeVar("Result")


def audit_all(references: Sequence[str], audit: Callable[[str], Result]) -> Iterator[Result]:
    """In the order given. `audit` must pickle, and opens what it needs itself."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    if min(cores, len(references)) < 2 or "-" in references or os.name != "posix":
        yield from map(audit, references)
        return
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    from ..audit import auditor as auditor  # once, before the workers are forked

    context = multiprocessing.get_context("fork" if sys.platform == "linux" else None)
    pool = ProcessPoolExecutor(min(cores, len(references)), context, _leave_ctrl_c_to_the_parent)
    try:
        yield from pool.map(audit, references)
    finally:
        pool.shutdown(cancel_futures=True)


def _leave_ctrl_c_to_the_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
