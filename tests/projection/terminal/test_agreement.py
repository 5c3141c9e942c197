"""Text, wrap flags, cursor, buffer, title, replies and every cell's style, against xterm.js."""

import json

import pytest

from ptyscope.api import load_run
from ptyscope.projection.replay import Replay, new_terminal
from support import AGENTS, ROOT, public_data
from support.generated import generate, views
from support.xterm import digest, start_xterm, views_of_run

ANSWERS = json.loads((ROOT / "tests/data/xterm-answers.json").read_text())


@pytest.fixture(scope="module")
def xterm():
    return start_xterm()


def ours(run):
    return views_of_run(Replay.of(run.recording).terminal, run)


def test_generated_sessions_give_xterm_jss_committed_answers():
    for seed in range(200):
        size, options, steps = generate(seed)
        assert digest(views(new_terminal(*size, options), steps)) == ANSWERS[f"seed {seed}"], seed


@pytest.mark.parametrize("path", sorted(AGENTS.glob("*.gz")), ids=lambda path: path.stem)
def test_agent_recordings_give_xterm_jss_committed_answers(path):
    assert digest(ours(load_run(path))) == ANSWERS[path.name]


@pytest.mark.slow
def test_public_recordings_agree_with_the_real_xterm_js(xterm):
    paths = [*(public_data() / "terminal").iterdir(), public_data() / "codex-0.125.0.cast"]
    assert len(paths) == 76
    for path in paths:
        run = load_run(path)
        xterm.restart(run.recording.started.columns, run.recording.started.rows, run.options)
        assert ours(run) == views_of_run(xterm, run), path.name


@pytest.mark.slow
@pytest.mark.parametrize(
    "seeds",
    [range(150, 400), pytest.param(range(2000), marks=[pytest.mark.slow, pytest.mark.thorough])],
    ids=str,
)
def test_generated_sessions_agree_with_the_real_xterm_js(xterm, seeds):
    for seed in seeds:
        size, options, steps = generate(seed)
        xterm.restart(*size, options)
        assert views(new_terminal(*size, options), steps) == views(xterm, steps), seed
