"""Ends what a child of ours has started, and nothing else."""

import os
import signal
from contextlib import suppress
from pathlib import Path


def kill_session(leader: int, number: int = signal.SIGKILL) -> None:
    """Signal the processes in a child's session, and those of their children that have left it."""
    family: dict[int, tuple[int, int]] = {}
    for stat in Path("/proc").glob("[0-9]*/stat"):  # without /proc there is only the group
        with suppress(OSError, ValueError):
            _, parent, _, session = stat.read_bytes().rpartition(b")")[2].split()[:4]
            family[int(stat.parent.name)] = int(parent), int(session)
    doomed = {pid for pid, (_, session) in family.items() if session == leader}
    while more := {pid for pid, (parent, _) in family.items() if parent in doomed} - doomed:
        doomed |= more
    for pid in doomed:
        with suppress(OSError):
            os.kill(pid, number)
    with suppress(OSError):
        os.killpg(leader, number)


def kill_network(namespace: str) -> None:
    """Kill the processes in a network namespace that we made, named as /proc names it."""
    if namespace == str(Path("/proc/self/ns/net").readlink()):
        return
    for link in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if str((link / "ns/net").readlink()) == namespace:
                os.kill(int(link.name), signal.SIGKILL)
