"""Both sides of a small app, as the released recorder and probe logged them."""

import json
from itertools import permutations

import pytest

from ptyscope.api import PtyscopeError, Run, load_run
from ptyscope.projection.sides.join import join
from ptyscope.store.events import Output, RendererOutput
from support import HOSTS, cli, cli_json, recording

RULES = {
    "decodes-each-chunk": {"bytes-delivered broken"},
    "drops-while-hidden": {"bytes-delivered dropped", "history-kept lacking"},
    "fits-while-hidden": {"size-degenerate resize"},
    "healthy": set(),
    "healthy-resizes-while-streaming": set(),
    "never-fits": {"fits-container state"},
    "never-resizes-pty": {"stale-geometry pty-size"},
    "program-doubles": {"rows-duplicated out-of-reach"},
    "reorders": {"bytes-delivered reordered"},
    "replays-twice": {"bytes-delivered repeated", "history-kept repeated"},
}
LABELS = json.loads((HOSTS / "labels.json").read_text())


def paths(name):
    return HOSTS / f"{name}.pty.jsonl.gz", HOSTS / f"{name}.probe.jsonl.gz"


def sides(name):
    return [load_run(path).recording for path in paths(name)]


@pytest.mark.parametrize("name", LABELS)
def test_a_pair_gets_its_labelled_party_and_no_other(name):
    audit = Run(join(*sides(name))).audit()
    assert {found.party for found in audit.findings} == {LABELS[name]["party"]} - {None}
    assert {f"{found.rule} {found.kind}" for found in audit.findings} == RULES[name]
    failing = {check.rule for check in audit.checks if check.outcome in ("fail", "warn")}
    assert failing == {found.rule for found in audit.findings}


def test_nothing_is_delivered_before_it_was_written():
    written = delivered = 0
    for _, _, payload in join(*sides("program-doubles")).events():
        if payload.kind == "renderer-reset":
            break
        written += len(payload.data) if isinstance(payload, Output) else 0
        delivered += len(payload.data) if isinstance(payload, RendererOutput) else 0
        assert delivered <= written
    assert delivered == written > 0


def test_no_side_joins_another_pairs():
    loaded = {name: sides(name) for name in LABELS}
    for one, other in permutations(LABELS, 2):
        with pytest.raises(PtyscopeError, match="do not belong together"):
            join(loaded[one][0], loaded[other][1])


def test_a_refusal_names_its_reason():
    pty, probe = sides("healthy")
    for first, second, reason in [
        (probe, pty, "is a probe's log; name it second"),
        (probe, probe, "must be a recording of the PTY"),
        (pty, pty, "is not a probe's log"),
        (join(pty, probe), probe, "has both sides already"),
        (recording(), probe, "holds no output"),
        (recording("Something else altogether"), probe, "got none of the PTY's output"),
        (sides("replays-twice")[0], probe, "the same bytes came 43 s apart"),
    ]:
        with pytest.raises(PtyscopeError, match=reason):
            join(first, second)


@pytest.mark.slow
def test_the_command_stores_a_run_that_every_other_command_can_read():
    joined = cli_json("join", *paths("drops-while-hidden"), "--name", "report")
    assert cli_json("runs")[0]["id"] == joined["id"]
    said = cli("audit", "report", status=1).stdout
    assert "The host dropped 24,468 bytes, from seq 23." in said
    assert "the host's fault" in said
    assert "SCROLL-080" in cli("show", "report").stdout
    sides = {
        side: cli("show", "report", "--at", "reattached", "--history", "--side", side).stdout
        for side in ("pty", "renderer")
    }
    assert [text.count("SCROLL-0") for text in sides.values()] == [80, 41]
    cli("report", "report", "-o", "report.html")
    assert "both sides" in cli("shrink", "report", status=1).stderr
    cli("export", "report", "--format", "events", "-o", "again.jsonl")
    assert load_run("again.jsonl").audit() == load_run("report").audit()
    assert (
        "--ignore-clocks"
        in cli("join", paths("replays-twice")[0], paths("healthy")[1], status=2).stderr
    )
    cli("join", paths("replays-twice")[0], paths("healthy")[1], "--ignore-clocks")
