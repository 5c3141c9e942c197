"""What this machine has of the parts that ptyscope can use, and how to get the rest."""

import importlib.util
import os
import shutil
import sqlite3
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ..audit.configuration import Configuration
from ..base.errors import PtyscopeError
from ..index.stores import Store
from ..projection.engines.npm import own_xterm_folder


class Requirement(NamedTuple):
    name: str
    found: str | None
    needed_for: str
    remedy: str
    essential: bool = False


def examine(store: Path, configuration: Configuration) -> Iterator[Requirement]:
    recent = sqlite3.sqlite_version_info >= (3, 34)
    yield Requirement(
        "SQLite",
        sqlite3.sqlite_version if recent else None,
        "everything",
        "use a Python with SQLite 3.34 or later",
        True,
    )
    try:
        with Store(store) as opened:
            yield Requirement(
                "store", f"{store} ({len(opened.runs())} runs)", "everything", "", True
            )
    except PtyscopeError as error:
        yield Requirement("store", None, "everything", str(error), True)
    for name, needed_for, remedy in (
        ("node", "the xterm engine, some providers", "install Node.js from https://nodejs.org"),
        ("npm", "the window, --install", "it comes with Node.js"),
        ("tmux", "outside --terminal tmux", "install the tmux package"),
        ("xterm", "outside --terminal xterm", "install the xterm package"),
        ("Xvfb", "outside --terminal xterm", "install the xvfb package"),
    ):
        yield Requirement(name, shutil.which(name), needed_for, remedy)
    xterm = str(own_xterm_folder()) if own_xterm_folder().is_dir() else None
    yield Requirement(
        "xterm.js", xterm, "the window, the xterm engine", "npm fetches it on first need"
    )
    ghostty = "installed" if importlib.util.find_spec("pyghostty") else None
    yield Requirement(
        "pyghostty", ghostty, "the ghostty engine", "install ptyscope with its ghostty extra"
    )
    yield Requirement("PTY", "yes" if os.name == "posix" else None, "record, lab", "use WSL")
    if os.name == "posix":
        yield from _examine_lab(configuration)


def window_is_possible() -> bool:
    from .hosts.browser import find_chromium

    return bool(find_chromium() and (own_xterm_folder().is_dir() or shutil.which("npm")))


def _examine_lab(configuration: Configuration) -> Iterator[Requirement]:
    from .hosts.browser import find_chromium
    from .providers.installer import folder_of, require_runtimes
    from .providers.launch import why_no_namespace
    from .providers.profiles import load_profiles

    remedy = "install Chromium or Chrome, or set PTYSCOPE_CHROMIUM"
    yield Requirement("Chromium", find_chromium(), "the lab's window", remedy)
    reason = why_no_namespace()
    remedy = f"{reason}; allow unprivileged user namespaces, or use --allow-network"
    if sys.platform != "linux":
        remedy = "only Linux has them; use --allow-network, or run it in a Linux container"
    yield Requirement("network namespace", None if reason else "yes", "lab --scripted", remedy)
    for name, profile in load_profiles(configuration.providers).items():
        if profile.account and (recipe := profile.install):
            folder = folder_of(profile, recipe.version)
            found, remedy = folder.is_dir(), f"ptyscope lab --scripted --install --provider {name}"
            try:
                require_runtimes(name, recipe)
            except PtyscopeError as error:
                found, remedy = False, str(error)
            yield Requirement(
                f"{name} {recipe.version}", str(folder) if found else None, "lab --scripted", remedy
            )
        elif profile.account:
            remedy = "install it from its maker"
            if not profile.tried:
                remedy += "; this profile is untried"
            yield Requirement(name, shutil.which(profile.command[0]), "lab --real", remedy)
