"""Generates tests/data/xterm-answers.json: digests of what xterm.js shows, for tests without Node.

PYTHONPATH=tests uv run python scripts/xterm_answers.py
"""

import json

from ptyscope.api import load_run
from support import AGENTS, ROOT
from support.generated import generate, views
from support.xterm import digest, start_xterm, views_of_run

xterm = start_xterm()
answers = {}
for seed in range(200):
    size, options, steps = generate(seed)
    xterm.restart(*size, options)
    answers[f"seed {seed}"] = digest(views(xterm, steps))
for path in sorted(AGENTS.glob("*.gz")):
    run = load_run(path)
    xterm.restart(run.recording.started.columns, run.recording.started.rows, run.options)
    answers[path.name] = digest(views_of_run(xterm, run))
(ROOT / "tests/data/xterm-answers.json").write_text(json.dumps(answers, indent=0) + "\n")
