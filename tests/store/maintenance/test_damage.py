"""A store with one page overwritten, as a failing disk leaves it."""

import random
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from ptyscope.api import PtyscopeError, open_store
from ptyscope.index import maintenance
from ptyscope.store.events import Screenshot
from support import cli, cli_json, recording

PAGE = 4096
NAMES = ("first", "second", "third")


def made(name):
    lines = [f"\x1b]0;{f'<{name}>' * 150}\x07{name} {n}\r\n" for n in range(8)]
    return recording(*lines, Screenshot(f"<{name}>".encode() * 900, "end"), name=name)


@pytest.fixture
def healthy(store):
    with open_store() as opened:
        opened.add(*map(made, NAMES))
    return store.read_bytes()


def damaged(data, page):
    return data[: page * PAGE] + random.Random(page).randbytes(PAGE) + data[(page + 1) * PAGE :]


@pytest.mark.slow
def test_whichever_page_is_damaged_the_runs_that_are_not_on_it_come_out_whole(store, healthy):
    with closing(sqlite3.connect(store)) as database:
        owners = dict(database.execute("SELECT pageno - 1, name || ' ' || pagetype FROM dbstat"))
    for page, owner in owners.items():
        path, copy = Path(f"{page}.db"), Path(f"{page}-copy.db")
        path.write_bytes(damaged(healthy, page))
        if owner.startswith("sqlite_schema") or owner.startswith("sqlite_master"):
            with pytest.raises(PtyscopeError, match=r"damaged|not a ptyscope store"):
                open_store(path)
            continue
        if owner == "log_events internal" or owner in ("log_images internal", "log_images leaf"):
            continue  # every run is reached through these
        content = healthy[page * PAGE : (page + 1) * PAGE]
        with open_store(path) as opened:
            checked = maintenance.check(opened)
        with open_store(copy) as opened:
            maintenance.merge(opened, path)
            copied = [run["name"] for run in opened.runs()]
            for name in copied:
                assert list(opened.run(name).events()) == list(made(name).events()), owner
        assert checked.problems, owner
        assert not any("store check" in problem for problem in checked.problems)
        elsewhere = {name for name in NAMES if f"<{name}>".encode() not in content}
        if owner == "log_events leaf":  # it may also hold the first or last event of a neighbour
            assert len(copied) >= len(elsewhere) - 1, owner
        else:
            assert elsewhere <= set(copied), owner
        assert [run.name for run in checked.whole] == ([] if "log_commits" in owner else copied)


@pytest.mark.slow
def test_the_commands_name_the_whole_runs_and_get_them_out(store, healthy):
    page = healthy.index(b"\x07second 4") // PAGE
    store.write_bytes(damaged(healthy, page))
    report = cli("store", "check", status=1)
    assert [
        line.split()[-1] for line in report.stdout.splitlines() if line.startswith("whole:")
    ] == ["first", "third"]
    assert "FAIL 3 runs, 2 whole" in report.stdout
    for arguments in (["backup", "new.db"], ["merge", store, "--store", "merged.db"]):
        assert "second was left out" in cli("store", *arguments, status=2).stderr
        assert [run["name"] for run in cli_json("runs", "--store", arguments[-1])] == [
            "first",
            "third",
        ]
        assert cli_json("store", "check", "--store", arguments[-1])["passed"]
    assert "store backup NEW.db" in cli("store", "prune", "second", "--yes", status=2).stderr
