"""The real programs that the hunt is measured on: bug cases, and sound ones.

It installs the packages that a case names, with npm, uv and micromamba.
"""

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import tomli_w
from filelock import FileLock

from ptyscope.projection.engines.npm import cache_folder
from support import ROOT

_TABLE = """
from rich.console import Console
from rich.table import Table
table = Table("Name", "City", "Remark")
for n in range(6):
    table.add_row(f"Person {n}", "東京 and 大阪 🚀", "A remark that has to be wrapped. " * n)
Console().print(table)
"""
# Each sound program's command, and its keys.
SOUND = {
    "less": (["less", "text.py"], [" ", "/def\r", "G", "b"]),
    "vim": (
        ["vim", "-u", "DEFAULTS", "-n", "-i", "NONE", "text.py"],
        ["30j", ":vsplit\r", "ihello 東京 world\x03", "\x06"],
    ),
    "fzf": (
        ["sh", "-c", "fzf --border --preview 'echo {}; head -40 text.py' < text.py"],
        ["de", "\x10\x10\x10", "\x15"],
    ),
    "fzf, inline": (["sh", "-c", "fzf --height 12 < text.py"], ["de", "\x10\x10\x10", "\x15"]),
    "htop": (["htop", "--readonly"], ["t"]),
    "watch": (["watch", "-n", "0.3", "date; head -50 text.py"], []),
    "a table": ([sys.executable, "-c", _TABLE], None),
}


class Program(NamedTuple):
    folder: Path
    path: str
    scenario: Path | None
    command: list[str]

    @property
    def environment(self) -> dict[str, str]:
        """A fixed one, since CI=1 alone makes several libraries stop repainting."""
        return {"PATH": self.path, "LANG": "C.UTF-8", "SHELL": "sh", "HOME": str(self.folder)}


def of_a_case(case: Path, twin: str, scratch: Path, size: str | None = None) -> Program:
    spec = json.loads((case / "case.json").read_text())
    packages = _installed(spec[twin]["install"])
    work = scratch / f"{case.name}-{twin}"
    shutil.copytree(case, work)
    (work / "node_modules").symlink_to(packages / "node_modules")
    scenario = _write_a_scenario(work / "keys.toml", size or spec["size"], _steps(spec["steps"]))
    path = f"{packages / 'env/bin'}{os.pathsep}{os.environ['PATH']}"
    return Program(work, path, scenario, spec[twin]["command"])


def of_a_listing(name: str, spec: dict, scratch: Path) -> Program:
    """An entry of tests/data/hunted/programs.toml."""
    packages, work = _installed(spec["install"]), scratch / name
    (file,) = (key for key in spec if key.startswith("app."))
    work.mkdir()
    (work / file).write_text(spec[file])
    (work / "node_modules").symlink_to(packages / "node_modules")
    steps = _steps(spec.get("steps", [{"wait_exit": True}]))
    path = f"{packages / 'env/bin'}{os.pathsep}{os.environ['PATH']}"
    runner = {"app.py": "python", "app.sh": "sh"}.get(file, "node")
    return Program(
        work, path, _write_a_scenario(work / "keys.toml", "70x16", steps), [runner, file]
    )


def sound_program(name: str, scratch: Path) -> Program:
    command, keys = SOUND[name]
    work = scratch / re.sub(r"\W+", "-", name)
    work.mkdir()
    shutil.copy(ROOT / "lab/driver.py", work / "text.py")
    steps = [{"action": "start"}, *({"action": "keys", "text": text} for text in keys or ())]
    scenario = None if keys is None else _write_a_scenario(work / "keys.toml", "100x30", steps)
    return Program(work, os.environ["PATH"], scenario, command)


def _write_a_scenario(path: Path, size: str, steps: list[dict]) -> Path:
    path.write_text(tomli_w.dumps({"look_back": False, "settings": {"size": size}, "steps": steps}))
    return path


def _steps(of_the_case: list[dict]) -> list[dict]:
    steps: list[dict] = [{"action": "start"}]
    pairs = [pair for step in of_the_case for pair in step.items()]
    for (before, _), (kind, value) in pairwise([("start", None), *pairs]):
        if (before, kind) == ("wait_for", "resize"):
            steps[-1]["settle"] = False  # the case resizes while a spinner turns
        if kind == "wait_for":
            steps += [{"action": "wait"}] * ("wait_for" in steps[-1])
            steps[-1]["wait_for"] = re.escape(value)
        elif kind == "wait_exit":
            steps[-1]["until"] = "exited"
        elif kind == "press":
            steps.append({"action": "press", "keys": value})
        elif kind == "type":
            steps.append({"action": "keys", "text": value.replace("\n", "\r")})
        elif kind == "resize":
            steps.append({"action": "resize", "size": value})
    return steps


def _installed(packages: dict[str, list[str]]) -> Path:
    digest = hashlib.sha256(json.dumps(packages, sort_keys=True).encode()).hexdigest()[:12]
    folder = cache_folder() / "bug-cases" / digest
    commands = {
        "npm": [["npm", "install", "--prefix", folder, "--no-audit", "--ignore-scripts"]],
        "pip": [
            ["uv", "venv", "--clear", "--python", sys.executable, folder / "env"],
            ["uv", "pip", "install", "--compile-bytecode", "--python", folder / "env"],
        ],
        "conda": [["micromamba", "create", "-y", "-p", folder / "env", "-c", "conda-forge"]],
    }
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"):
        if not (folder / "installed").exists():
            for registry, names in packages.items():
                *first, last = commands[registry]
                for command in (*first, [*last, *names]):
                    subprocess.run(command, cwd=folder, capture_output=True, check=True)
            (folder / "installed").touch()
    return folder
