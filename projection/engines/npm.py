"""Fetches JavaScript packages into the user's cache folder. None is committed here."""

import hashlib
import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import platformdirs

from ...base.errors import PtyscopeError
from .engine import MissingEngineError

_MANIFESTS = Path(__file__).parent / "xterm-lock"
_CORES = ("xterm", "headless")


def cache_folder() -> Path:
    if chosen := os.environ.get("PTYSCOPE_CACHE"):
        return Path(chosen).absolute()
    # On macOS and Windows this is not the system's place, but a cache that is there is still used.
    as_on_linux = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "ptyscope"
    if as_on_linux.is_dir():
        return as_on_linux
    return platformdirs.user_cache_path("ptyscope", appauthor=False)


def own_xterm_folder(version: str = "6.0") -> Path:
    lock = (_MANIFESTS / version / "package-lock.json").read_bytes()
    return cache_folder() / f"xterm-{hashlib.sha256(lock).hexdigest()[:12]}"


def xterm_modules(app: Path | None = None, version: str = "6.0") -> Path:
    """The `node_modules` that holds xterm.js: an app's, or ours, installed on first need."""
    if app is None:
        folder, files = own_xterm_folder(version), (_MANIFESTS / version).iterdir()
        if not folder.is_dir():
            install(folder, ["ci"], {file.name: file.read_text(encoding="utf-8") for file in files})
        return folder / "node_modules"
    app = app.absolute()
    for folder in (app, *app.parents):  # a workspace keeps its modules further up
        modules = folder if folder.name == "node_modules" else folder / "node_modules"
        if any((modules / name).is_dir() for core in _CORES for name in _names_of(core)):
            return modules
    raise PtyscopeError(
        f"neither {app} nor a folder above has xterm.js in its node_modules; run `npm install` first"
    )


def find_package(modules: Path, name: str) -> Path | None:
    """A package such as "xterm" or "addon-fit", by its present name or its old one."""
    for folder in modules.parents:
        for candidate in _names_of(name):
            if (package := folder / "node_modules" / candidate).is_dir():
                return package
    return None


def version_of(package: Path) -> str:
    try:
        return str(json.loads((package / "package.json").read_text(encoding="utf-8"))["version"])
    except (OSError, ValueError, LookupError, TypeError):
        raise PtyscopeError(f"{package} has no package.json with a version") from None


def _names_of(name: str) -> tuple[str, str]:
    return f"@xterm/{name}", name if name == "xterm" else f"xterm-{name}"


def install(
    folder: Path,
    arguments: Sequence[str],
    files: Mapping[str, str],
    check: Callable[[Path], None] = lambda _: None,
) -> None:
    """Run npm in a new folder, which appears only once it is whole. No package's script is run."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    draft = Path(tempfile.mkdtemp(prefix=".installing-", dir=folder.parent))
    try:
        for name, text in files.items():
            (draft / name).write_text(text)
        run_npm(
            [*arguments, "--include=optional", "--ignore-scripts", "--no-audit", "--no-fund"], draft
        )
        check(draft)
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
