"""The screens written out here are synthetic and model-labelled; real ones are in data/screens."""

import json
from pathlib import Path

import pytest

from ptyscope.api import detect, load_run
from ptyscope.projection.render.ansi import colored
from support import AGENTS, FAULTS, cli, cli_json, write_cast

RULE = "─" * 40
CLAUDE = f"{RULE}\n❯ \n{RULE}\n  ? for shortcuts"
OWN_FOOTER = f"{RULE}\n❯ \n{RULE}\n  me@box:~/app (main)\n  ⏸ manual mode on"
CODEX = "› Ask Codex to do anything\n\n  100% context left · ? for shortcuts"
GEMINI = f"{'▄' * 40}\n >   Type your message\n{'▀' * 40}\n ~/app   no sandbox"
PI = f"{RULE}\n\n{RULE}\n~/app\n1.0%/128k"


def box(*lines):
    return "\n".join([f"╭{RULE}╮", *(f"│ {line:38} │" for line in lines), f"╰{RULE}╯"])


@pytest.mark.parametrize("path", sorted(AGENTS.glob("*-states*")), ids=lambda path: path.stem)
def test_every_mark_of_the_real_recordings_is_read_correctly(path):
    states = load_run(path).states()
    read = [detect(state.view.text, path.name.split("-")[0]).state for state in states]
    assert read == [state.name.split(":")[0] for state in states]
    assert {"working", "idle"} <= set(read)


def test_the_screens_that_look_like_something_else():
    cases = json.loads((FAULTS / "expected.json").read_text())
    for name in ("question-in-prose.txt", "spinner-without-hint.txt"):
        assert (
            cli_json("detect", FAULTS / name, "--agent", "claude")["state"] in cases[name]["state"]
        )


@pytest.mark.parametrize(
    ("agent", "state", "screen"),
    [
        (
            "claude",
            "working",
            f"✻ Pondering… (1h 02m 07s · ↓ 91.2k tokens)\n  ⎿  ☐ a to-do\n\n{CLAUDE}",
        ),
        ("claude", "working", f"✶ Moving the importer to the new\n  queue… (3s)\n{CLAUDE}"),
        ("claude", "working", f"* Thinking… (esc to interrupt)\n{box('> ')}\n  ? for shortcuts"),
        ("claude", "working", f"{RULE}\n❯ \n{RULE}\n  ⏵⏵ accept edits on · esc to\n  interrupt"),
        ("claude", "idle", f"● It prints:\n  ✻ Pondering… (3s · esc to interrupt)\n{CLAUDE}"),
        ("claude", "idle", f"✻ Pondering…\n● An answer.\n✻ Worked for 1h 3m\n{CLAUDE}"),
        ("claude", "idle", f"{RULE}\n❯ 1. Yes\n  2. No, esc to interrupt\n{RULE}\n  status"),
        ("claude", "idle", f"──────── my session ──\n❯ \n{RULE}\n  ? for shortcuts"),
        (
            "claude",
            "blocked",
            box("Do you want to make this edit to", "a.py?", "❯ 1. Yes", "  2. No (esc)"),
        ),
        (
            "claude",
            "blocked",
            f"{RULE}\n Which?\n❯ 1. Red\n  2. Blue\n{RULE}\n  3. Chat\nEnter to select · Esc to\ncancel",
        ),
        (
            "claude",
            "blocked",
            f"{CLAUDE}\n{RULE}\n Would you like to proceed?\n ❯ 1. Yes\n   2. No",
        ),
        ("claude", "unknown", "$ ls\nnotes.txt\n$"),
        (
            "codex",
            "working",
            f"• Reading files (1h 02m 03s • esc to interrupt)\n  └ cat a\n\n{CODEX}",
        ),
        ("codex", "working", f"◦ Working (12m 03s • esc to interr…\n\n{CODEX}"),
        (
            "codex",
            "working",
            f"• Working (9s • esc to\n  interrupt)\n  ↳ next\n    alt + ↑ edit\n\n{CODEX}",
        ),
        (
            "codex",
            "working",
            f"• Waiting for background terminal (4s • esc to interrupt) · 1 running\n{CODEX}",
        ),
        ("codex", "idle", f"• It shows\n  • Working (3s • esc to interrupt)\n\n{CODEX}"),
        ("codex", "idle", f"• The tests passed (3s)\n  and that is all.\n\n{CODEX}"),
        ("codex", "idle", "• Done.\n\n› 1. first do this\n  2. then that\n\n  98% context left"),
        (
            "codex",
            "idle",
            f"› 1. Yes, proceed (y)\n  Press enter to confirm\n• So it says.\n{CODEX}",
        ),
        (
            "codex",
            "blocked",
            "  Do you trust this?\n› 1. Yes, continue\n  2. No, quit\n  Press enter to continue",
        ),
        (
            "codex",
            "blocked",
            "  Sign in\n> 1. Sign in with ChatGPT\n  2. API key\n  Press Enter to continue",
        ),
        (
            "gemini",
            "working",
            f"⠼ Reading (esc to cancel, 1h 2m)\n{box('>   Type your message')}\n~/app",
        ),
        ("gemini", "idle", f"✦ Thinking... (esc to cancel, 3s) is what it shows\n{GEMINI}"),
        ("gemini", "idle", f"{box('Allow execution?', '● 1. Yes, allow once')}\n{GEMINI}"),
        (
            "gemini",
            "blocked",
            f"{box('Apply this change?', '● 1. Yes, allow once')}\n⠏ Waiting for user confirmation...",
        ),
        ("pi", "working", f" ⠙ Working... (esc to interrupt)\n\n{PI}"),
        ("pi", "idle", f" Working...\n ⠙ is a spinner.\n\n And that is all.\n\n{PI}"),
        (
            "opencode",
            "working",
            f"  ┃  Build\n  ╹{'▀' * 30}\n   ⬝⬝■■■⬝ esc   tab agentsctrl+p\n  interrupt",
        ),
        (
            "opencode",
            "idle",
            f"     esc interrupt\n  ┃ Allow once   Allow always\n  ┃  Build\n  ╹{'▀' * 30}",
        ),
        ("qwen", "working", f"⠋ Thinking (esc to cancel, 3s)\n{box('>   Type your message')}"),
        ("qwen", "idle", box(">   Type your message")),
        ("copilot", "blocked", box("Run this command?", "❯ 1. Yes", "  2. No (Esc)")),
        ("amp", "unknown", "Do you want to proceed? I am working on it.\nesc to interrupt"),
    ],
)
def test_other_wordings_and_look_alikes(agent, state, screen):
    assert detect(screen, agent).state == state


