"""What the hunt finds in released packages, what it says of sound programs, and how fast it goes.

It installs the packages that the cases name, with npm, uv and micromamba.
"""

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from pathlib import Path

import tomli_w
from filelock import FileLock
from measuring import PTYSCOPE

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
_SOUND = {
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


def bugs(scratch: Path) -> None:
    """With the steps that provoke each, in the first trial."""
    for name, label in (("bugs", "written from"), ("unseen-bugs", "not written from")):
        cases = sorted((ROOT / "tests/data" / name).iterdir())
        jobs = [(case, twin) for case in cases for twin in ("faulty", "healthy")]
        with ThreadPoolExecutor(4) as pool:
            hunts = list(pool.map(lambda job: _hunt_a_case(*job, scratch, "--trials=1"), jobs))
        flagged = {job for job, hunt in zip(jobs, hunts, strict=True) if hunt["faults"]}
        missed = [case.name for case in cases if (case, "faulty") not in flagged]
        false = [case.name for case in cases if (case, "healthy") in flagged]
        print(
            f"cases that the references were {label}: {len(cases) - len(missed)} of {len(cases)} found"
        )
        print(f"  missed: {', '.join(missed) or 'none'}")
        print(f"  healthy twins flagged: {', '.join(false) or 'none'}", flush=True)


def edges(scratch: Path) -> None:
    """With only the keys, in a comfortable window, for the bugs that need a narrow or a short one."""
    for case in sorted((ROOT / "tests/data").glob("*bugs/*")):
        if {"narrow", "short"} & set(json.loads((case / "case.json").read_text())["needs"]):
            hunt = _hunt_a_case(case, "faulty", scratch, "--time=60s", "--trials=12", size="100x30")
            first = min((fault["trial"] for fault in hunt["faults"]), default=None)
            found = f"found in trial {first}" if first else "not found"
            print(
                f"{case.name:40} {found}; {hunt['trials']} trials in {hunt['seconds']:.0f} s",
                flush=True,
            )


def sound(scratch: Path, trials: int = 112) -> None:
    """Three hunts at once, each on all cores, so that the machine is loaded."""
    shutil.copy(ROOT / "lab/driver.py", scratch / "text.py")
    hunts = {
        f"the sample agent, {mode}": ["--provider", f"sample:{mode}"] for mode in ("inline", "alt")
    }
    for number, (name, (command, keys)) in enumerate(_SOUND.items()):
        steps = [{"action": "start"}, *({"action": "keys", "text": text} for text in keys or ())]
        scenario = _write_a_scenario(scratch / f"{number}.toml", "100x30", steps)
        hunts[name] = [*(["--scenario", scenario] if keys is not None else []), "--", *command]

    def run(name: str) -> None:
        hunt = _hunt(scratch, os.environ["PATH"], f"--trials={trials}", "--seed=2", *hunts[name])
        pace = 60 * hunt["trials"] / hunt["seconds"]
        said = [f"{fault['rule']}: {fault['explanation']}" for fault in hunt["faults"]]
        counts = f"{hunt['trials']} trials, {hunt['discarded']} discarded, {pace:.0f} a minute"
        print(f"{name:26} {counts}, {len(said)} reported", *said, sep="\n  ", flush=True)

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(run, hunts))


def _hunt_a_case(
    case: Path, twin: str, scratch: Path, *flags: str, size: str | None = None
) -> dict:
    spec = json.loads((case / "case.json").read_text())
    packages = _installed(spec[twin]["install"])
    work = scratch / f"{case.name}-{twin}"
    shutil.copytree(case, work)
    (work / "node_modules").symlink_to(packages / "node_modules")
    scenario = _write_a_scenario(work / "keys.toml", size or spec["size"], _steps(spec["steps"]))
    path = f"{packages / 'env/bin'}{os.pathsep}{os.environ['PATH']}"
    return _hunt(work, path, *flags, "--scenario", scenario, "--", *spec[twin]["command"])


def _hunt(folder: Path, path: str, *arguments: object) -> dict:
    """In a fixed environment, since CI=1 alone makes several libraries stop repainting."""
    environment = {"PATH": path, "LANG": "C.UTF-8", "SHELL": "sh", "HOME": str(folder)}
    command = [PTYSCOPE, "--store", folder / "store.db", "hunt", "--json", *arguments]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    return json.loads(done.stdout or sys.exit(done.stderr))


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
