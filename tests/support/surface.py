"""Lists what other programs can rely on: commands, flags, JSON keys, view columns and API names.

It uses only that surface itself, so it runs on any release. To add a new release's to the list:

    uv run python -P tests/support/surface.py | sort -u -o tests/data/surface.txt - tests/data/surface.txt
"""

import gzip
import inspect
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from typer.main import get_command

from ptyscope import api
from ptyscope.cli.main import COMMANDS, build

DATA = Path(__file__).parents[1] / "data"
CLAUDE = DATA / "agents/claude-2.1.358-inline-states.cast.gz"
VIEWS = ("runs", "events", "states", "lines", "screenshots", "checks", "findings")
# The members that docs/python.md promises. Those of a class that is not here are all its fields.
MEMBERS = {
    "Store": "runs run import_file sql search close",
    "Run": "id name events marks screen audit with_options",
    "Session": "__init__ send resize mark screen wait_for wait_until_settled wait_for_exit exit_status run audit assert_clean close",
    "Screen": "text lines screen history columns rows buffer cursor title seq seconds",
    "Event": "seq micros seconds payload",
    "TerminalOptions": "scrollback unicode reflow_cursor_line scroll_on_erase",
}
FOR_THE_LAB_ALONE = ("started", "host", "renderer")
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
    for place, parameter in enumerate(inspect.signature(function).parameters.values()):
        if parameter.kind == parameter.POSITIONAL_OR_KEYWORD:
            yield f"api {name}({place}: {parameter.name})"
        elif parameter.kind == parameter.KEYWORD_ONLY and parameter.name not in FOR_THE_LAB_ALONE:
            yield f"api {name}({parameter.name}=)"


def names():
    for name in api.__all__:
        yield f"api {name}"
        thing = getattr(api, name)
        if inspect.isfunction(thing):
            yield from parameters(name, thing)
        for member in MEMBERS.get(name, "").split():
            if inspect.isfunction(found := getattr(thing, member)):
                yield from parameters(f"{name}.{member}", found)
            yield f"api {name}.{member}"
        yield from (f"api {name}.{field}" for field in getattr(thing, "model_fields", ()))


def in_the_code():
    return {*commands(get_command(build(list(COMMANDS)))), *names()}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print(*sorted({*in_the_code(), *outputs(Path(scratch))}), sep="\n")
