"""Lists what users were told of: the commands and flags of `--help`, and the JSON keys, view columns
and API names that the manual shows. A name that the manual does not show is free to change.

At a release, write that release's list:

    uv run python -P tests/support/surface.py > tests/data/surface.txt
"""

import gzip
import inspect
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from pydantic import BaseModel
from typer.main import get_command

from ptyscope import api
from ptyscope.cli.main import COMMANDS, build

DATA = Path(__file__).parents[1] / "data"
DOCS = Path(__file__).parents[2] / "docs"
VERDICTS = ("Audit", "Check", "Finding")
CLAUDE = DATA / "agents/claude-2.1.358-inline-states.cast.gz"
VIEWS = ("runs", "events", "states", "lines", "screenshots", "checks", "findings")
WITH_JSON = [
    "runs",
    "import lost.cast",
    "events lab --decode",
    "show lab --at narrow --color",
    "audit lab lost.cast",
    "blame lab SCROLL-010",
    "diff lab lost.cast",
    "diff lost.cast lab",
    "compare-engines wide.cast --unicode 6",
    "outside wide.cast",
    "search SCROLL",
    "detect claude.cast.gz --agent claude --at working:streaming",
    "detect claude.cast.gz --agent claude --timeline",
    "fixture make claude.cast.gz --agent claude --at working:streaming",
    "fixture add claude.cast.gz --agent claude --at working:streaming --corpus screens --state working --scenario s --reviewed --cli-version 1.0.0 --captured-at 2026-01-01T00:00:00Z",
    "corpus check screens",
    "store check",
    "store merge store.db",
    "store prune killed --yes",
    "doctor",
]


def commands(command, path="ptyscope"):
    yield f"command {path}"
    for parameter in command.params:
        for flag in (*parameter.opts, *parameter.secondary_opts):
            if flag.startswith("-"):
                yield f"flag {path} {flag}"
    for name, below in getattr(command, "commands", {}).items():
        yield from commands(below, f"{path} {name}")


def key_paths(value, path=""):
    if isinstance(value, list):
        for item in value:
            yield from key_paths(item, f"{path}[]")
    elif isinstance(value, dict):
        for key, item in value.items():
            yield f"{path}.{key}"
            if key not in ("environment", "settings", "checks") or isinstance(item, list):
                yield from key_paths(item, f"{path}.{key}")  # or else the keys are data


def outputs(folder):
    (folder / "store.db").write_bytes(
        gzip.decompress((DATA / "format-0001/store.db.gz").read_bytes())
    )
    shutil.copy(DATA / "faults/region-scroll-up.cast", folder / "lost.cast")
    shutil.copy(DATA / "faults/emoji-width.cast", folder / "wide.cast")
    shutil.copy(CLAUDE, folder / "claude.cast.gz")
    for line in WITH_JSON:
        words = line.split()
        done = subprocess.run(
            [sys.executable, "-m", "ptyscope.cli", *words, "--json"],
            cwd=folder,
            env=os.environ | {"PTYSCOPE_STORE": "store.db"},
            capture_output=True,
            text=True,
        )
        assert done.returncode in (0, 1), f"{line}: {done.stderr}"
        name = " ".join(words[:2] if words[0] in ("store", "fixture", "corpus") else words[:1])
        yield from (f"json {name} {path}" for path in key_paths(json.loads(done.stdout)))
    with api.open_store(folder / "store.db") as store:
        for view in VIEWS:
            yield from (
                f"view {view}.{row['name']}" for row in store.sql(f"PRAGMA table_info({view})")
            )


def parameters(name, function):
    """A parameter's place counts too, unless it can only be given by name."""
    named = (
        each for each in inspect.signature(function).parameters.values() if each.name != "self"
    )
    for place, parameter in enumerate(named):
        if parameter.kind == parameter.POSITIONAL_OR_KEYWORD:
            yield f"api {name}({place}: {parameter.name})"
        elif parameter.kind == parameter.KEYWORD_ONLY:
            yield f"api {name}({parameter.name}=)"


def names():
    for name in api.__all__:
        yield f"api {name}"
        thing = getattr(api, name)
        if inspect.isfunction(thing) or name == "Session":
            yield from parameters(name, thing)
        if inspect.isclass(thing) and not issubclass(thing, Exception):
            fields = [*getattr(thing, "model_fields", ()), *getattr(thing, "__annotations__", ())]
            for member in {*fields, *dir(thing)} - {*dir(BaseModel), *dir(tuple)}:
                yield f"api {name}.{member}"
                if inspect.isfunction(found := inspect.getattr_static(thing, member, None)):
                    yield from parameters(f"{name}.{member}", found)


def in_the_code():
    return {*commands(get_command(build(list(COMMANDS)))), *names()}


def words_in_code_font(*pages):
    text = "\n".join(page.read_text() for page in pages)
    return set(re.findall(r"\w+", " ".join(re.findall(r"```.*?```|`[^`]*`", text, re.S))))


def documented(lines):
    manual = words_in_code_font(*DOCS.glob("*.md"))
    of_the_api = words_in_code_font(DOCS / "python.md")
    fields = words_in_code_font(DOCS / "python.md", DOCS / "rules.md")
    for line in lines:
        kind, *words = re.findall(r"[A-Za-z_]\w*", line)
        known = manual if kind != "api" else fields if words[0] in VERDICTS else of_the_api
        if kind in ("command", "flag") or known.issuperset(words):
            yield line


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print(*sorted(documented({*in_the_code(), *outputs(Path(scratch))})), sep="\n")
