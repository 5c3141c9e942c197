"""Tries each part that ptyscope can use on this machine, and says how to mend what does not work."""

import importlib.util
import os
import shutil
import sqlite3
import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from ..audit.configuration import Configuration
from ..base.errors import PtyscopeError
from ..base.processes import usable_cores
from ..base.progress import Progress, silent
from ..index.stores import Store
from ..projection.engines.npm import own_xterm_folder
from ..recorder.session import PtySession, why_no_resizing
from .hosts.browser import Browser, find_chromium
from .model.scripted import ScriptedModel
from .providers.installer import Program, folder_of, locate, output_of
from .providers.isolation import why_no_isolation
from .providers.launch import Launch
from .providers.profiles import Profile, Provider, load_profiles
from .user_namespaces import chromium_keeps_its_sandbox

# Each with what asks for its version.
_PROGRAMS = (
    ("node", "--version", "the xterm engine, some providers", "get it from https://nodejs.org"),
    ("npm", "--version", "the window, --install", "it comes with Node.js"),
    ("tmux", "-V", "outside --terminal tmux", "install the tmux package"),
    ("xterm", "-version", "outside --terminal xterm", "install the xterm package"),
    ("Xvfb", "-help", "outside --terminal xterm", "install the xvfb package"),
)
_TELLS_ITS_SIZE = """
import os
line = "start"
while True:
    print("got %s at %dx%d." % (line, *os.get_terminal_size(1)), flush=True)
    line = input()
"""


class Requirement(NamedTuple):
    name: str
    found: str | None  # only if it works
    needed_for: str
    remedy: str
    essential: bool
    status: Literal["ok", "missing", "failed"]  # what failed is there, and does not work


class _Part(NamedTuple):
    name: str
    needed_for: str
    trial: Callable[[], str | None]  # says what it found, or None. An error names cause and remedy
    to_get_it: str = ""
    essential: bool = False

    def tried(self) -> Requirement:
        try:
            found, remedy = self.trial(), self.to_get_it
            status = "ok" if found else "missing"
        except PtyscopeError as error:
            found, remedy, status = None, str(error), "failed"
        return Requirement(self.name, found, self.needed_for, remedy, self.essential, status)


def examine(
    store: Path, configuration: Configuration, progress: Progress = silent
) -> list[Requirement]:
    parts = list(_parts(store, configuration))
    with ThreadPoolExecutor(usable_cores()) as pool:
        return list(progress(pool.map(_Part.tried, parts), len(parts), "trying"))


def window_is_possible() -> bool:
    try:
        return bool((own_xterm_folder().is_dir() or shutil.which("npm")) and _try_the_browser())
    except PtyscopeError:
        return False


def _parts(store: Path, configuration: Configuration) -> Iterator[_Part]:
    sqlite = sqlite3.sqlite_version if sqlite3.sqlite_version_info >= (3, 34) else None
    remedy = "use a Python with SQLite 3.34 or later"
    yield _Part("SQLite", "everything", lambda: sqlite, remedy, essential=True)
    yield _Part("store", "everything", partial(_try_the_store, store), essential=True)
    yield _Part("PTY", "record, drive, lab, hunt", partial(_try_a_pty, resize=False))
    yield _Part("resizing a PTY", "steps that resize", partial(_try_a_pty, resize=True))
    for name, asking, needed_for, remedy in _PROGRAMS if os.name == "posix" else _PROGRAMS[:2]:
        yield _Part(name, needed_for, partial(_try_a_program, name, asking), remedy)
    xterm = str(own_xterm_folder()) if own_xterm_folder().is_dir() else None
    remedy = "npm fetches it on first need"
    yield _Part("xterm.js", "the window, the xterm engine", lambda: xterm, remedy)
    ghostty = "installed" if importlib.util.find_spec("pyghostty") else None
    remedy = "install ptyscope with its ghostty extra"
    yield _Part("pyghostty", "the ghostty engine", lambda: ghostty, remedy)
    if os.name != "posix":
        return
    remedy = "install Chromium or Chrome, or set PTYSCOPE_CHROMIUM"
    yield _Part("Chromium", "the lab's window", _try_the_browser, remedy)
    no_isolation = why_no_isolation()
    name = "sandbox-exec" if sys.platform == "darwin" else "network namespace"
    yield _Part(name, "lab --scripted", partial(_judge_the_isolation, no_isolation))
    for name, profile in load_profiles(configuration.providers).items():
        trial = partial(_try_a_cli, profile, no_isolation is None)
        if profile.account and profile.install:
            remedy = f"ptyscope lab --scripted --install --provider {name}"
            yield _Part(f"{name} {profile.install.version}", "lab --scripted", trial, remedy)
        elif profile.account:
            untried = "" if profile.tried else "; this profile is untried"
            yield _Part(name, "lab --real", trial, f"install it from its maker{untried}")


def _try_the_store(store: Path) -> str:
    with Store(store) as opened:
        return f"{store} ({len(opened.runs())} runs)"


def _try_a_program(name: str, asking: str) -> str | None:
    path = shutil.which(name)
    try:
        if path:
            output_of([path, asking])
    except PtyscopeError as error:
        raise PtyscopeError(f"{error}. Install {name} again") from None
    return path


def _try_a_pty(resize: bool) -> str:
    if resize and (reason := why_no_resizing()):
        raise PtyscopeError(f"{reason}, so each step that resizes is skipped. Use WSL for those")
    command, doing = [sys.executable, "-I", "-c", _TELLS_ITS_SIZE], "starting a program"
    try:
        with (
            tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
            PtySession(command, size=(70, 20), store=Path(folder, "trial.db")) as session,
        ):
            doing = "output"
            session.wait_for("got start at 70x20.")
            doing = "input"
            session.send("this\r")
            session.wait_for("got this at 70x20.")
            if resize:
                doing = "a resize"
                session.resize(90, 30)
                session.send("that\r")
                session.wait_for("got that at 90x30.")
    except PtyscopeError as error:
        remedy = "Check that /dev/pts is mounted" if os.name == "posix" else "Use WSL"
        raise PtyscopeError(f"{doing} failed: {str(error).splitlines()[0]}. {remedy}") from None
    return "the program saw its new size" if resize else "output and input work"


def _try_the_browser() -> str | None:
    if not (path := find_chromium()):
        return None
    with closing(Browser(headed=False, on_report=lambda _: None)) as browser:
        browser.evaluate("1")
    return path if chromium_keeps_its_sandbox() else f"{path}, without its own sandbox as root"


def _judge_the_isolation(why_not: str | None) -> str:
    if why_not:
        raise PtyscopeError(why_not)
    return "from inside, another port of ours is out of reach"


def _try_a_cli(profile: Profile, can_isolate: bool) -> str | None:
    """Ask it for its version, as a scripted run would start it."""
    provider = Provider(profile, profile.default_mode)
    if profile.install:
        folder = folder_of(profile, profile.install.version)
        if not folder.is_dir():
            return None
        program = locate(provider, scripted=True, fetch=False, say=print)
        where = str(folder)
        remedy = f"Delete {folder}, and run `ptyscope lab --scripted --install --provider {profile.name}`"
    elif where := shutil.which(profile.command[0]):
        program, remedy = Program(where, None), "Install it again"
    else:
        return None
    if not can_isolate:
        return f"{where} (not run, since it could reach the network)"
    try:
        with closing(Launch(provider, program, ScriptedModel(), None, isolated=True)) as launch:
            launch.try_out()
    except PtyscopeError as error:
        raise PtyscopeError(f"{error}. {remedy}") from None
    return where
