"""Audits many runs, on all cores."""

import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor

from ...audit import auditor as auditor
from ...audit.verdict import Audit


def audit_all(references: Sequence[str], audit: Callable[[str], Audit]) -> Iterator[Audit]:
    """In the order given. `audit` must pickle, and opens what it needs itself."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    if min(cores, len(references)) < 2 or "-" in references:
        yield from map(audit, references)
        return
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else None)
    pool = ProcessPoolExecutor(min(cores, len(references)), context, _leave_ctrl_c_to_the_parent)
    try:
        yield from pool.map(audit, references)
    finally:
        pool.shutdown(cancel_futures=True)


def _leave_ctrl_c_to_the_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
