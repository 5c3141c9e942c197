"""Real processes, killed, starved and crowded."""

import os
import random
import re
import resource
import shlex
import shutil
import signal
import sqlite3
import subprocess
import threading
import time
from pathlib import Path

import pytest

from ptyscope.api import load_run, open_store
from ptyscope.index import maintenance
from ptyscope.store.events import Output
from ptyscope.store.formats import raw
from support import PTYSCOPE, cli, cli_json, is_running, python, wait_until
from support.lab import need_window
from support.tty import Tty

# Each line carries the time at which it was written.
STAMPED = "import os, time, tty; tty.setraw(1)\nwhile True: os.write(1, b'%f %s\\r\\n' % (time.time(), b'x' * {})); time.sleep({})"


def kill_at_a_random_moment(store, seed):
    """Returns how many seconds of output the store lacks."""
    program = python(STAMPED.format(*((4000, 0) if seed % 2 else (20, 0.002))))
    with Path("shown").open("wb") as shown:
        command = [*PTYSCOPE, "record", "--store", store, "--", *program]
        recorder = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=shown)
    wait_until(lambda: Path("shown").stat().st_size and open_store(store).runs())
    time.sleep(random.Random(seed).uniform(0, 0.4))
    recorder.kill()
    recorder.wait()
    with open_store(store) as opened:
        assert opened.sql("SELECT status FROM runs") == [{"status": "interrupted"}]
        assert maintenance.check(opened)[:2] == (1, [])
        assert opened.run().audit().passed
        stored, shown = (
            b"".join(raw.write(opened.run().recording, pytest.fail)),
            Path("shown").read_bytes(),
        )
    assert shown[: len(stored)] == stored[: len(shown)]
    first_missing = re.search(rb"\n(\d+\.\d{6}) ", shown[len(stored) :])
    last = re.findall(rb"\n(\d+\.\d{6}) ", shown[-9000:])
    return float(last[-1]) - float(first_missing[1]) if first_missing else 0


@pytest.mark.parametrize(
    "kills",
    [4, pytest.param(50, marks=[pytest.mark.slow, pytest.mark.thorough, pytest.mark.timeout(900)])],
)
def test_kill_9_leaves_an_intact_exact_prefix_that_can_be_audited(kills):
    for seed in range(kills):  # how much is lacking is a matter of time, so a benchmark measures it
        kill_at_a_random_moment(f"{seed}/store.db", seed)
        shutil.rmtree(str(seed))


@pytest.mark.slow
def test_a_full_disk_spares_the_session_and_does_not_pass_silently():
    cli("record", "--", "echo", "earlier")

    def no_more_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (600_000, 600_000))

    done = cli(
        "record",
        "--",
        "sh",
        "-c",
        "echo first; sleep 0.3; seq 400000",
        status=2,
        preexec_fn=no_more_room,
    )
    assert done.stdout.endswith("400000\r\n")
    assert re.search(r"recording is incomplete.*full.*holds up to seq", done.stderr)
    assert cli_json("store", "check")["passed"]
    assert [run["status"] for run in cli_json("runs")] == ["finished", "interrupted"]
    assert done.stdout.startswith(cli("export", "last", "--format", "raw").stdout)


@pytest.mark.slow
@pytest.mark.parametrize("released", [True, False])
def test_a_locked_store_spares_the_session_and_loses_nothing(store, released):
    with Tty("record", "--", "cat") as tty:
        wait_until(lambda: open_store().runs())
        lock = sqlite3.connect(store, timeout=30, isolation_level=None)
        lock.execute("BEGIN IMMEDIATE")
        tty.type(b"while locked\r")
        tty.wait_for("while locked\nwhile locked")
        if released:
            lock.close()
        tty.type(b"\x04")
        assert tty.wait() == (0 if released else 2)
        assert tty.restored
        lock.close()
    rescued = re.search(rb"locked.*recorded is in (\S+);", tty.output)
    assert bool(rescued) != released
    assert (
        load_run(rescued[1].decode() if rescued else "last").screen().lines[:2]
        == ["while locked"] * 2
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    "removal",
    [
        "rm data/store.db data/store.db-wal data/store.db-shm",
        "rm data/store.db",
        "rm data/store.db-wal data/store.db-shm",
        "rm -r data",
        "rm -r data; {ptyscope} record --store data/store.db --name other -- true",
        "{ptyscope} store backup old.db --store data/store.db; rm data/store.db-???; mv old.db data/store.db",
    ],
)
def test_a_store_that_is_deleted_or_replaced_gets_the_whole_run_again(removal):
    where = ["--store", "data/store.db"]
    with Tty("record", *where, "--name", "live", "--", "cat") as tty:
        wait_until(lambda: open_store("data/store.db").runs())
        tty.type(b"before\r")
        tty.wait_for("before\nbefore")
        script = removal.format(ptyscope=shlex.join(PTYSCOPE))
        subprocess.run(script, shell=True, check=True, stdin=subprocess.DEVNULL)
        tty.type(b"after\r")
        tty.wait_for("stored there again")
        wait_until(lambda: cli("mark", "still", *where, status=None).returncode == 0)
        tty.type(b"\x04")
        assert tty.wait() == 0
    run = load_run("live", "data/store.db")
    assert run.screen("still").lines[:4] == ["before", "before", "after", "after"]
    assert cli_json("store", "check", *where)["passed"]


