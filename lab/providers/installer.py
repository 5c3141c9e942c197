"""Finds a provider's executable and its exact version, and fetches it if asked to."""

import json
import platform
import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from importlib.metadata import version as version_of
from pathlib import Path
from typing import NamedTuple

from ...base.control_sequences import SEQUENCE
from ...base.errors import PtyscopeError
from ...base.versions import version_order
from ...projection.engines.npm import cache_folder, install, run_npm
from .profiles import ON_PATH, SAMPLE, Install, Profile, Provider

_VERSION = re.compile(r"\d+\.\d+(?:\.\d+)?(?:-[\w.]+)?")
_AN_ERROR = re.compile(r"[\w.]*[Ee]rror\b")  # as it begins a line of a stack trace
_MACHINES = {"x86_64": "x64", "aarch64": "arm64"}
_PLATFORM = f"{sys.platform}-{_MACHINES.get(platform.machine(), platform.machine())}"  # as in npm
_PATIENCE = 60


class Program(NamedTuple):
    executable: str | None  # None: the profile's command is run as it stands
    version: str | None  # None: ask the executable


def locate(provider: Provider, scripted: bool, fetch: bool, say: Callable[[str], None]) -> Program:
    """With the user's account it is the user's own CLI. A scripted run uses our pinned copy."""
    profile, wanted = provider.profile, provider.version
    if not profile.account:
        return Program(None, version_of("ptyscope") if profile.name == SAMPLE else None)
    recipe, on_path = profile.install, shutil.which(profile.command[0])
    if recipe is None and wanted not in (None, ON_PATH):
        raise PtyscopeError(f"{profile.name} has no [install] recipe, so no version can be chosen")
    if recipe is None or wanted == ON_PATH or (on_path and not scripted and not wanted):
        if on_path is None:
            raise PtyscopeError(
                f"{profile.command[0]} is not on PATH; install {profile.name} first"
            )
        return Program(str(Path(on_path).absolute()), None)
    version = wanted or recipe.version
    if not re.fullmatch(r"[\w][\w.+-]*", version):
        raise PtyscopeError(f'"{version}" is not a version or a tag')
    version = tagged_version(recipe, version) or version
    if fetch and not re.fullmatch(r"\d+\.\d+\.\d+.*", version):
        versions = json.loads(
            run_npm(["view", f"{recipe.package}@{version}", "version", "--json"]) or "0"
        )
        if not versions:
            raise PtyscopeError(f"npm has no {recipe.package}@{version}")
        version = str(versions) if isinstance(versions, str) else str(versions[-1])
    recipe = profile.at(version).install or recipe
    require_runtimes(profile.name, recipe)
    folder = folder_of(profile, version)
    check = partial(_require_its_platform_package, recipe.package)
    if folder.is_dir():
        try:
            check(folder)
        except PtyscopeError as error:
            if not fetch:
                command = f"ptyscope lab --scripted --install --provider {profile.name}@{version}"
                raise PtyscopeError(f"{error}; `{command}` fetches it again") from None
            shutil.rmtree(folder, ignore_errors=True)
    if not folder.is_dir():
        if not fetch:
            raise PtyscopeError(
                f"{profile.name} {version} is not installed; add --install to fetch it, "
                f"or name the one on PATH as {profile.name}@{ON_PATH}"
            )
        say(f"installing {recipe.package}@{version} into {folder}")
        install(folder, ["install", f"{recipe.package}@{version}"], {"package.json": "{}"}, check)
    inside = recipe.executable.replace("${platform}", _PLATFORM)
    for executable in (inside, f".bin/{profile.command[0]}"):  # older releases had no native build
        if (path := folder / "node_modules" / executable).exists():
            return Program(str(path), version)
    raise PtyscopeError(f"{recipe.package}@{version} has no {inside}; its profile needs updating")


def folder_of(profile: Profile, version: str) -> Path:
    return cache_folder() / "providers" / f"{profile.name}-{version}"


def _require_its_platform_package(package: str, folder: Path) -> None:
    """A CLI's native build is an optional dependency, which npm leaves out with no error."""
    modules = folder / "node_modules"
    if not (manifest := modules / package / "package.json").is_file():
        raise PtyscopeError(f"{package} is missing from {modules}")
    optional = json.loads(manifest.read_text(encoding="utf-8")).get("optionalDependencies", {})
    ours = sorted(name for name in optional if _PLATFORM in name)
    places = (modules, modules / package / "node_modules")
    if ours and not any((place / name).is_dir() for name in ours for place in places):
        raise PtyscopeError(f"npm left out {ours[0]}, which {package} needs on this machine")


def output_of(
    command: list[str], environment: dict[str, str] | None = None, cwd: Path | None = None
) -> str:
    """Of a command that should end at once, and well."""
    try:
        done = subprocess.run(
            command,
            env=environment,
            cwd=cwd,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_PATIENCE,
        )
    except OSError as error:
        raise PtyscopeError(f"it cannot be run: {error.strerror}") from None
    except subprocess.TimeoutExpired:
        raise PtyscopeError(f"`{command[-1]}` got no answer within {_PATIENCE} s") from None
    said = SEQUENCE.sub(b"", done.stdout + done.stderr).decode(errors="replace")
    if done.returncode:
        lines = said.strip().splitlines() or ["it said nothing"]
        cause = next((line for line in lines if _AN_ERROR.match(line)), lines[0])
        raise PtyscopeError(f"`{command[-1]}` ended with status {done.returncode}: {cause[:300]}")
    return said


def ask_version(command: list[str], environment: dict[str, str] | None = None) -> str | None:
    try:
        found = _VERSION.search(output_of(command, environment))
    except PtyscopeError:
        return None
    return found[0] if found else None


def require_runtimes(name: str, recipe: Install) -> None:
    for program, title, oldest, remedy in (
        (
            "node",
            "Node.js",
            recipe.node,
            "`nvm install --lts`, conda-forge's nodejs, or nodejs.org",
        ),
        ("bun", "Bun", recipe.bun, "`npm install -g bun`, or bun.sh"),
    ):
        if oldest is None:
            continue
        present = ask_version([program, "--version"])
        if present is None or version_order(present) < version_order(oldest):
            raise PtyscopeError(
                f"{name} needs {title} {oldest} or later on PATH, where there is "
                f"{present or 'none'}. Get it with {remedy}"
            )


def published_versions(recipe: Install) -> list[str]:
    """All that npm has, the oldest first."""
    listed = json.loads(run_npm(["view", recipe.package, "versions", "--json"]) or "[]")
    return sorted([listed] if isinstance(listed, str) else listed, key=version_order)


def tagged_version(recipe: Install, name: str) -> str | None:
    """What one of npm's tags stands for now. None if the name is that of a version."""
    if re.match(r"v?\d", name):
        return None
    tags: dict[str, str] = json.loads(
        run_npm(["view", recipe.package, "dist-tags", "--json"]) or "{}"
    )
    if name not in tags:
        raise PtyscopeError(
            f'{recipe.package} has no tag "{name}" on npm; it has {", ".join(tags)}'
        )
    return tags[name]
