"""What a release offered keeps working, and a cache is never trusted after its code has changed."""

import hashlib
import json
import re
import zlib

import pytest

from ptyscope import audit
from ptyscope.api import load_run, open_store
from ptyscope.projection import checkpoints, replay
from ptyscope.projection.replay import Replay
from support import AGENTS, FAULTS, PROGRAMS, REPORTED, ROOT, cli, surface

RELEASED = set((ROOT / "tests/data/surface.txt").read_text().splitlines())  # what its docs showed
SAMPLES = [
    ROOT / "tests/data/format-0001/lab.jsonl.gz",
    *sorted(AGENTS.glob("*inline-resize*")),
    *sorted(FAULTS.glob("*.cast")),
    *sorted(REPORTED.glob("*.cast")),
    *sorted(PROGRAMS.glob("[f-z]*-[nrt]*.cast")),
]
# When a digest changes, raise the version that goes with it, and then write both here.
DIGESTS = {
    "projection/replay.py: VERSION": (6, "838cf0679165"),
    "projection/checkpoints.py: FORMAT": (3, "f7a151fbb2b3"),
    "audit/__init__.py: VERSION": (7, "e68f0df191a0"),
}


def test_every_released_command_flag_and_api_name_is_still_there():
    assert {
        line for line in RELEASED if not line.startswith(("json ", "view "))
    } - surface.in_the_code() == set()


@pytest.mark.slow
def test_every_released_json_key_and_view_column_is_still_there(tmp_path):
    assert {line for line in RELEASED if line.startswith(("json ", "view "))} - set(
        surface.outputs(tmp_path)
    ) == set()


@pytest.mark.parametrize(
    ("command", "choices"),
    [
        ("import", "auto raw script ttyrec"),
        ("export", "cast cast3 events raw artifacts"),
        ("show", "builtin xterm pyte ghostty"),
        ("outside", "tmux xterm"),
    ],
)
def test_every_released_choice_is_still_there(command, choices):
    assert set(choices.split()) <= set(
        re.findall(r"(?<=[\[<|])\w+(?=[\]>|])", cli(command, "--help").stdout)
    )


def digest(value):
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:12]


def test_each_version_number_goes_with_what_its_code_computes():
    def rows(view):
        query = f"SELECT number, {view}.* FROM {view} JOIN runs ON id = run_id"
        return sorted(json.dumps(row | {"run_id": None}) for row in opened.sql(query))

    with open_store() as opened:
        opened.add(*(load_run(path).recording for path in SAMPLES))
        projected, audited = rows("states") + rows("lines"), rows("checks") + rows("findings")
    run = load_run(SAMPLES[1])
    replayed = Replay.of(run.recording)
    replayed.play(run.events())
    saved = checkpoints.Checkpointer(replayed, print).save()
    now = {
        "projection/replay.py: VERSION": (replay.VERSION, digest(projected)),
        "projection/checkpoints.py: FORMAT": (
            checkpoints.FORMAT,
            digest(zlib.decompress(saved.state).hex()),
        ),
        "audit/__init__.py: VERSION": (audit.VERSION, digest(audited)),
    }
    assert now == DIGESTS, json.dumps(now)


def test_only_the_projection_reaches_into_the_emulator():
    sources = (
        path
        for folder in ("api", "audit", "cli", "corpus", "index", "lab", "recorder")
        for path in (ROOT / folder).rglob("*.py")
    )
    reaching = [
        path.name
        for path in sources
        if re.search(r"terminal\.(machine|stream)\b", path.read_text())
    ]
    assert reaching == []
