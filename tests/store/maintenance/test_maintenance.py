import gzip
import json
import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from ptyscope import migrations
from ptyscope.api import PtyscopeError, Session, open_store
from ptyscope.index import maintenance
from ptyscope.store.events import Mark, Screenshot
from ptyscope.store.formats import event_lines
from support import FAULTS, ROOT, cli, cli_json, recording

FIRST_FORMAT = ROOT / "tests/data/format-0001"


def tamper(store, script):
    """As a failing disk would: past the guards."""
    with closing(sqlite3.connect(store)) as database:
        for (name,) in database.execute(
            "SELECT name FROM sqlite_master WHERE type = 'trigger'"
        ).fetchall():
            database.execute(f"DROP TRIGGER {name}")
        database.executescript(script)


@pytest.fixture
def filled(store):
    with open_store() as opened:
        opened.add(recording("kept line\r\n", Screenshot(b"kept png", "m"), Mark("m"), name="kept"))
        opened.add(
            recording(
                "zebra-secret 東京\r\n",
                Screenshot(b"zebra png", "m"),
                Mark("m"),
                "\x1b[S",
                name="zebra",
            )
        )
    return store


@pytest.mark.parametrize(
    ("damage", "problem", "fixed"),
    [
        ("UPDATE log_events SET data = x'41' WHERE seq = 1", "do not match their checksum", False),
        ("UPDATE log_events SET micros = 7 WHERE seq = 3", "do not match their checksum", False),
        ("UPDATE log_runs SET name = 'other'", "do not match their checksum", False),
        ("DELETE FROM log_events WHERE seq = 2", "seq 2 is missing", False),
        ("DELETE FROM log_events WHERE kind = 'run-ended'", "no checksum", False),
        ("UPDATE log_images SET png = x'00'", "does not match its hash", False),
        ("UPDATE cache_states SET text = 'wrong'", "states differ", True),
        ("DELETE FROM cache_findings", "findings differ", True),
        ("INSERT INTO cache_search (cache_search) VALUES ('delete-all')", "search index", True),
    ],
)
@pytest.mark.slow
def test_check_finds_damage_and_rebuild_fixes_what_is_derived(filled, damage, problem, fixed):
    with open_store() as opened:
        assert maintenance.check(opened)[:2] == (2, [])
        tamper(filled, damage)
        assert problem in maintenance.check(opened)[1][0]
        maintenance.rebuild(opened)
        assert (maintenance.check(opened)[1] == []) == fixed


@pytest.mark.slow
def test_a_backup_taken_while_recording_is_whole_and_a_later_merge_completes_it():
    with Session(["cat"], name="live") as session:
        session.send("before\r")
        session.wait_for("before\nbefore")
        session.flush()
        cli("store", "backup", "copy.db")
        session.send("after\r")
        session.wait_for("after\nafter")
    assert Path("copy.db").stat().st_mode & 0o777 == 0o600
    assert cli_json("runs", "--store", "copy.db")[0]["status"] == "interrupted"
    assert cli("show", "live", "--store", "copy.db").stdout.split() == ["before"] * 2
    assert "there already" in cli("store", "backup", "copy.db", status=2).stderr
    assert cli_json("store", "merge", "store.db", "--store", "copy.db")["extended"] == 1
    assert cli_json("runs", "--store", "copy.db")[0]["status"] == "finished"
    assert cli_json("store", "check", "--store", "copy.db")["passed"]


@pytest.mark.slow
def test_merging_twice_adds_nothing_and_a_damaged_source_is_refused(filled):
    cli("import", FAULTS / "stale-width.cast", "--store", "other.db")
    into = ["--store", "all.db"]
    assert cli_json("store", "merge", filled, "other.db", *into) == {
        "added": 3,
        "extended": 0,
        "known": 0,
    }
    assert cli_json("store", "merge", filled, "other.db", "all.db", *into) == {
        "added": 0,
        "extended": 0,
        "known": 6,
    }
    exported = [cli("export", "zebra", "--format", "events", *where).stdout for where in ([], into)]
    assert exported[0] == exported[1]
    tamper(filled, "UPDATE log_events SET data = x'41' WHERE seq = 1")
    assert "checksum" in cli("store", "merge", filled, "--store", "new.db", status=2).stderr


