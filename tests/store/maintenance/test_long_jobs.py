"""An import or a prune takes many short transactions, and still happens whole or not at all."""

import signal
import sqlite3
import subprocess
from contextlib import closing

import pytest

from ptyscope.api import PtyscopeError, Session, open_store
from ptyscope.index import maintenance
from ptyscope.store.events import Screenshot
from ptyscope.store.maintenance import deletion
from ptyscope.store.recording import StreamedRecording
from ptyscope.store.sqlite import database
from support import cli, cli_json, python, recording

# Imports 5 MB, says so, and then waits for a line before it goes on.
PAUSED_IMPORT = """
import select, signal
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits it as ignored
from ptyscope.api import open_store
from ptyscope.store.events import *
from ptyscope.store.recording import StreamedRecording
def events():
    yield Event(0, 0, RunStarted(80, 24))
    for seq in range(1, 50):
        yield Event(seq, seq, Output(b"half-imported" * 8000))
    print("half way", flush=True)
    while not select.select([0], [], [], 0.1)[0]:  # input() can swallow a Ctrl-C that comes early
        pass
    yield Event(50, 50, RunEnded())
open_store().add(StreamedRecording(events, "imported", None))
"""


def paused_import():
    pipe = subprocess.PIPE
    importer = subprocess.Popen(python(PAUSED_IMPORT), stdin=pipe, stdout=pipe, stderr=pipe)
    assert importer.stdout.readline() == b"half way\n"
    return importer


def stored_events(store):
    with closing(sqlite3.connect(store)) as connection:
        return connection.execute("SELECT count(*) FROM log_events").fetchone()[0]


@pytest.mark.slow
def test_a_recorder_finishes_during_an_import_that_nobody_sees_until_it_is_whole(store):
    importer = paused_import()
    assert cli("record", "--name", "live", "--", "echo", "hi").stderr == ""
    assert stored_events(store) > 40
    assert [run["name"] for run in cli_json("runs")] == ["live"]
    assert cli_json("sql", "SELECT count(DISTINCT run_id) AS n FROM events") == [{"n": 1}]
    assert cli_json("store", "check")["passed"]
    importer.communicate(b"\n")
    assert {run["name"]: run["last_seq"] for run in cli_json("runs")}["imported"] == 50
    assert cli_json("store", "check")["passed"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
@pytest.mark.slow
def test_an_interrupted_import_leaves_nothing(store, number):
    importer = paused_import()
    importer.send_signal(number)
    importer.wait()
    importer.communicate()
    assert (stored_events(store) == 0) == (number == signal.SIGINT)
    assert cli_json("runs") == []
    assert stored_events(store) == 0
    assert b"half-imported" not in store.read_bytes()
    assert store.stat().st_size < 500_000
    assert [file.name for file in database.live_folder(store).iterdir()] in ([], ["commit"])


def test_one_bad_file_takes_back_those_before_it(store):
    def broken():
        yield from list(recording("x").events())[:2]
        raise PtyscopeError("line 3 is bad")

    with open_store() as opened, pytest.raises(PtyscopeError, match="line 3"):
        opened.add(recording("good"), StreamedRecording(broken, "bad", None))
    assert stored_events(store) == 0


def large(word):
    lines = [f"{word} {n}\r\n" for n in range(9000)]
    return recording(*lines, Screenshot(word.encode() * 9, "end"), name=word)


@pytest.mark.slow
def test_no_transaction_of_a_long_job_is_large():
    sizes = []

    def note(statement):
        if statement.startswith("BEGIN"):
            sizes.append(-opened.log.raw.total_changes)
        elif statement == "COMMIT":
            sizes[-1] += opened.log.raw.total_changes

    with open_store() as opened:
        opened.make_writable()
        opened.log.raw.set_trace_callback(note)
        opened.add(large("zebra"), large("kept"))
        maintenance.rebuild(opened)
        maintenance.prune(opened, [opened.log.find("zebra")])
    assert sum(sizes) > 100_000
    assert max(sizes) < 4000


@pytest.mark.slow
def test_a_large_store_is_rewritten_by_prune_unless_a_run_is_being_recorded(store, monkeypatch):
    monkeypatch.setattr(deletion, "QUICKLY_REWRITTEN", 0)
    with open_store() as opened:
        opened.add(large("zebra"), large("okapi"), large("kept"))
    size = store.stat().st_size
    with open_store() as opened:
        with Session(["cat"]):
            assert not maintenance.prune(opened, [opened.log.find("zebra")])
        assert store.stat().st_size < 0.8 * size
        assert store.read_bytes().count(b"ebr") < 10  # of 9000 lines, a fragment or two may stay
        assert maintenance.prune(opened, [opened.log.find("okapi")])
        assert len(opened.search("kept 899")) == 11
        assert maintenance.check(opened).problems == []
    assert b"ebr" not in store.read_bytes()
    assert b"kap" not in store.read_bytes()


@pytest.mark.slow
def test_a_prune_that_is_cut_short_is_finished_by_the_next_command(store, monkeypatch):
    def killed():
        raise KeyboardInterrupt

    with open_store() as opened:
        opened.add(large("zebra"), recording("kept"))
        monkeypatch.setattr(database, "give_way", killed)
        with pytest.raises(KeyboardInterrupt):
            maintenance.prune(opened, [opened.log.find("zebra")])
        assert opened.search("zebra") == []
    assert stored_events(store) > 5000
    assert cli_json("store", "check")["passed"]
    assert stored_events(store) == 3
