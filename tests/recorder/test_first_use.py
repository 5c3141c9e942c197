"""The README's first use, as a person does it: real Claude Code in a real tmux."""

import shlex
from contextlib import closing
from pathlib import Path

import pytest

from ptyscope.api import load_run
from ptyscope.lab.model.scripted import HOLD, ScriptedModel
from ptyscope.lab.providers.installer import locate
from ptyscope.lab.providers.isolation import why_no_isolation
from ptyscope.lab.providers.launch import Launch
from ptyscope.lab.providers.profiles import choose, load_profiles
from ptyscope.projection.identity import letters
from support import PTYSCOPE, cli, cli_json, lacking, need, wait_until
from support.tmux import Tmux

WORDS = "the quick brown fox jumps over the lazy dog and keeps running until it reaches the bank"
ANSWER = [f"Item {number}: {WORDS}\n" for number in range(1, 71)]


@pytest.mark.slow
@pytest.mark.timeout(900)
def test_claude_is_recorded_exactly_and_its_doubled_rows_are_named_and_shrunk(store):
    need("script")
    if reason := why_no_isolation():
        lacking(f"a network namespace ({reason})")
    (provider,) = choose("claude:inline", None, load_profiles())
    model = ScriptedModel()
    model.expect("list the items", ["".join(ANSWER[:30]), HOLD, "".join(ANSWER[30:]), "All done."])
    with closing(
        Launch(provider, locate(provider, True, True, print), model, None, True)
    ) as launch:
        claude, environment = launch.prepare()
        # `script` stands between the recorder and Claude, and keeps its own copy of the bytes.
        witness = ["script", "-qe", "-O", Path("witness").absolute(), "-c", shlex.join(claude)]
        variables = [f"{name}={value}" for name, value in environment.items()]
        command = ["env", "-i", *variables, *PTYSCOPE, "record", "-q", "--store", store, "--"]
        with Tmux([*command, *witness], (132, 43), launch.cwd) as tmux:
            tmux.wait_for("❯")
            wait_until(lambda: "list the items" in tmux.screen() or tmux.retype("list the items"))
            wait_until(lambda: model.phase != "waiting" or tmux.press_enter())
            wait_until(lambda: model.phase == "held")
            tmux.type("and then")
            tmux.wait_for("and then")
            model.release()
            tmux.type(" some more")
            tmux.wait_for("All done.")
            tmux.resize(70, 43)
            tmux.wait_for("\n" + "─" * 70 + "\n❯")
            tmux.retype("/exit")
            tmux.type("\r")
            assert tmux.wait() == 0

    witnessed = Path("witness").read_bytes().partition(b"\n")[2].rpartition(b"\nScript done")[0]
    assert cli("export", "last", "--format", "raw", text=False).stdout == witnessed == tmux.received

    def doubled(run):
        lines = load_run(run).screen().lines
        return [n for n in range(1, 71) if sum(f"Item {n}:" in line for line in lines) > 1]

    (audit,) = cli_json("audit", "last", status=1)["runs"]
    named = " ".join(
        line for f in audit["findings"] if f["rule"] == "rows-duplicated" for line in f["lines"]
    )
    assert len(doubled("last")) > 10
    assert [n for n in range(1, 71) if f"Item {n}:" in named] == doubled("last")

    assert "warning" not in cli("shrink", "last", "--scrub", "-o", "small.cast").stderr
    assert Path("small.cast").stat().st_size < 4096
    assert "quick" not in Path("small.cast").read_text()
    (audit,) = cli_json("audit", "small.cast", status=1)["runs"]
    assert "rows-duplicated" in [found["rule"] for found in audit["findings"]]
    shown = letters("".join(load_run("small.cast").screen().lines))
    named = [
        line for f in audit["findings"] if f["rule"] == "rows-duplicated" for line in f["lines"]
    ]
    assert any(shown.count(letters(line)) > 1 for line in named), Path("small.cast").read_text()
