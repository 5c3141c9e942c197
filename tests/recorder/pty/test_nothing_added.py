"""A recording holds the program's bytes and no others, and the program cannot tell us from `script`."""

import os
import signal
import subprocess
from pathlib import Path

import pytest

from ptyscope.api import Session, load_run
from ptyscope.store.formats import raw
from support import PTYSCOPE, cli, need, python
from support.tmux import Tmux
from support.tty import Tty

SIZES = [(80, 24), (120, 40), (132, 43), (20, 5)]
SIGNAL_STATE = ["grep", "^Sig[BI]", "/proc/self/status"]


def stored():
    return b"".join(raw.write(load_run("last").recording, pytest.fail))


@pytest.mark.parametrize("size", SIZES)
def test_in_a_pipe_the_output_is_exactly_the_programs(size):
    done = cli("record", "--size", "{}x{}".format(*size), "--", "stty", "size", text=False)
    assert (done.stdout, done.stderr) == (b"%d %d\r\n" % size[::-1], "")
    assert stored() == done.stdout


@pytest.mark.parametrize("size", SIZES)
def test_on_a_terminal_the_output_is_exactly_the_programs(size):
    with Tty("record", "-q", "--", "stty", "size", size=size, pixels=(640, 480)) as tty:
        assert tty.wait() == 0
    assert tty.output == stored() == b"%d %d\r\n" % size[::-1]


@pytest.mark.parametrize("size", SIZES[1:3])
def test_in_tmux_the_output_is_exactly_the_programs(size):
    with Tmux([*PTYSCOPE, "record", "-q", "--", "stty", "size"], size) as tmux:
        assert tmux.wait() == 0
    assert tmux.received == stored() == b"%d %d\r\n" % size[::-1]


@pytest.mark.parametrize(
    "unusual", [False, True], ids=["as a shell leaves it", "blocked and ignored"]
)
def test_the_child_starts_with_the_signal_state_that_script_gives_it(unusual):
    need("script", "bash")

    def set_signals():
        if unusual:
            for name in ("HUP", "INT", "QUIT", "USR1", "TERM", "TSTP", "WINCH"):
                signal.signal(getattr(signal, f"SIG{name}"), signal.SIG_IGN)
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR2, signal.SIGWINCH])

    under_script = subprocess.check_output(
        ["script", "-qc", "exec " + " ".join(SIGNAL_STATE), "/dev/null"],
        stdin=subprocess.DEVNULL,
        env={**os.environ, "SHELL": "/bin/bash"},
        preexec_fn=set_signals,
    )
    cli("record", "--size", "90x30", "--", *SIGNAL_STATE, preexec_fn=set_signals)
    assert stored() == under_script


@pytest.mark.parametrize(
    "hinder",
    [
        lambda: signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCHLD]),
        lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN),
    ],
    ids=["blocked", "ignored"],
)
def test_the_childs_exit_is_noticed_whatever_was_done_to_sigchld(hinder):
    cli("record", "--", "sh", "-c", "sleep 0.2; exit 3", status=3, preexec_fn=hinder, timeout=30)


def test_the_handlers_of_a_sessions_owner_never_run_in_its_child():
    owner = """
import os, signal
from ptyscope.api import Session
reading, writing = os.pipe()
os.set_blocking(writing, False)
signal.set_wakeup_fd(writing)
signal.signal(signal.SIGWINCH, lambda *_: os.write(1, b"handled"))
with Session(["echo", "hi"], size=(100, 30)) as session:
    session.wait_for_exit()
"""
    subprocess.run(python(owner), check=True)
    assert stored() == b"hi\r\n"


def test_the_child_keeps_its_name_its_locale_and_the_descriptors_that_we_were_given(store):
    Path("handed").write_text("handed over\n")
    with Path("handed").open() as file:
        script = f"echo $0 ${{LC_CTYPE-unset}}; cat /dev/fd/{file.fileno()}"
        bare = {"PATH": os.environ["PATH"], "PTYSCOPE_STORE": str(store)}
        cli("record", "--", "sh", "-c", script, pass_fds=[file.fileno()], env=bare)
    assert stored() == b"sh unset\r\nhanded over\r\n"


def test_the_end_of_piped_input_is_never_echoed():
    cli("record", "--", "sh", "-c", "stty -icanon; sleep 0.8; echo done")
    assert stored() == b"done\r\n"


@pytest.mark.slow
@pytest.mark.parametrize(
    "script",
    [
        "sh -c 'echo up; exec sleep 99'; echo after",
        "set -m; sh -c 'echo up; exec sleep 99'; echo after",
        "sh -c 'echo up >&2; exec sleep 99' | wc -c",
        "(trap 'echo hung up' HUP; echo up; sleep 99 & wait); echo after",
    ],
)
def test_closing_a_session_writes_nothing_into_it(script):
    need("bash")
    for _ in range(10):
        with Session(["bash", "--norc", "-c", script], size=(100, 30)) as session:
            session.wait_for("up\n")
        assert stored() == b"up\r\n"
