"""Each key that the detector gives for a choice is pressed in the real CLI, and must do what its label says."""

import re
from pathlib import Path

import pytest
import tomli_w

from ptyscope.api import detect, load_run
from support import cli
from support.lab import need_namespace

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]
COLOURS = ("Crimson", "Teal", "Ochre")


def agents(in_ci, *others):
    return [in_ci, *(pytest.param(name, marks=pytest.mark.thorough) for name in others)]


def last_screen(agent, steps):
    need_namespace()
    Path("steps.toml").write_text(tomli_w.dumps({"look_back": False, "steps": steps}))
    options = [
        "--scripted",
        "--install",
        "--no-window",
        "--size",
        "104x37",
        "--scenario",
        "steps.toml",
    ]
    done = cli("lab", "--provider", agent, *options, status=None)
    run = load_run("last")
    assert len(run.states()) == len(steps), done.stdout + done.stderr
    return run.states()[-1].view.text


def each_choice(agent, to_the_dialog, reason):
    """With the steps that take it."""
    found = detect(last_screen(agent, to_the_dialog), agent)
    assert (found.reason, len(found.dialog.choices) > 1) == (reason, True)
    for choice in found.dialog.choices:
        press = {"action": "press", "keys": choice.key.split(), "wait_ms": 1500, "settle": False}
        yield choice.label, [*to_the_dialog, press]


def shown(move):
    return {"move": move, "wait_ms": 1200, "settle": False}


@pytest.mark.parametrize(
    "agent",
    agents("codex", "claude", "gemini", "opencode", "copilot", "qwen", "kimi", "cline", "omp"),
)
def test_a_permission_is_given_once_for_good_or_not_at_all(agent):
    proof = Path("ran").absolute()
    Path("make").write_text(f"mkdir -p {proof}")
    command = {
        "run": f"sh -c 'sh {Path('make').absolute()}'"
    }  # a bare path would need a permission of its own
    reply = [command, command, {"say": "Both ran."}]
    asking = {"action": "submit", "text": "run it", "reply": reply, "until": "asked"}
    for label, steps in each_choice(
        agent, [{"action": "start"}, asking | shown("permission")], "permission"
    ):
        if agent == "opencode" and "always" in label:  # it asks whether that was meant
            steps.append({"action": "press", "keys": ["enter"], "settle": False})
        screen = last_screen(agent, [*steps, {"action": "wait", "wait_ms": 1500, "settle": False}])
        assert proof.exists() != bool(re.match("No|Reject|Deny", label)), (label, screen)
        if "auto mode" in label:
            assert "auto mode" in screen.lower()
            assert "Do you want to proceed" not in screen
        elif proof.exists():
            is_for_good = bool(re.search("(?i)always|session|ask again", label))
            assert ("Both ran." in screen) == is_for_good, (label, screen)
        if proof.exists():
            proof.rmdir()


@pytest.mark.parametrize("agent", agents("claude", "gemini", "opencode", "qwen", "cline", "omp"))
def test_a_question_gets_the_answer_that_was_chosen(agent):
    reply = [{"tool": "question"}, {"say": "So be it."}]
    asking = {"action": "submit", "text": "ask me", "reply": reply, "until": "asked"}
    for label, steps in each_choice(
        agent, [{"action": "start"}, asking | shown("model-asks")], "question"
    ):
        colour = label.partition(",")[0]
        if colour not in COLOURS:  # it opens a field for another answer
            colour = "Mauve"
            steps.append({"action": "keys", "text": colour, "wait_ms": 500, "settle": False})
            steps.append({"action": "press", "keys": ["enter"], "settle": False})
        screen = last_screen(agent, [*steps, {"action": "wait", "until": "finished"}])
        if agent == "omp":  # it goes on listing them all
            screen = "\n".join(line for line in screen.split("\n") if "○" not in line)
        assert [word for word in (*COLOURS, "Mauve") if word in screen] == [colour], screen


@pytest.mark.parametrize("agent", agents("claude", "codex", "gemini"))
def test_a_folder_is_trusted_or_not(agent):
    start = {"action": "start", "variant": "untrusted"} | shown("trust")
    for label, steps in each_choice(agent, [start], "trust"):
        screen = last_screen(agent, [*steps, {"action": "wait", "wait_ms": 6000, "settle": False}])
        is_at_work = detect(screen, agent).state == "idle" and "untrusted " not in screen[-300:]
        assert is_at_work == bool(re.match("Yes|Trust", label)), (label, screen)


@pytest.mark.thorough
def test_arrows_lead_to_each_way_of_signing_in():
    start = {"action": "start", "variant": "signed-out"} | shown("sign-in")
    for label, (*steps, press) in each_choice("pi", [start], "login"):
        arrows = [press | {"keys": press["keys"][:-1]}] * (len(press["keys"]) > 1)
        assert f"→ {label}" in last_screen("pi", [*steps, *arrows])
