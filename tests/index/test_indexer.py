import sqlite3
from contextlib import closing

import pytest

from ptyscope.api import Run, Session, open_store
from ptyscope.index import staleness
from ptyscope.projection import checkpoints
from ptyscope.projection.replay import Replay
from ptyscope.store.events import Mark
from support import python, recording


@pytest.fixture(autouse=True)
def frequent_checkpoints(monkeypatch):
    monkeypatch.setattr(checkpoints, "SPACING", 20_000)


def long_run(events=200, **options):
    steps = [
        "".join(f"\x1b[3{n % 8}mline {event} {n} {hash((event, n))}\r\n" for n in range(100))
        for event in range(events)
    ]
    return recording(*steps[:90], (25, 6), Mark("narrow"), *steps[90:], **options)


def tamper(store, script):
    with closing(sqlite3.connect(store)) as database:
        database.executescript(script)


@pytest.mark.slow
@pytest.mark.parametrize("scrollback", [100_000, 4500])
def test_seeking_starts_near_the_position_and_shows_the_same(monkeypatch, scrollback):
    original = long_run(scrollback=scrollback)
    with open_store() as opened:
        (run,) = opened.add(original)
        for at in (0, 50, 91, "narrow", 150, "end"):
            assert run.screen(at, styles=True) == Run(original).screen(at, styles=True)
            assert run.screen(at, history=False) == Run(original).screen(at, history=False)
        applied, apply = [], Replay.apply
        monkeypatch.setattr(Replay, "apply", lambda *both: (applied.append(1), apply(*both)))
        run.screen(190)
    assert len(applied) < 10


@pytest.mark.slow
def test_checkpoints_share_history():
    size = "SELECT (SELECT sum(length(rows)) FROM cache_blocks) + sum(length(state)) AS n"
    sizes = []
    for events in (200, 600):
        with open_store(f"{events}.db") as opened:
            opened.add(long_run(events))
            sizes.append(opened.sql(f"{size} FROM cache_checkpoints")[0]["n"])
    assert sizes[1] < 3.6 * sizes[0]


@pytest.mark.slow
@pytest.mark.parametrize(
    "damage", ["UPDATE cache_checkpoints SET state = x'00'", "DELETE FROM cache_blocks"]
)
def test_a_damaged_checkpoint_is_passed_over(store, damage):
    with open_store() as opened:
        (run,) = opened.add(long_run())
        before = run.screen(150)
        tamper(store, damage)
        assert run.screen(150) == before


def test_a_stale_cache_is_rebuilt_before_it_is_read(store, monkeypatch):
    with open_store() as opened:
        opened.add(recording("gone", "\r\x1b[Khere", Mark("m")))
        tamper(store, "UPDATE cache_states SET text = 'wrong'")
        monkeypatch.setitem(staleness.STAMPS, "projection", "a later version")
        assert opened.sql("SELECT trim(text, char(10)) AS t FROM states") == [{"t": "here"}]
        assert [row["text"] for row in opened.sql("SELECT text FROM lines ORDER BY seq")] == [
            "gone",
            "here",
        ]


@pytest.mark.slow
def test_a_growing_run_is_indexed_from_where_it_stood_and_ends_up_as_if_at_once(store):
    batches = "for n in range(3):\n"
    batches += " print(*(f'{n} row {i}' for i in range(9000)), sep='\\n'); input('go?')"
    everything = "SELECT seq, text FROM lines UNION ALL SELECT seq, name FROM states ORDER BY 1, 2"
    first_line = "SELECT buffer FROM lines WHERE text = '0 row 0'"
    with Session(python(batches)) as session, open_store() as opened:
        for batch in range(3):
            session.wait_for(f"{batch} row 8999\ngo?")
            seq = session.mark(f"batch {batch}")
            session.flush()
            assert opened.sql("SELECT indexed_through FROM runs") == [{"indexed_through": seq}]
            tamper(
                store, "UPDATE cache_lines SET buffer = 'kept' WHERE text = '0 row 0'" * (not batch)
            )
            session.send("\r")
        session.wait_for_exit()
        session.close()
        grown = opened.sql(everything)
        assert opened.sql(first_line) == [{"buffer": "kept"}]
        with open_store("fresh.db") as fresh:
            fresh.add(opened.run().recording)
            assert grown == fresh.sql(everything)
    assert len(grown) > 27_000
