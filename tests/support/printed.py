"""Ordinary files, as a terminal gets them when they are only printed."""

import sysconfig
from pathlib import Path

from ptyscope.store.events import Input, ProcessEnded, ProcessStarted
from support import ROOT

LIBRARY = Path(sysconfig.get_path("stdlib"))
FILES = [
    *sorted(LIBRARY.glob("*.py")),
    *sorted(LIBRARY.glob("[a-e]*/*.py"))[::2],
    *sorted((ROOT / "docs").rglob("*.md")),
    *sorted((ROOT / "tests/data/screens").rglob("*.txt"))[::4],  # spinners, boxes and prompts
    *sorted((ROOT / "audit").rglob("*.*s")),
]


def printed(path, read, most=30_000):
    """As a PTY passes it on, in reads of some size."""
    data = path.read_bytes()[:most].rpartition(b"\n")[0].replace(b"\n", b"\r\n") + b"\r\n"
    return [data[at : at + read] for at in range(0, len(data), read)]


def by_itself(path):
    return [ProcessStarted(), *printed(path, 4095), ProcessEnded(0)]


def twice_in_a_shell(path):
    command = ["\x1b[?2004h~$ ", Input(b"*\r"), "cat it\r\n\x1b[?2004l\r"]
    reads = printed(path, 700, 8000)
    return ["\x1b[c", *command, *reads, (61, 20), *command, *reads, command[0]]