@pytest.mark.slow
def test_a_store_deleted_by_the_programs_last_act_is_made_again():
    done = cli("record", "--", "sh", "-c", "echo hi; sleep 0.2; rm store.db store.db-???")
    assert "was deleted or replaced" in done.stderr
    assert cli("export", "last", "--format", "raw").stdout == "hi\r\n"


def test_a_store_that_cannot_be_made_again_leaves_the_run_in_a_file(tmp_path):
    script = "echo hi; sleep 0.5; rm -r data; touch data"
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    done = cli(
        "record", "--store", "data/s.db", "--", "sh", "-c", script, status=2, env=environment
    )
    assert load_run(re.search(r"recorded is in (\S+);", done.stderr)[1]).screen().lines[0] == "hi"


@pytest.mark.slow
def test_eight_recorders_a_reader_and_an_audit_share_one_new_store():
    def record(number):
        script = f"for n in $(seq 20); do seq {number}000 {number}999; sleep 0.05; done"
        results[number] = cli("record", "--name", number, "--", "sh", "-c", script, status=None)

    results = {}
    recorders = [threading.Thread(target=record, args=[number]) for number in range(1, 9)]
    for recorder in recorders:
        recorder.start()
    while any(recorder.is_alive() for recorder in recorders):
        with open_store() as opened:
            opened.sql("SELECT count(*) FROM events, (SELECT count(*) FROM lines)")
            assert not opened.runs() or opened.run().audit().passed
    for number in range(1, 9):
        assert (results[number].returncode, results[number].stderr) == (0, "")
        outputs = [
            e.payload.data for e in load_run(str(number)).events() if type(e.payload) is Output
        ]
        assert b"".join(outputs).decode() == results[number].stdout
        assert results[number].stdout.count("\n") == 20_000
    assert cli_json("store", "check")["problems"] == []


@pytest.mark.slow
@pytest.mark.parametrize("background", ["sleep 99", "while :; do echo noise; done"])
def test_a_background_process_that_holds_the_pty_does_not_hold_the_recorder(background):
    done = cli(
        "record",
        "--",
        "bash",
        "-c",
        f"set -m; ({background}) & echo $! > pid; echo last; exit 4",
        status=4,
    )
    assert "last" in done.stdout
    assert cli_json("runs")[0]["end_reason"] == "the program exited with 4"
    wait_until(lambda: not is_running(int(Path("pid").read_text())))


@pytest.mark.slow
def test_a_terminal_that_goes_away_ends_the_run_and_a_child_that_ignores_that():
    with Tty(
        "record", "--", "sh", "-c", "trap '' HUP; echo pid $$ .; while :; do sleep 1; done"
    ) as tty:
        tty.wait_for(" .")
        pid = int(tty.read().split()[1])
        tty.hang_up()
        assert tty.wait() == 128 + signal.SIGKILL
    assert not is_running(pid)
    assert re.search("hung up|SIGHUP", cli_json("runs")[0]["end_reason"])


def descendants(pid):
    parents = {}
    for stat in Path("/proc").glob("[0-9]*/stat"):
        try:
            parents[int(stat.parent.name)] = int(stat.read_text().rpartition(")")[2].split()[1])
        except OSError:
            continue
    family = {pid}
    while more := {child for child, parent in parents.items() if parent in family} - family:
        family |= more
    return family - {pid}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("victim", "reason"), [("lab", "interrupted by signal 2"), ("chromium", "Chromium has gone")]
)
def test_ctrl_c_or_a_crash_of_chromium_leaves_no_process_and_a_closed_run(victim, reason):
    need_window()
    with Tty("lab", "--provider", "sample") as tty:
        wait_until(lambda: (tty.read(), open_store().runs() and load_run("last").marks())[1], 100)
        started = descendants(tty.process.pid)
        if victim == "lab":
            tty.type(b"\x03")
        else:
            commands = {
                pid: Path(f"/proc/{pid}/cmdline").read_bytes() for pid in started if is_running(pid)
            }
            browser = min(
                pid for pid, words in commands.items() if b"--remote-debugging-pipe" in words
            )
            os.kill(browser, signal.SIGKILL)
        assert tty.wait() == (130 if victim == "lab" else 1)
        assert tty.restored
        assert b"Traceback" not in tty.output
    assert len(started) > 3
    wait_until(lambda: not any(map(is_running, started)))
    assert reason in cli_json("runs")[0]["end_reason"]
