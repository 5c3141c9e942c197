"""Windows and macOS, simulated by taking away what they lack."""

import os
import select
import sqlite3
import struct
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from ptyscope.api import Run, Session, load_run
from ptyscope.lab.hosts.browser import find_chromium
from ptyscope.store.formats.reader import read_recording
from ptyscope.store.sqlite import database
from support import AGENTS, FAULTS, HOSTS, ROOT, is_running, need, wait_until

# The standard library looks for its own modules first, as it would find those of Windows.
AS_ON_WINDOWS = """
import asyncio, getpass, multiprocessing.util, os, pathlib, platformdirs, select, shutil, signal, subprocess, sys, tempfile, typer
import ptyscope.base.processes  # which names a signal of each system
for name in "termios tty pty fcntl pwd grp resource ptyprocess".split():
    sys.modules[name] = None
for name in "fork forkpty mkfifo getuid geteuid getsid killpg waitid pread openpty O_NONBLOCK sched_getaffinity".split():
    delattr(os, name)
for name in "SIGWINCH SIGHUP SIGKILL SIGSTOP SIGPIPE SIGCHLD SIGTSTP pthread_sigmask".split():
    delattr(signal, name)
del select.poll
shutil._rmtree_impl = shutil._rmtree_unsafe  # which the standard library picks on Windows
import ptyscope.store.sqlite.database as a, ptyscope.store.sqlite.liveness as b, ptyscope.base.processes as c
import ptyscope.cli.options as d, ptyscope.store.sqlite.disk_space as f, types
class Named(types.ModuleType):
    def __init__(self, real, **values): self.__dict__.update(values, real=real)
    def __getattr__(self, name): return getattr(self.real, name)
for module in (a, b, c, d, f):
    module.sys, module.os = Named(sys, platform="win32"), Named(os, name="nt")
from ptyscope.api import check_corpus, detect, load_run, open_store
from ptyscope.cli.main import main
for line in sys.stdin.read().splitlines():
    status, *sys.argv[1:] = __import__("shlex").split(line)
    try:
        main()
    except SystemExit as ended:
        assert (ended.code or 0) == int(status), line
"""
SCREEN = "--agent codex --at blocked:permission"
OFFLINE = f"""
0 import {FAULTS}/stale-w*.cast {AGENTS}/codex-0.177.3-alt-states.cast.gz
0 runs
0 events last
0 show last --history
0 replay stale-width --speed 1000
1 audit stale-width last
0 report stale-width --scrub -o a.html
0 export last --format events -o a.jsonl
0 blame last command
0 shrink stale-width -o a.cast
1 diff stale-width last
0 search command
0 sql "SELECT count(*) FROM lines WHERE text LIKE '%PATH%'"
0 detect last {SCREEN}
0 detect last --agent codex --timeline
0 fixture make last {SCREEN}
0 fixture add last {SCREEN} --corpus c --state blocked --scenario a --cli-version 1 --captured-at 2026-01-01T00:00:00Z --reviewed
0 corpus check {ROOT}/tests/data/screens --no-detect
0 join {HOSTS}/healthy.pty.jsonl.gz {HOSTS}/healthy.probe.jsonl.gz
0 probe
0 store check
0 store backup copy.db
0 store merge copy.db
0 store rebuild
0 store prune last --yes
0 --help
2 canary
2 demo
""".strip()


@pytest.mark.slow
def test_every_offline_command_works_without_the_posix_modules():
    command = [sys.executable, "-X", "warn_default_encoding", "-c", AS_ON_WINDOWS]
    done = subprocess.run(command, input=OFFLINE, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]
    assert done.stderr.count("on Windows, use WSL") == 2
    assert not [
        line
        for line in done.stderr.splitlines()
        if f"{ROOT}/" in line and "Encoding" in line and ".venv" not in line
    ]


def test_the_host_of_a_unc_path_is_no_authority_in_its_uri():
    uri = "file://wsl.localhost/Ubuntu/a.db"
    assert database.without_a_host(uri) == "file:////wsl.localhost/Ubuntu/a.db"
    here = database.without_a_host(Path("a.db").absolute().as_uri().replace("///", "//"))
    sqlite3.connect(here, uri=True).close()
    assert Path("a.db").exists()


def test_without_poll_and_waitid_a_session_works_and_ends_its_background_jobs(monkeypatch):
    need("bash")
    monkeypatch.delattr(select, "poll")
    monkeypatch.delattr(os, "waitid")
    with Session(["bash", "--norc"]) as shell:
        shell.type("sleep 99 & echo job $! $((6 * 7))\n")
        job = int(shell.wait_for(" 42").text.rpartition("job ")[2].split()[0])
    wait_until(lambda: not is_running(job))


def test_commits_ask_macos_to_flush_the_drive(store):
    database.prepare(store)
    with closing(database.connect(store)) as connection:
        assert database.pragma(connection, "fullfsync") == 1


def test_on_macos_a_browser_in_the_home_folder_is_found(monkeypatch):
    browser = Path("Applications/Chromium.app/Contents/MacOS/Chromium").absolute()
    browser.parent.mkdir(parents=True)
    browser.touch(0o700)
    for name, value in (("HOME", str(Path.cwd())), ("PATH", ""), ("PTYSCOPE_CHROMIUM", "")):
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(sys, "platform", "darwin")
    assert find_chromium() == str(browser)


@pytest.mark.parametrize("order", "<>")
def test_a_recording_of_macos_script_r(order):
    reads = [(0, "s", b""), (1, "o", b"$ "), (2, "i", b"l"), (3, "o", b"ls\r\n"), (4, "e", b"")]
    Path("a").write_bytes(
        b"".join(
            struct.pack(f"{order}QQII", len(data), 1_800_000_000 + n, 500, ord(way)) + data
            for n, way, data in reads
        )
    )
    events = list(load_run(Path("a"), size=(40, 5)).events())[1:-1]
    assert [(e.seconds, e.payload.kind, e.payload.data) for e in events] == [
        (1, "output", b"$ "),
        (2, "input", b"l"),
        (3, "output", b"ls\r\n"),
    ]


def test_a_typescript_of_macos_loses_its_own_lines_when_appended_to_too():
    session = (
        "Script started on Sat Dec 26 09:00:00 2026\nCommand: ls -l\n{}\r\n"
        "\nCommand exit status: 0\nScript done on Sat Dec 26 09:00:01 2026\n"
    )
    Path("a").write_bytes((session.format("x" * 65530) + session.format("Command: two")).encode())
    run = load_run(Path("a"), size=(80, 3))
    assert run.recording.started.command == "ls -l"
    assert run.screen().lines == ["x" * 65530, "Command: two", ""]


@pytest.mark.parametrize("timing", [[], ["-T", "timing"]], ids=["plain", "timed"])
def test_what_script_a_appends_has_no_lines_between_its_sessions(timing):
    need("script")
    for word in ("one", "two"):
        subprocess.run(
            ["script", "-a", *timing, "-c", f"echo {word}", "a"],
            capture_output=True,
            stdin=subprocess.DEVNULL,
            check=True,
        )
    recording = read_recording("a", print, (40, 5), *timing[1:])
    assert Run(recording).screen().text.split() == ["one", "two"]
