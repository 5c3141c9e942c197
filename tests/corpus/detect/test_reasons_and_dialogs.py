"""The screens written out here are synthetic and model-labelled; real ones are in data/screens."""

import json
from pathlib import Path

import pytest

from ptyscope.api import detect
from ptyscope.corpus.detect.activity import Choice, Detection, Dialog
from ptyscope.corpus.detect.debouncer import Debouncer
from support import cli, cli_json, write_cast

RULE = "─" * 44
CLAUDE = f"{RULE}\n❯ \n{RULE}\n  ? for shortcuts"
CODEX = "› Ask Codex to do anything\n\n  100% context left"
TWO_LINE_FOOTER = "› Ask Codex to do anything\n\n  model · ~/app\n  ? for shortcuts"
AGY = f"{RULE}\n>\n{RULE}"
ASKS = f"{RULE}\n Bash command\n\n   cat trust.txt\n\n Do you want to proceed?\n ❯ 1. Yes\n   2. No (esc)"


def box(*lines, foot=RULE):
    return "\n".join([f"╭{RULE}╮", *(f"│ {line:42} │" for line in lines), f"╰{foot}╯"])


@pytest.mark.parametrize(
    ("agent", "answer", "screen"),
    [
        ("codex", "working", f"Working (47s • esc to interrupt)\n\n{CODEX}"),
        ("codex", "working", f"• Ran ls\n\n  Reading files (2s • esc to interrupt)\n\n{CODEX}"),
        ("codex", "working retrying", f"• Reconnecting... 2/5 (4s • esc to interrupt)\n{CODEX}"),
        ("codex", "working", f"› go\n\n• Half an answer\n\n{TWO_LINE_FOOTER}"),
        ("codex", "working", "  a long answer\n" * 30 + f"\n{TWO_LINE_FOOTER}"),
        ("codex", "idle", f"› go\n\n• An answer.\n\n  Worked for 2s\n\n{TWO_LINE_FOOTER}"),
        ("codex", "idle limit", f"■ You've hit your usage limit.\n\n{CODEX}"),
        ("codex", "idle", f"■ You've hit your usage limit.\n\n› again\n\n• Done.\n\n{CODEX}"),
        ("claude", "working retrying", f"✻ Waiting for API response · will retry in 9s\n{CLAUDE}"),
        (
            "claude",
            "working retrying",
            f"❯ go\n  ⎿  API Error (529) · Retrying in 4 seconds…\n{CLAUDE}",
        ),
        ("claude", "idle limit", f"❯ go\n  ⎿  You've hit your weekly limit · resets 9pm\n{CLAUDE}"),
        ("claude", "idle error", f"❯ go\n  ⎿  Context limit reached · /compact\n{CLAUDE}"),
        ("claude", "idle error", f"● API Error: 500 Something broke\n\n✻ Baked for 2s\n{CLAUDE}"),
        ("claude", "idle", f"● Interrupted uploads now resume.\n\n✻ Baked for 2s\n{CLAUDE}"),
        ("claude", "idle", f"● Bash(curl)\n  ⎿  API Error: 401\n\n● That key is old.\n{CLAUDE}"),
        ("claude", "blocked login", f"● API Error: 401 · Please run /login\n{CLAUDE}"),
        ("claude", "blocked login", f"{CLAUDE}      Not logged in · Run /login"),
        ("claude", "blocked permission", ASKS),
        (
            "claude",
            "blocked question",
            "Ready to submit your answers?\n\n❯ 1. Submit answers\n  2. Cancel",
        ),
        ("claude", "unknown", "❯ 1. this\n  2. that\n\n● Done.\n✻ Baked for 2s\nA viewer"),
        ("claude", "blocked", f"{RULE}\n A message is held\n ❯ Drop it\n   Deliver it"),
        ("claude", "idle", f"{RULE} my session ─\n❯\n{RULE}"),
        ("pi", "idle interrupted", f" ⠴ Working...\n Operation aborted\n{RULE}\n\n{RULE}\n~/app"),
        ("omp", "blocked", box("⏎ select · ⎋ cancel")),
        ("omp", "blocked", box("Theme      dark", "Enter/Space to change · Esc to close")),
        ("cursor-agent", "working", "  → Add a follow-up        ctrl+c to stop\n\n  model · 3%"),
        ("cursor-agent", "idle", "  An answer.\n\n  → Add a follow-up\n\n  model · 3%"),
        ("cursor-agent", "blocked permission", " Run this?\n  → Run (y)\n    Skip (esc or n)"),
        ("grok", "working", f"    ⠦ Reading… 2s       [stop]\n{box('❯')}"),
        ("grok", "idle", f"{box('❯')}\n  Shift+Tab:mode"),
        ("grok", "blocked permission", "  ┃  Remove a\n  ┃  1 (●) Yes, proceed\n  ┃  2 (○) No"),
        ("amp", "working", box("", foot=" ≈ Streaming ──────")),
        ("amp", "idle", box("")),
        (
            "amp",
            "blocked permission",
            f"{box('‣ Allow Once', '  Reject')}\n{box('', foot=' ≈ Running ──')}",
        ),
        ("antigravity", "working", f"{AGY}\nesc to cancel"),
        (
            "antigravity",
            "idle limit",
            f"⚠ Your quota is used up.\nError ID: 1\n\n{AGY}\n? for shortcuts",
        ),
        (
            "antigravity",
            "blocked permission",
            "Run it?\n> 1. Yes\n  2. No\n\n  ↑/↓ Navigate\nesc to cancel",
        ),
    ],
)
def test_states_and_reasons(agent, answer, screen):
    found = detect(screen, agent)
    assert " ".join(filter(None, (found.state, found.reason))) == answer