def test_the_answer_names_its_rule_and_rows():
    found = cli_json(
        "detect", "-", "--agent", "claude", stdin=f"hi\n✻ Pondering…\n{CLAUDE}".encode()
    )
    assert (found["rule"], found["rows"]) == ("status-line", [{"line": 2, "text": "✻ Pondering…"}])


def test_users_add_rules_override_ours_and_add_agents():
    Path("rules").mkdir()
    Path("rules/claude.toml").write_text(
        "[[rules]]\nname = 'gate'\nstate = 'blocked'\npriority = 200\nany = ['DEPLOY']\n"
        "[[rules]]\nname = 'status-line'\nstate = 'working'\nenabled = false\n"
    )
    Path("rules/mine.toml").write_text("[[rules]]\nname = 'busy'\nstate = 'working'\nany = ['zzz']")
    assert detect(f"DEPLOY\n{CLAUDE}", "claude", ["rules"])[:2] == ("blocked", "gate")
    assert detect(f"✻ Pondering…\n{CLAUDE}", "claude", ["rules"]).state == "idle"
    Path("ptyscope.toml").write_text("detector_rules = ['rules']")
    assert cli_json("detect", "-", "--agent", "mine", stdin=b"zzz")["state"] == "working"


def test_the_timeline_lists_where_the_screen_and_the_programs_own_report_differ():
    def frame(status, above=""):
        return f"\x1b]7501;state={status}:app=x\x07\x1b[H\x1b[2J{above}\n{CLAUDE}".replace(
            "\n", "\r\n"
        )

    frames = [
        frame("idle"),
        frame("working", "✻ Pondering…"),
        frame("working", "new look"),
        frame("done"),
    ]
    write_cast(
        "a.cast", *([n, "o", text] for n, text in enumerate(frames)), [9, "m", "end"], size=(50, 9)
    )
    result = cli_json("detect", "a.cast", "--agent", "claude", "--timeline")
    shown = [(period["display"], period["reported"]) for period in result["timeline"]]
    assert shown == [
        ("idle", "idle"),
        ("working", "working"),
        ("done", "working"),
        ("done", "idle"),
    ]
    assert [period["last_seq"] for period in result["disagreements"]] == [3]
    assert "--at 3" in cli("detect", "a.cast", "--agent", "claude", "--timeline").stdout


@pytest.mark.parametrize("name", ["codex-0.177.3-inline", "gemini-0.72.0-alt"])
def test_a_real_runs_timeline_agrees_with_its_own_reports(name):
    path = AGENTS / f"{name}-states.cast.gz"
    timeline = cli_json("detect", path, "--agent", name.split("-")[0], "--timeline")["timeline"]
    agreed = {period["state"] for period in timeline if period["state"] == period["reported"]}
    assert agreed == {"working", "blocked", "idle"}


