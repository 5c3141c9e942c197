"""Ends what a child of ours has started, and nothing else."""

import os
import signal
from contextlib import suppress
from pathlib import Path


def signal_session(leader: int, number: int) -> None:
    for pid in _family(leader):
        _send(pid, number)


def kill_session(leader: int) -> None:
    """Kill a child's whole family, without any of them seeing another one die.

    A shell would print "Killed", and a pipeline would print its result. So all are stopped first,
    parents before children, and then killed, children before parents.
    """
    stopped: list[int] = []
    while running := [pid for pid in _family(leader) if pid not in stopped]:
        for pid in running:
            _send(pid, signal.SIGSTOP)
        stopped += running
    for pid in reversed(stopped):
        _send(pid, signal.SIGKILL)


def kill_network(namespace: str) -> None:
    """Kill the processes in a network namespace that we made, named as /proc names it."""
    if namespace == str(Path("/proc/self/ns/net").readlink()):
        return
    for link in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if str((link / "ns/net").readlink()) == namespace:
                os.kill(int(link.name), signal.SIGKILL)


def _family(leader: int) -> list[int]:
    """The processes in a child's session and all their descendants, parents before children."""
    import psutil  # not needed on the way to a recorded child

    children: dict[int, list[int]] = {}
    in_session: dict[int, int] = {}  # each with its parent
    for pid in psutil.pids():
        with suppress(OSError, psutil.Error):
            parent = psutil.Process(pid).ppid()
            children.setdefault(parent, []).append(pid)
            if os.getsid(pid) == leader:
                in_session[pid] = parent
    family = [pid for pid, parent in in_session.items() if parent not in in_session]
    for pid in family:  # the list grows as it is read
        family += children.pop(pid, [])
    return family


def _send(pid: int, number: int) -> None:
    with suppress(OSError):
        os.kill(pid, number)


def is_busy(pid: int) -> bool:
    """Whether a thread of this process, or of one below it, is running or waits for a core or the disk.

    Only Linux tells that. Elsewhere no process is busy.
    """
    family = [str(pid)]
    for process in family:  # the list grows as it is read
        with suppress(OSError):
            for thread in Path("/proc", process, "task").iterdir():
                if (thread / "stat").read_bytes().rpartition(b")")[2][1:2] in (b"R", b"D"):
                    return True
                family += (thread / "children").read_text(encoding="ascii").split()
    return False