def test_a_wrapped_label_is_whole_and_a_description_is_no_part_of_it():
    screen = (
        f"● Steps:\n  1. one\n  2. two\n{RULE}\n ☐ Store\n\nWhere should the sessions of the new service\n"
        "be kept?\n\n  1. In memory\n     Fast\n❯ 2. In the database that the billing service\n"
        f"     uses already\n     Safe\n{RULE}\n  3. Chat about this\n\nEnter to select · Esc to cancel"
    )
    assert detect(screen, "claude").dialog == Dialog(
        "Where should the sessions of the new service be kept?",
        (
            Choice("In memory", "1", False),
            Choice("In the database that the billing service uses already", "2", True),
            Choice("Chat about this", "3", False),
        ),
    )


def test_choices_with_no_keys_are_reached_from_the_cursor():
    screen = f"{RULE}\n Which?\n\n   One\n ❯ Two\n   Three\n\n enter to confirm · esc to cancel"
    keys = [choice.key for choice in detect(screen, "claude").dialog.choices]
    assert keys == ["up enter", "enter", "down enter"]


def test_a_list_that_an_answer_quotes_is_not_the_dialog():
    quoted = "● It asks:\n  Do you want to proceed?\n  ❯ 1. Yes\n    2. No\n\n❯ /login\n"
    found = detect(f"{quoted}{RULE}\n Paste code here >\n Esc to cancel", "claude")
    assert (found.state, found.reason, found.dialog) == ("blocked", "login", None)


def test_each_command_tells_the_reason_and_the_dialog():
    choices = [
        {"label": "Yes", "key": "1", "selected": True},
        {"label": "No", "key": "2", "selected": False},
    ]
    told = {
        "reason": "permission",
        "dialog": {"question": "Do you want to proceed?", "choices": choices},
    }
    asked = ["detect", "-", "--agent", "claude"]
    assert cli_json(*asked, stdin=ASKS.encode()).items() >= told.items()
    line = json.dumps({"text": ASKS}).encode()
    assert json.loads(cli(*asked, "--stream", stdin=line).stdout).items() >= told.items()
    printed = cli(*asked, stdin=ASKS.encode()).stdout
    assert printed.startswith("blocked: permission (permission-dialog)\n")
    assert printed.endswith("\nDo you want to proceed?\n> 1  Yes\n  2  No\n")
    screens = [ASKS, f"✻ Pondering…\n{CLAUDE}", f"∷ API Error: 429\n{CLAUDE}"]
    frames = [[n, "o", "\x1b[H\x1b[2J" + s.replace("\n", "\r\n")] for n, s in enumerate(screens)]
    write_cast("a.cast", *frames, size=(60, 12))
    first, _, last = cli_json("detect", "a.cast", "--agent", "claude", "--timeline")["timeline"]
    assert first.items() >= told.items()
    assert (last["display"], last["reason"]) == ("idle", "limit")  # and not "done"


def test_the_next_dialog_is_news_although_the_state_stays():
    debouncer, dialogs = Debouncer(0.5), {name: Dialog(name, ()) for name in "abc"}
    seen = [(0, "c"), (0.3, "a"), (0.5, "a"), (1, "c"), (1.1, "a"), (2, "b"), (2.5, "b"), (9, "b")]
    told = [
        (t, name)
        for t, name in seen
        if debouncer.is_news(Detection("blocked", None, dialog=dialogs[name]), t)
    ]
    assert told == [(0.5, "a"), (2.5, "b")]


def test_a_users_file_gives_reasons_and_reads_its_own_dialog():
    path = Path("mine.toml")
    path.write_text(
        "rules = [{ name = 'gate', state = 'blocked', any = [{ pattern = 'Deploy', none_after = 'done' }] }]\n"
        "reasons = [{ name = 'why', state = 'blocked', reason = 'permission', region = 'dialog', any = ['Go'] }]\n"
        "choices = [{ name = 'letters', line = '<g>', choice = ['<(.)> (\\w+)'] }]"
    )
    found = detect("Deploy now?\n<g> Go  <s> Stop", "mine", [path])
    assert found[3:] == (
        "permission",
        Dialog("Deploy now?", (Choice("Go", "g", None), Choice("Stop", "s", None))),
    )
    assert detect("Deploy now?\ndone", "mine", [path]).state == "unknown"
    path.write_text("rules = [{ name = 'a', state = 'idle', reason = 'trust', any = ['x'] }]")
    said = cli("detect", "-", "--agent", "mine", "--rules", path, status=2).stderr
    assert '"trust" is no reason for idle; its reasons are limit, error, interrupted' in said
