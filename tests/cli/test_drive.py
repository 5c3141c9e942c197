"""`drive`, as a shell would use it."""

import json
import re
import shlex
import stat
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from ptyscope.api import Session, load_run
from support import PTYSCOPE, cli, cli_json, wait_until

SHELL = ["env", "PS1=$ ", "sh"]
SHOWS_ITS_INPUT = r"""
import os, tty
tty.setraw(0)
os.write(1, b"\x1b[?1000;1006;2004hSave\r\n")
while keys := os.read(0, 999):
    os.write(1, ascii(keys.decode()).encode() + b"\r\n")
"""


@pytest.fixture
def drive():
    yield lambda *words, **options: cli("drive", *words, **options)
    while subprocess.run([*PTYSCOPE, "drive", "stop", "last"], capture_output=True).returncode == 0:
        pass


@pytest.mark.slow
def test_each_action_prints_the_screen_and_the_live_run_is_an_ordinary_one(drive):
    assert drive("start", "app", "--size", "30x6", "--", *SHELL).stdout == "$\n"
    assert drive("type", "app", "stty size").stdout == "$ stty size\n"
    drive("resize", "app", "40x8")
    drive("press", "app", "enter")
    assert drive("wait", "app", r"^\d+ \d+$", "--regex").stdout.splitlines()[1] == "8 40"
    cli("mark", "asked")
    assert "8 40" in cli("show", "app", "--at", "asked").stdout
    assert cli_json("runs")[0]["status"] == "recording"
    missed = drive("wait", "app", "never", "--timeout", "0.1", status=1)
    assert "8 40" in missed.stdout
    assert "'never' did not appear" in missed.stderr
    drive("stop", "app")
    assert [(run["status"], run["end_reason"]) for run in cli_json("runs")] == [
        ("finished", "stopped")
    ]
    assert "is being driven" in drive("type", "app", "x", status=2).stderr


@pytest.mark.slow
def test_the_mouse_and_a_paste_send_what_a_session_would(drive):
    drive("start", "app", "--", sys.executable, "-c", SHOWS_ITS_INPUT)
    drive("wait", "app", "Save")
    drive("click", "app", "Save")
    drive("click", "app", "9", "4", "--button", "right")
    drive("scroll", "app", "down", "2", "--at", "Save")
    drive("paste", "app", "-", stdin="a\r\n東".encode())
    shown = json.loads(drive("wait", "app", "201~", "--json").stdout)
    assert "".join(row["text"] for row in shown["screen"][1:]).replace("'", "") == (
        r"\x1b[<0;2;1M\x1b[<0;2;1m\x1b[<2;10;5M\x1b[<2;10;5m\x1b[<65;2;1M\x1b[<65;2;1M\x1b[200~a\r\u6771\x1b[201~"
    )
    assert "unknown key" in drive("press", "app", "a", "entr", status=2).stderr
    assert "not a regular expression" in drive("wait", "app", "(", "--regex", status=2).stderr
    assert "end it first" in drive("start", "app", "--", "sh", status=2).stderr


def test_a_program_that_ends_closes_its_run_and_frees_its_name(drive):
    drive("start", "app", "--", "sh", "-c", "echo bye; exit 3")
    assert json.loads(drive("wait", "app", "--exit", "--json").stdout)["exit_status"] == 3
    assert cli_json("runs")[0]["status"] == "finished"
    assert drive("wait", "app", "bye").stdout == "bye\n"
    assert "command not found" in drive("start", "app", "--", "no-such-program", status=2).stderr


@pytest.mark.slow
def test_a_forgotten_run_ends_by_itself_with_its_program(drive):
    pid = int(drive("start", "app", "--idle", "1", "--", "sh", "-c", "echo $$; sleep 600").stdout)
    wait_until(lambda: cli_json("runs")[0]["status"] == "finished")
    assert cli_json("runs")[0]["end_reason"] == "no command came for 1 second"
    assert not psutil.pid_exists(pid)


def test_only_the_owner_reaches_a_driven_run_and_no_other_run_takes_keys(drive, monkeypatch):
    store = Path("a-long-folder-name" * 7, "store.db").absolute()
    monkeypatch.setenv("PTYSCOPE_STORE", str(store))
    with Session(["cat"], name="other"):
        drive("start", "app", "--", *SHELL)
        assert "these are: app" in drive("type", "other", "x", status=2).stderr
    (socket,) = store.parent.glob("*-live/*.drive")
    assert [stat.S_IMODE(path.stat().st_mode) for path in (socket, socket.parent)] == [0o600, 0o700]
    drive("stop", "app")


def test_an_action_imports_no_emulator_and_no_database_library(drive):
    drive("start", "app", "--", *SHELL)
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-m",
        "ptyscope.cli",
        "drive",
        "type",
        "app",
        "x",
    ]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert not re.search("projection|sqlalchemy|rich\\b", imported)


APP = """
import shutil, time
target = input("Where to? ")
print()
for percent in (0, 50, 99):
    status = f"Deploying to the {target} cluster in the north: {percent}%"
    print("\\x1b[A\\x1b[2K" + status%s)
    time.sleep(0.1)
print("\\x1b[A\\x1b[2KFinished")
""".replace("%s", "{cut}")


@pytest.mark.slow
def test_the_skills_examples_run(drive):
    Path("app.py").write_text(APP.replace("{cut}", ""))
    Path("mended.py").write_text(APP.replace("{cut}", "[: shutil.get_terminal_size().columns]"))
    cli("skill", "-o", "skills/ptyscope/SKILL.md")
    page = Path("skills/ptyscope/SKILL.md").read_text()
    assert re.match(r"---\nname: ptyscope\ndescription: .{50,1024}\n---\n", page)
    lines = re.findall(r"^ptyscope (.*)", "".join(re.findall(r"```sh\n(.*?)```", page, re.S)), re.M)
    assert len(lines) == 14
    for line in lines:
        done = subprocess.run(
            f"{shlex.join(PTYSCOPE)} {line}", shell=True, capture_output=True, text=True
        )
        assert done.returncode == int("exits with 1" in line), (line, done.stdout, done.stderr)
    (asserts,) = re.findall(r"```toml\n(.*?)```", page, re.S)
    Path("keys.toml").write_text(Path("keys.toml").read_text() + asserts)
    options = ["--scenario", "keys.toml", "--no-window"]
    cli("lab", *options, "--update-snapshots", "--", "python3", "mended.py")
    assert "as-expected" in cli("lab", *options, "--", "python3", "app.py", status=1).stdout
    assert load_run("last").screen().find("Finished")
