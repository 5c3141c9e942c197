"""`detect --stream` and `watch`."""

import json
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from ptyscope.api import Session
from ptyscope.corpus.detect.activity import Detection
from ptyscope.corpus.detect.debouncer import Debouncer
from support import PTYSCOPE, cli
from support.tmux import Tmux

RULE = "─" * 30
IDLE = f"{RULE}\n❯ \n{RULE}\n  ? for shortcuts"
WORKING = f"✻ Pondering…\n{IDLE}"
# It draws the screen that each line of its input names.
AGENT = f"""#!/bin/sh
stty -echo; printf '{IDLE}'
while read word; do
  printf '\\033[H\\033[J'
  if [ $word = work ]; then printf '{WORKING}'; else printf '{IDLE}'; fi
done
"""


@contextmanager
def running(*arguments):
    """Yields a function that sends a line, if it is given one, and reads one of JSON."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([*PTYSCOPE, *map(str, arguments)], **pipes) as process:

        def exchange(line=None):
            if line:
                process.stdin.write(line + b"\n")
                process.stdin.flush()
            return json.loads(process.stdout.readline() or "null")

        try:
            yield exchange
        finally:
            process.kill()


def test_each_line_is_answered_before_the_next_and_a_bad_one_does_not_end_the_stream():
    def line(**fields):
        return json.dumps({"id": 1, "agent": "claude", "text": IDLE} | fields).encode()

    with running("detect", "--stream") as ask:
        working = {"state": "working", "reason": None, "dialog": None}
        assert ask(line(text=WORKING)) == working | {"id": 1, "rule": "status-line"}
        assert ask(line(id=["a"], title="◐ x")) == working | {"id": ["a"], "rule": "title"}
        for bad, id, cause in [
            (b"{broken", None, "line 3: is not JSON"),
            (b"\xff\xfe", None, "is not JSON"),
            (b"[" * 100_000, None, "nested too deeply"),
            (b"[1]", None, "is not an object"),
            (line(agent="clade"), 1, 'did you mean "claude"'),
            (line(text=None), 1, '"text" is missing'),
            (line(title=3), 1, '"title" is not a string'),
        ]:
            answer = ask(bad)
            assert (answer["id"], list(answer)) == (id, ["id", "error"])
            assert cause in answer["error"]
        assert ask(b"\n" + line(id="\ud800"))["state"] == "idle"


def test_a_state_is_told_once_it_has_lasted():
    debouncer = Debouncer(0.5)
    seen = [(0, "idle"), (0.5, "idle"), (1, "unknown"), (1.2, "idle"), (2, "idle")]
    seen += [(3, "working"), (3.4, "working"), (3.5, "working"), (9, "working")]
    told = [pair for pair in seen if debouncer.is_news(Detection(pair[1], None), pair[0])]
    assert told == [(0.5, "idle"), (3.5, "working")]


@pytest.fixture
def agent():
    Path("claude").write_text(AGENT)
    Path("claude").chmod(0o700)
    return str(Path("claude").absolute())


@pytest.mark.slow
def test_watch_finds_agents_in_tmux_and_follows_each_until_it_ends(agent):
    with Tmux([agent], (91, 27)) as tmux:
        tmux.wait_for("for shortcuts")
        tmux.ask("new-window", "-d", "sleep 999")
        socket = tmux.ask("display-message", "-p", "#{socket_path}").strip()
        assert "find" in cli("watch", "--socket", socket, "--pane", "%77", status=2).stderr
        with running("watch", "--socket", socket, "--json", "--debounce", "0.2") as read:

            def change():
                said = read()
                return said["id"], said["agent"], said["previous"], said["state"]

            assert change() == ("%0", "claude", None, "idle")
            tmux.type("work\r")
            assert change() == ("%0", "claude", "idle", "working")
            tmux.ask("new-window", "-d", agent)
            assert change() == ("%2", "claude", None, "idle")
            tmux.ask("kill-pane", "-t", "%2")
            assert change() == ("%2", "claude", "idle", "ended")
            tmux.type("\x04")
            assert change() == ("%0", "claude", "working", "ended")


@pytest.mark.slow
def test_watch_follows_a_run_while_it_is_recorded(agent):
    with Session([agent]) as session:
        session.wait_for("for shortcuts")
        session.flush()
        with running("watch", "last", "--json", "--debounce", "0.2") as read:
            assert read()["state"] == "idle"
            session.send("work\r")
            assert read()["state"] == "working"
            session.close()
            assert [read()["state"], read()] == ["ended", None]
    assert "--timeline" in cli("watch", "last", status=2).stderr
