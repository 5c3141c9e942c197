import signal

import pytest

from ptyscope.api import Run, Session
from ptyscope.store.events import (
    Foreground,
    Input,
    Mark,
    ProcessEnded,
    ProcessStarted,
)
from support import cli, cli_json, need, python, recording, write_cast

AT_A_PROMPT = ["~/demo$ ", Input(b"tool\r"), "tool\r\n"]
MODES = {
    "cursor-hidden": ("\x1b[?25l", "\x1b[?25h"),
    "mouse-reports": ("\x1b[?1006;1002h", "\x1b[?1002l"),
    "focus-reports": ("\x1b[?1004h", "\x1b[?1004l"),
    "alternate-screen": ("\x1b[?1049h", "\x1b[?1049l"),
    "bracketed-paste": ("\x1b[?2004h", "\x1b[?2004l"),
    "no-autowrap": ("\x1b[?7l", "\x1b[?7h"),
    "kitty-keyboard": ("\x1b[>1u", "\x1b[<u"),
    "scroll-region": ("\x1b[1;6r", "\x1b[r"),
    "graphics-set": ("\x1b(0", "\x1b(B"),
    "style": ("\x1b[31m", "\x1b[m"),
}


def found(*steps, **options):
    return [
        (f.rule, f.kind, f.severity, f.seq)
        for f in Run(recording(*steps, **options)).audit().findings
    ]


@pytest.mark.parametrize("mode", MODES)
def test_a_mode_that_is_on_at_the_exit_is_blamed_on_the_sequence_that_set_it(mode):
    on, off = MODES[mode]
    assert found("Hello", on, "!", ProcessEnded(0)) == [("modes-left-on", mode, "error", 2)]
    assert found("Hello", on[:2], on[2:], ProcessEnded(0)) == [("modes-left-on", mode, "error", 2)]
    assert found("Hello", on, off, ProcessEnded(0)) == []
    assert found("Hello", on) == []  # it is still running


@pytest.mark.parametrize(
    "ending",
    [
        pytest.param(["done\r\n", "~/demo$ "], id="the prompt returns"),
        pytest.param(["done\r\n", "\x1b]133;A\x07next ~ "], id="OSC 133"),
        pytest.param(
            [Foreground(7, True), "done\r\n", Foreground(5, False), "next ~ "], id="an event"
        ),
    ],
)
def test_a_program_ends_inside_a_shell(ending):
    assert found(*AT_A_PROMPT, "\x1b[?25l", *ending) == [
        ("modes-left-on", "cursor-hidden", "error", 4)
    ]


@pytest.mark.parametrize(
    "steps",
    [
        pytest.param(["Hello\x1b[?25l", ProcessEnded(None, 9)], id="SIGKILL"),
        pytest.param(["Hello\x1b[?25l", ProcessEnded(137)], id="SIGKILL, in a cast"),
        pytest.param([*AT_A_PROMPT, "\x1b[?25l", "Killed\r\n", "~/demo$ "], id="SIGKILL, in a shell"),
        pytest.param(["\x1b[?1004h", *AT_A_PROMPT, "done\r\n", "~/demo$ "], id="it was on before"),
        pytest.param([*AT_A_PROMPT, Foreground(7, True), "\x1b[?25l", "~/demo$ "], id="the job still runs"),
        pytest.param([*AT_A_PROMPT, "\x1b[?25l~/demo$ ", "\r\nmore\x1b[?25h\r\n"], id="output like a prompt"),
        pytest.param([*AT_A_PROMPT, "\x1b[?1049h\x1b[H", "~/demo$ "], id="a multiplexer"),
        pytest.param([*AT_A_PROMPT, "\x1b[?1049h\x1b[8H[0] sh\x1b[Hhi\r\n", "~/demo$ "], id="with a status line"),
        pytest.param([*AT_A_PROMPT, "\x1b[?1049h\x1b[8H[0] sh\x1b[6Hpane\x1b[3H~/demo$ "], id="attached to"),
    ],
)  # fmt: skip
def test_what_is_not_blamed_for_its_modes(steps):
    assert found(*steps) == []


def test_each_of_two_processes_is_blamed_for_its_own_modes():
    steps = ["Hi\x1b[?25l", ProcessEnded(0), ProcessStarted(), "\x1b[?1004h", ProcessEnded(0)]
    assert [(kind, seq) for _, kind, _, seq in found(*steps)] == [
        ("cursor-hidden", 1),
        ("focus-reports", 4),
    ]


def test_a_synchronized_update_must_close_within_a_second():
    assert found("\x1b[?2026hHello", 0.9, Mark("soon"), 0.01, "\x1b[?2026l", 2.0) == []
    assert found("\x1b[?2026hHello", 1.1, Mark("late"), Input(b"a")) == [
        ("modes-left-on", "synchronized-output", "error", 1)
    ]


