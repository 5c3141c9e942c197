"""Clocks and inputs for the benchmarks."""

import random
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from ptyscope.api import Run, load_run
from support import AGENTS

PTYSCOPE = str(Path(sys.executable).with_name("ptyscope"))


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def best(work: Callable[[], object], times: int = 3) -> float:
    return min(seconds(work) for _ in range(times))


def quietly(command: Sequence[object], **options: object) -> None:
    nowhere = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL}
    subprocess.run([str(word) for word in command], check=True, **nowhere | options)


def agent_runs() -> list[Run]:
    return [load_run(path) for path in sorted(AGENTS.glob("*.gz"))]


def plain_text(size: int, longest: int = 100) -> bytes:
    """Lines of words, all different, from a third of `longest` up to it."""
    source = random.Random(0)
    words = " ".join("".join(source.choices("etaoinshrdlu", k=n % 9 + 1)) for n in range(5000))
    lines, total = [], 0
    while total < size:
        start = source.randrange(len(words) - longest)
        line = f"{len(lines)} {words[start : start + longest]}"
        lines.append(line[: source.randint(longest // 3, longest)] + "\r\n")
        total += len(lines[-1])
    return "".join(lines).encode()