@pytest.mark.parametrize("differing", [1, 2, 3])
@pytest.mark.parametrize("length", [3, 5])
@pytest.mark.slow
def test_merge_keeps_a_different_run_that_has_the_same_id(differing, length):
    steps = ["one", "two", "three", "four", "five"]
    other = [f"{step}!" if seq == differing else step for seq, step in enumerate(steps, 1)]
    for path, made in (("store.db", recording(*steps[:3])), ("b.db", recording(*other[:length]))):
        made.id = "ab" * 16
        with open_store(path) as opened:
            opened.add(made)
    with open_store() as opened:
        first, again = (maintenance.merge(opened, Path("b.db")) for _ in range(2))
        assert (len(first.added), list(first.renamed), again.added, again.known) == (
            1,
            ["ab" * 16],
            [],
            1,
        )
        assert [opened.run(run["id"]).screen().lines[0] for run in opened.runs()] == [
            "onetwothree",
            "".join(other[:length]),
        ]


def test_a_backup_can_have_a_name_that_is_not_utf8(filled):
    name = os.fsdecode(b"caf\xe9.db")
    cli("store", "backup", name)
    assert len(cli_json("runs", "--store", name)) == 2


@pytest.mark.slow
def test_prune_asks_first_and_leaves_no_text_in_any_file(filled):
    def traces():
        data = b"".join(
            path.read_bytes() for path in filled.parent.glob("store.db*") if path.is_file()
        )
        return [word for word in ("zebra", "ebr", "東京") if word.encode() in data]

    with open_store() as reader:  # so that the WAL stays
        assert "--yes" in cli("store", "prune", "zebra", status=2).stderr
        cli("store", "prune", "zebra", stdin=b"n\n", status=1)
        assert len(traces()) == 3
        cli("store", "prune", "zebra", stdin=b"y\n")
        assert traces() == []
        assert [hit["name"] for hit in reader.search("line")] == ["kept"]
        assert maintenance.check(reader)[:2] == (1, [])


@pytest.mark.slow
def test_prune_chooses_by_age_and_count_and_spares_a_live_run(filled):
    assert cli_json("store", "prune", "--older-than", "1d", "--yes")["deleted"] == []
    with Session(["cat"], name="live") as session:
        session.flush()
        assert "being recorded" in cli("store", "prune", "live", "--yes", status=2).stderr
        cli("store", "prune", "--keep", "1", "--yes")
    assert [run["name"] for run in cli_json("runs")] == ["zebra", "live"]


@pytest.mark.slow
def test_a_read_only_store_is_shown_audited_and_queried_and_left_as_it_is(filled):
    tamper(filled, "DELETE FROM cache_stamps; DELETE FROM cache_findings")
    Path("frozen").mkdir()
    frozen = Path(shutil.copy(filled, "frozen"))
    frozen.chmod(0o400), frozen.parent.chmod(0o500)
    before, where = frozen.read_bytes(), ["--store", frozen]
    assert "kept line" in cli("show", "kept", *where).stdout
    cli("audit", "zebra", *where, status=1)
    assert cli_json("sql", "SELECT rule FROM findings", *where) == [{"rule": "rows-lost"}]
    assert "read-only" in cli("import", FAULTS / "stale-width.cast", *where, status=2).stderr
    assert (frozen.read_bytes(), list(frozen.parent.iterdir())) == (before, [frozen])
    frozen.parent.chmod(0o700)


