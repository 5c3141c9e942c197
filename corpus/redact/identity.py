"""Asks this machine for the names that must not reach a fixture."""

import getpass
import os
import re
import socket
import subprocess
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from .privacy import Identity


def local_identity(folders: Iterable[Path]) -> Identity:
    """The repositories are those that hold any of these folders."""
    accounts = [os.environ.get(name, "") for name in ("USER", "LOGNAME", "USERNAME")]
    with suppress(OSError, KeyError, ImportError):
        accounts.append(getpass.getuser())
    repositories: list[str] = []
    for folder in folders:
        existing = next(
            place for place in (folder.absolute(), *folder.absolute().parents) if place.is_dir()
        )
        if top := _git(existing, "rev-parse", "--show-toplevel"):
            remotes = _git(existing, "config", "--get-regexp", r"^remote\..*\.url$")
            repositories += [
                Path(top).name,
                *re.findall(r"([^/:\s]+?)(?:\.git)?/?$", remotes, re.M),
            ]
            accounts += [_git(existing, "config", key) for key in ("user.name", "user.email")]
    host, home = socket.gethostname(), os.environ.get("HOME", "").rstrip("/")
    return Identity(tuple(accounts), (host, host.partition(".")[0]), tuple(repositories), (home,))


def _git(folder: Path, *arguments: str) -> str:
    with suppress(OSError):
        done = subprocess.run(
            ["git", *arguments], cwd=folder, capture_output=True, stdin=subprocess.DEVNULL
        )
        return done.stdout.decode(errors="replace").strip()
    return ""
