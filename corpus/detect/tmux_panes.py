"""Reads the panes of a running tmux, and changes nothing in it."""

import shutil
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from ...base.errors import PtyscopeError

_FIELDS = "#{pane_id} #{pane_pid} #{pane_dead} #{session_name}:#{window_index}.#{pane_index}\t#{pane_title}"


class TmuxError(PtyscopeError):
    pass


class Pane(NamedTuple):
    id: str  # such as %3
    pid: int
    place: str  # such as work:1.0
    title: str


class Tmux:
    def __init__(self, socket: Path | None) -> None:
        """By default it is the server that `tmux` itself would talk to."""
        if not shutil.which("tmux"):
            raise PtyscopeError("tmux is not on PATH; name a RUN to watch a recording instead")
        self._command = ["tmux", "-u", *(["-S", str(socket)] if socket else [])]

    def panes(self) -> list[Pane]:
        """Those whose process is alive, each once although a window may be in several sessions."""
        found: dict[str, Pane] = {}
        for line in self._ask("list-panes", "-a", "-F", _FIELDS).split("\n")[:-1]:
            id, pid, dead, rest = line.split(" ", 3)
            place, _, title = rest.partition("\t")
            if dead != "1":
                found.setdefault(id, Pane(id, int(pid), place, title))
        return list(found.values())

    def id_of(self, target: str) -> str:
        self._ask("capture-pane", "-p", "-t", target)  # display-message would take any target
        return self._ask("display-message", "-p", "-t", target, "#{pane_id}").strip()

    def screen(self, pane: Pane) -> str:
        return self._ask("capture-pane", "-p", "-J", "-t", pane.id)

    def _ask(self, *words: str) -> str:
        done = subprocess.run(
            [*self._command, *words], capture_output=True, stdin=subprocess.DEVNULL
        )
        if done.returncode:
            raise TmuxError(f"tmux: {done.stderr.decode(errors='replace').strip()}")
        return done.stdout.decode(errors="replace")


def commands_under(pids: list[int]) -> dict[int, list[list[str]]]:
    """For each of these processes, its command line and those of all below it, the highest first."""
    children: dict[int, list[int]] = {}
    for pid in psutil.pids():
        with suppress(psutil.Error):
            children.setdefault(psutil.Process(pid).ppid(), []).append(pid)
    found: dict[int, list[list[str]]] = {}
    for top in pids:
        family, found[top] = [top], []
        for pid in family:
            family += children.get(pid, [])
            with suppress(psutil.Error):
                found[top].append(psutil.Process(pid).cmdline())
    return found