HIDES_THE_CURSOR = python("print('\\x1b[?25lready', flush=True); input()")


@pytest.mark.parametrize(
    ("ending", "rules"),
    [
        (lambda session: (session.send("\r"), session.wait_for_exit()), ["modes-left-on"]),
        (
            lambda session: (session.signal(signal.SIGTERM), session.wait_for_exit()),
            ["modes-left-on"],
        ),
        (lambda session: session.kill(), []),
        (lambda session: None, []),
    ],
    ids=["by itself", "SIGTERM", "SIGKILL", "closed by us"],
)
def test_only_a_live_program_that_could_have_tidied_up_is_blamed(ending, rules):
    with Session(HIDES_THE_CURSOR) as session:
        session.wait_for("ready")
        ending(session)
    assert [found.rule for found in session.audit().findings] == rules


def test_a_shells_jobs_are_events():
    need("bash")
    command = ["env", "PS1=go ", "bash", "--norc", "--noprofile"]
    with Session(command) as session:
        session.wait_for("go")
        session.send("sh -c 'stty -echo; printf \"\\033[?25lwai%s\" ting; read x; stty echo'\r")
        session.wait_for("waiting")
        session.send("\r")
        session.wait_for("waitinggo")
    payloads = [event.payload for event in session.run().events()]
    assert [p.is_a_job for p in payloads if isinstance(p, Foreground)] == [True, False]
    assert [found.kind for found in session.audit().findings] == ["cursor-hidden"]


def test_show_gives_the_modes_and_the_cursors_visibility():
    shown = cli_json("show", write_cast("a.cast", [1, "o", "\x1b[?25l\x1b[?2004h\x1b[?1000h"]))
    assert (shown["cursor_visible"], sorted(shown["modes"])) == (
        False,
        ["bracketed-paste", "mouse-reports"],
    )


REPLY = Input(b"\x1b[?1;2c", "terminal")


@pytest.mark.parametrize(
    ("steps", "kind"),
    [
        (["\x1b[c", REPLY, "^[[?1;2c"], "echoed"),
        (["\x1b[c$ ", "^[[?1", ";2c"], "echoed"),
        (["\x1b[c$ ", REPLY, "1;2c"], "typed"),
        (["\x1b[c$ ", REPLY, 2.0, "1;2c"], None),
        (["\x1b[c$ ", Input(b";2c"), ";2c"], None),
        (["cat -v shows ^[[?1;2c"], None),
    ],
)
def test_a_reply_that_shows_is_blamed_on_its_query(steps, kind):
    assert found(*steps) == ([("reply-leaked", kind, "error", 1)] if kind else [])


@pytest.mark.parametrize(
    ("size", "bad"), [((2, 1), True), ((7, 9), True), ((80, 1), True), ((8, 2), False)]
)
def test_a_size_with_no_room_is_the_hosts_fault(size, bad):
    findings = Run(recording("Hi", size, (40, 8), size)).audit().findings
    assert [(f.rule, f.party, f.seq, f.repeats) for f in findings] == (
        [("size-degenerate", "host", 2, 2)] if bad else []
    )


def test_a_cause_that_occurs_again_fails_the_later_state_too():
    audit = Run(recording("Hi", (2, 1), Mark("a"), (40, 8), Mark("b"), (2, 1))).audit()
    outcomes = [check.outcome for check in audit.checks if check.rule == "size-degenerate"]
    assert (outcomes, len(audit.findings)) == (["fail", "pass", "fail"], 1)


@pytest.mark.slow
def test_a_rule_can_be_ignored_and_a_warning_can_fail():
    path = write_cast("a.cast", [1, "o", "a \ufffd"], [1, "o", "\ufffd"], [2, "r", "2x1"])
    assert "the host's fault" in cli("audit", path, status=1).stdout
    (audit,) = cli_json("audit", path, "--ignore", "size-degenerate")["runs"]
    assert [found["rule"] for found in audit["findings"]] == ["broken-text"]
    assert (
        "--strict" in cli("audit", path, "--ignore", "size-degenerate", "--strict", status=1).stdout
    )
    assert 'did you mean "flicker"' in cli("audit", path, "--ignore", "fliker", status=2).stderr


def test_the_api_ignores_and_is_strict_too():
    run = Run(recording("a \ufffd", "\ufffd", (2, 1)))
    assert not run.audit().passed
    assert run.audit(ignore="size-degenerate").passed
    assert not run.audit(ignore=["size-degenerate"], strict=True).passed
    assert run.audit(ignore=["size-degenerate", "broken-text"], strict=True).passed
