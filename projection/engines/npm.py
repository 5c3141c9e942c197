"""Fetches JavaScript packages into the user's cache folder. None is committed here."""

import hashlib
import os
import shutil
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

import platformdirs

from ...store.base.errors import PtyscopeError
from .engine import MissingEngineError

_MANIFESTS = Path(__file__).parent / "xterm-lock"


def cache_folder() -> Path:
    if chosen := os.environ.get("PTYSCOPE_CACHE"):
        return Path(chosen).absolute()
    # On macOS and Windows this is not the system's place, but a cache that is there is still used.
    as_on_linux = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "ptyscope"
    if as_on_linux.is_dir():
        return as_on_linux
    return platformdirs.user_cache_path("ptyscope", appauthor=False)


def own_xterm_folder() -> Path:
    lock = (_MANIFESTS / "package-lock.json").read_bytes()
    return cache_folder() / f"xterm-{hashlib.sha256(lock).hexdigest()[:12]}"


def xterm_modules(app: Path | None = None) -> Path:
    """The `node_modules` that holds xterm.js: an app's, or ours, installed on first need."""
    if app is None:
        folder = own_xterm_folder()
        if not folder.is_dir():
            install(folder, ["ci"], {file.name: file.read_text() for file in _MANIFESTS.iterdir()})
        return folder / "node_modules"
    app = app.absolute()
    for modules in (app / "node_modules", app, app.parent, app.parent.parent):
        if any((modules / name).is_dir() for name in ("@xterm/xterm", "@xterm/headless")):
            return modules
    raise PtyscopeError(f"{app} has no node_modules/@xterm; run `npm install` there first")


def install(folder: Path, arguments: Sequence[str], files: Mapping[str, str]) -> None:
    """Run npm in a new folder, which appears only once it is whole. No package's script is run."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    draft = Path(tempfile.mkdtemp(prefix=".installing-", dir=folder.parent))
    try:
        for name, text in files.items():
            (draft / name).write_text(text)
        run_npm([*arguments, "--ignore-scripts", "--no-audit", "--no-fund"], draft)
        try:
            draft.rename(folder)
        except OSError:
            if not folder.is_dir():  # otherwise another process was quicker
                raise
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def run_npm(arguments: Sequence[str], folder: Path | None = None) -> str:
    npm = shutil.which("npm")
    if npm is None:
        raise MissingEngineError("this needs npm, which comes with Node.js: https://nodejs.org")
    done = subprocess.run(
        [npm, *arguments], cwd=folder, capture_output=True, text=True, stdin=subprocess.DEVNULL
    )
    if done.returncode:
        said = " ".join(done.stderr.replace("npm error", "").split()[:40])
        raise MissingEngineError(f"`npm {' '.join(arguments[:2])}` failed: {said}")
    return done.stdout