@pytest.mark.parametrize("fails", [True, False])
def test_a_migration_runs_on_open_whole_or_not_at_all(filled, monkeypatch, fails):
    folder = Path(shutil.copytree(migrations.FOLDER, "later")).absolute()
    (folder / "versions/9000_next.py").write_text(
        f"from alembic import op\nrevision, down_revision = '9000', '{migrations.HEAD}'\n"
        "def upgrade():\n op.execute('DROP VIEW lines')\n op.execute('CREATE TABLE added (x)')\n"
        + " 1 / 0\n"
        * fails
    )
    monkeypatch.setattr("ptyscope.migrations.upgrade.FOLDER", folder)
    monkeypatch.setattr(migrations, "REVISIONS", (*migrations.REVISIONS, "9000"))
    monkeypatch.setattr(migrations, "HEAD", "9000")
    before = filled.read_bytes()
    if fails:
        with pytest.raises(PtyscopeError, match="could not be migrated and is as it was"):
            open_store()
        assert filled.read_bytes() == before
    else:
        with open_store() as opened:
            assert (opened.sql("SELECT * FROM added"), len(opened.runs())) == ([], 2)


def holds(new, old):
    """All that the old value has. An object may have gained keys."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    return new == old


def test_a_store_and_an_export_of_the_first_format_open_whole(store):
    store.write_bytes(gzip.decompress((FIRST_FORMAT / "store.db.gz").read_bytes()))
    with open_store() as opened, open_store("imported.db") as other:
        assert maintenance.check(opened)[:2] == (2, [])
        assert [run["status"] for run in opened.runs()] == ["finished", "interrupted"]
        for name in ("lab", "killed"):
            written = [json.loads(line) for line in gzip.open(FIRST_FORMAT / f"{name}.jsonl.gz")]  # noqa: SIM115
            for run in (opened.run(name), other.import_file(FIRST_FORMAT / f"{name}.jsonl.gz")):
                now = map(json.loads, event_lines.write(run.recording, pytest.fail))
                assert all(holds(new, old) for old, new in zip(written, now, strict=True))
        assert opened.sql("SELECT DISTINCT rule FROM findings") == [{"rule": "rows-duplicated"}]
        assert "SCROLL-050" in opened.run("lab").screen("narrow").text


def test_a_store_and_an_export_of_the_second_format_open_whole(store):
    folder = ROOT / "tests/data/format-0002"
    store.write_bytes(gzip.decompress((folder / "store.db.gz").read_bytes()))
    written = list(
        map(json.loads, gzip.decompress((folder / "shell.jsonl.gz").read_bytes()).splitlines())
    )
    assert {"foreground", "line-discipline"} < {event["kind"] for event in written}
    with open_store() as opened, open_store("imported.db") as other:
        assert maintenance.check(opened)[:2] == (1, [])
        for run in (opened.run("shell"), other.import_file(folder / "shell.jsonl.gz")):
            now = map(json.loads, event_lines.write(run.recording, pytest.fail))
            assert all(holds(new, old) for old, new in zip(written, now, strict=True))
        assert opened.sql("SELECT rule, party FROM findings") == [
            {"rule": "modes-left-on", "party": "program"}
        ]


def test_a_store_and_an_export_of_the_third_format_open_whole(store):
    folder = ROOT / "tests/data/format-0003"
    store.write_bytes(gzip.decompress((folder / "store.db.gz").read_bytes()))
    written = list(
        map(json.loads, gzip.decompress((folder / "agent.jsonl.gz").read_bytes()).splitlines())
    )
    assert "model-request" in {event["kind"] for event in written}
    with open_store() as opened, open_store("imported.db") as other:
        assert maintenance.check(opened)[:2] == (1, [])
        for run in (opened.run("agent"), other.import_file(folder / "agent.jsonl.gz")):
            now = map(json.loads, event_lines.write(run.recording, pytest.fail))
            assert all(holds(new, old) for old, new in zip(written, now, strict=True))
            assert [found.rule for found in run.audit().findings] == ["rows-left-behind"]
