"""Processes that run trials. However the hunt ends, each first ends all that it has started."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, ProcessPoolExecutor
from typing import Any, TypeVar

from ...base.processes import ENDING_SIGNALS

Value = TypeVar("Value")
_is_ending = False  # in a worker
_at_work = threading.Lock()


class Workers:
    def __init__(self, count: int) -> None:
        context = multiprocessing.get_context("fork" if sys.platform == "linux" else None)
        others = set(multiprocessing.active_children())
        self.count, self._pool = count, ProcessPoolExecutor(count, context, _begin)
        self._pool.submit(int).result()
        self._others = others

    def submit(self, job: Callable[..., Value], *arguments: Any) -> Future[Value]:
        return self._pool.submit(_do, job, *arguments)

    def close(self) -> None:
        for process in set(multiprocessing.active_children()) - self._others:
            process.terminate()
        self._pool.shutdown(cancel_futures=True)


def _begin() -> None:
    for number in ENDING_SIGNALS:  # the hunt gets those too, and decides
        signal.signal(number, lambda _number, _frame: None)
    signal.signal(signal.SIGTERM, _end_the_job)
    threading.Thread(target=_end_with_the_hunt, daemon=True).start()


def _do(job: Callable[..., Value], *arguments: Any) -> Value:
    with _at_work:
        if _is_ending:
            raise SystemExit
        return job(*arguments)


def _end_the_job(number: int, _frame: object) -> None:
    """It unwinds, and the worker then waits to be shut down."""
    global _is_ending
    was_ending, _is_ending = _is_ending, True
    if _at_work.locked() and not was_ending:
        raise SystemExit(128 + number)


def _end_with_the_hunt() -> None:
    """For a hunt that was killed."""
    if sys.platform == "win32" and (hunt := multiprocessing.parent_process()):
        hunt.join()
        os._exit(1)  # and the program's job ends with this process
    parent = os.getppid()
    while os.getppid() == parent:
        threading.Event().wait(0.5)
    os.kill(os.getpid(), signal.SIGTERM)
    threading.Event().wait(0.5)
    with _at_work:
        os._exit(1)
