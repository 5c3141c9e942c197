"""The recorder beside reading and discarding, `script` and asciinema. Each runs in a real PTY."""

import os
import pty
import shlex
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import chdir, contextmanager, suppress
from functools import partial
from pathlib import Path

from measuring import PTYSCOPE, best, plain_text, quietly, seconds
from recorder.test_nothing_lost import kill_at_a_random_moment

from ptyscope.store.sqlite import database

_DEPENDENCIES = (
    "import alembic.command, psutil, pydantic.main, pyte, rich.console, sqlalchemy, typer, wcwidth"
)


def recorders(scratch: Path, program: list[str]) -> dict[str, list[str]]:
    line, asciinema = shlex.join(program), str(Path(sys.executable).with_name("asciinema"))
    return {
        "read and discard": program,
        "script": ["script", "-q", "-c", line, str(scratch / "typescript")],
        "asciinema": [asciinema, "rec", "-q", "--overwrite", "-c", line, str(scratch / "a.cast")],
        "ptyscope": [
            PTYSCOPE,
            "record",
            "-q",
            "--store",
            str(scratch / "store.db"),
            "--",
            *program,
        ],
    }


@contextmanager
def in_a_terminal(command: list[str]) -> Iterator[tuple[int, int]]:
    pid, terminal = pty.fork()
    if not pid:
        os.execvpe(command[0], command, {**os.environ, "LANG": "C.UTF-8"})
    try:
        yield pid, terminal
    finally:
        os.close(terminal)
        os.waitpid(pid, 0)


def drain(command: list[str]) -> int:
    """Returns the peak memory in MB."""
    peak = reads = 0
    with in_a_terminal(command) as (pid, terminal), suppress(OSError):
        while os.read(terminal, 1 << 16):
            if (reads := reads + 1) % 500 == 0:
                status = Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2]
                peak = max(peak, int((status.split() or [0])[0]) // 1024)
    return peak


def throughput(scratch: Path) -> None:
    (scratch / "text").write_bytes(plain_text(100_000_000).replace(b"\r", b""))
    commands = recorders(scratch, ["cat", str(scratch / "text")])
    rounds = [
        {name: seconds(partial(drain, each)) for name, each in commands.items()} for _ in range(7)
    ]
    for name in commands:  # they take turns, since the machine's speed drifts
        ratios = sorted(times[name] / times["script"] for times in rounds)
        took = statistics.median(times[name] for times in rounds)
        print(
            f"{name:17} {took:5.2f} s  {ratios[3]:.2f} x script ({ratios[0]:.2f} to {ratios[-1]:.2f})"
        )
    print(f"stored bytes for each byte: {(scratch / 'store.db').stat().st_size / 7e8:.2f}")
    peaks = [
        drain(recorders(scratch, ["cat", *[str(scratch / "text")] * n])["ptyscope"]) for n in (1, 4)
    ]
    print(f"peak memory: {peaks[0]} MB for 100 MB, {peaks[1]} MB for 400 MB")


def echo(scratch: Path) -> None:
    """The median round trip of one key, over rounds that take the recorders in turn."""
    program = ["sh", "-c", "stty raw -echo; printf ready; exec dd bs=1 count=300 2>/dev/null"]
    trips: dict[str, list[int]] = {}
    for _ in range(4):
        for name, command in recorders(scratch, program).items():
            with in_a_terminal(command) as (_, terminal):
                while b"ready" not in os.read(terminal, 999):
                    pass
                for _ in range(300):
                    time.sleep(0.003)
                    began = time.perf_counter_ns()
                    os.write(terminal, b"x")
                    os.read(terminal, 1)
                    trips.setdefault(name, []).append(time.perf_counter_ns() - began)
    medians = {name: statistics.median(times) for name, times in trips.items()}
    for name, median in medians.items():
        print(f"{name:17} {median / 1000:4.0f} µs  {median / medians['script']:.2f} x script")


def start(scratch: Path) -> None:
    def to_the_child(store: str) -> float:
        command = [PTYSCOPE, "record", "--store", scratch / store, "--", "date", "+%s.%N"]
        began = time.time()
        return float(subprocess.check_output(command, stdin=subprocess.DEVNULL)) - began

    imports = best(partial(quietly, [sys.executable, "-c", _DEPENDENCIES]), 9)
    times = {
        "--help": best(partial(quietly, [PTYSCOPE, "--help"]), 9),
        "record, to its child": min(to_the_child("same.db") for _ in range(9)),
        "the same on a new store": min(to_the_child(f"{n}.db") for n in range(9)),
    }
    for name, took in times.items():
        print(
            f"{name:24} {took * 1000:4.0f} ms  {took / imports:.2f} of importing all dependencies"
        )


def kill(scratch: Path) -> None:
    """Every second kill is under a flood. Each store is verified too."""
    lacking: list[float] = []
    with chdir(scratch):
        for seed in range(50):
            lacking.append(kill_at_a_random_moment("store.db", seed))
            for file in scratch.glob("store.db*"):
                if file.is_file():
                    file.unlink()
    print(f"50 of 50 intact; lacking at most {max(lacking) * 1000:.0f} ms")


def waiting(scratch: Path) -> None:
    """The longest that a recorder would wait for the store during each long job."""
    store, text = scratch / "store.db", scratch / "text.120x40.raw"
    text.write_bytes(plain_text(40_000_000))
    database.prepare(store)
    for job in (
        ["import", text, "--name", "first"],
        ["search", "0 "],
        ["import", text, "--name", "second"],
        ["store", "merge", store, "--store", scratch / "merged.db"],
        ["store", "prune", "first", "--yes"],
    ):
        locked = scratch / "merged.db" if "merge" in job else store
        command = [PTYSCOPE, "--store", store, *job]
        began, longest = time.perf_counter(), 0.0
        with subprocess.Popen(
            command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        ) as work:
            while work.poll() is None:
                asked = time.perf_counter()
                with database.commit_lock(locked, 60):
                    longest = max(longest, time.perf_counter() - asked)
                time.sleep(0.025)
        took = time.perf_counter() - began
        name = job[1] if job[0] == "store" else job[0]
        print(f"{name:8} {took:6.1f} s, longest wait {longest:.2f} s ({longest / took:.1%})")