@pytest.mark.parametrize(
    ("agent", "state", "screen"),
    [
        ("claude", "working", f"● Perusing… (1m 38s · ↓ 187 tokens)\n\n{CLAUDE}"),
        ("claude", "working", f"● Moving the importer… (3s)\n  ⎿  ☐ a to-do\n{CLAUDE}"),
        ("claude", "idle", f"● Well…\n\n  that is all.\n{CLAUDE}"),
        ("claude", "idle", f"● Hmm…\n\n✻ Worked for 3s\n{CLAUDE}"),
        ("claude", "working", f"❯ go\n\n● Half an\n  answer\n\n{OWN_FOOTER}"),
        ("claude", "working", "  a long answer\n" * 12 + OWN_FOOTER),
        ("claude", "idle", f"❯ go\n\n● An answer.\n\n✻ Worked for 3s\n{OWN_FOOTER}"),
        (
            "claude",
            "idle",
            f"● Half an\n  ⎿  Interrupted · What should Claude do instead?\n{OWN_FOOTER}",
        ),
        ("pi", "working", " ⠼ Working...\n\n╭─ π | model | ~/app ───╮\n╰─                     ─╯"),
        ("pi", "working", " ⠼ Working...\n╭─ π | model | ~/app\n╰─"),
        ("pi", "idle", " An answer.\n╭─ π | model | ~/app\n╰─"),
        ("cline", "unknown", "   the middle of a long message\n" * 30 + CLAUDE),
        ("amp", "unknown", f"An answer so far\n{box('> Ask anything')}\n? for shortcuts"),
        ("amp", "working", f"⠋ Reading files\n{box('> Ask anything')}\n? for shortcuts"),
        ("amp", "idle", f"An answer.\n✓ Worked for 3s\n{box('> ')}"),
        ("amp", "idle", f"{box('> ')}\n model · Ready"),
    ],
)
def test_replaced_footers_frames_and_spinners_and_agents_without_rules(agent, state, screen):
    assert detect(screen, agent).state == state


@pytest.mark.parametrize("path", sorted(AGENTS.glob("*-states*")), ids=lambda path: path.stem)
def test_colours_change_nothing_and_a_dead_agents_screen_is_not_working(path):
    run, agent = load_run(path), path.name.split("-")[0]
    for name, seq in run.marks():
        rows = run.screen(seq, history=False, styles=True).screen
        coloured = "\r\n".join(colored(row.spans) for row in rows)
        assert "\x1b[" in coloured
        assert detect(coloured, agent).state == name.split(":")[0]
    seq = next(seq for name, seq in run.marks() if name.startswith("working"))
    for prompt in ("me@box:~/app$ ", "bash-5.2$ ", "me@mac app % ", "[me@box app]$ ", "➜  app "):
        for said in ("Killed\r\n", "\r\n" * 9):
            terminal = run.seek(seq).terminal
            terminal.feed(f"{said}{prompt}".encode())
            assert detect(terminal.view().text, agent)[:2] == ("unknown", "shell-prompt"), prompt


@pytest.mark.parametrize("prompt", ["$", "~/app $ ls", "box%", "~/app on main\n❯"])
def test_a_short_prompt_counts_at_the_end_of_the_screen(prompt):
    assert detect(f"✻ Pondering…\n{CLAUDE}\n{prompt}", "claude").state == "unknown"
    assert detect(f"{prompt}\n✻ Pondering…\n{CLAUDE}", "claude").state == "working"


def test_a_title_decides_only_where_the_screen_shows_no_sign():
    assert detect(CLAUDE, "claude", title="◐ Fixing tests")[:2] == ("working", "title")
    assert detect(CLAUDE, "claude", title="✳ Fixing tests").state == "idle"
    assert detect(f"{CLAUDE}\nme@box:~$", "claude", title="◐ Fixing tests").state == "unknown"
    dialog = box("Do you want to proceed?", "❯ 1. Yes", "  2. No")
    assert detect(dialog, "claude", title="◐ Fixing tests").state == "blocked"


def test_rules_are_read_once_and_again_when_they_change(monkeypatch):
    path = Path("mine.toml")
    path.write_text("[[rules]]\nname = 'busy'\nstate = 'working'\nany = ['zzz']")
    assert detect("zzz", "mine", [path]).state == "working"
    with monkeypatch.context() as patched:
        patched.setattr("ptyscope.corpus.detect.rules.read_toml", None)
        assert detect("zzz", "mine", [path]).state == "working"
    path.write_text("like = 'claude'")
    assert detect(CLAUDE, "mine", [path]).state == "idle"
