"""On a real file system of a few megabytes, in a mount namespace of the test's own."""

import gzip
import os
import shlex
import subprocess
from pathlib import Path

import pytest

from ptyscope.api import open_store
from support import PTYSCOPE, ROOT, lacking, need, recording

FILL = "cat /dev/zero > disk/filler 2> /dev/null || true"


def on_a_small_disk(script):
    need("unshare")
    Path("disk").mkdir()
    if subprocess.call(["unshare", "-Urm", "mount", "-t", "tmpfs", "none", "disk"]):
        lacking("user namespaces")
    prelude = f"""
        set -e; mount -t tmpfs -o size=6m none disk
        ptyscope() {{ {shlex.join(PTYSCOPE)} "$@"; }}
    """
    disk = str(Path("disk").absolute())
    environment = os.environ | {"PTYSCOPE_STORE": f"{disk}/store.db", "TMPDIR": disk}
    command = ["unshare", "-Urm", "bash", "-c", prelude + script]
    done = subprocess.run(
        command, env=environment, capture_output=True, text=True, stdin=subprocess.DEVNULL
    )
    assert done.returncode == 0, done.stderr
    return done


@pytest.mark.slow
@pytest.mark.parametrize("first_format", [False, True])
def test_with_no_byte_free_a_store_is_searched_and_pruned_only_with_a_journal(store, first_format):
    if first_format:
        store.write_bytes(
            gzip.decompress((ROOT / "tests/data/format-0001/store.db.gz").read_bytes())
        )
    else:
        with open_store() as opened:
            opened.add(recording(*[os.urandom(40_000).hex() + "\r\n"] * 9, name="lab"))
            opened.add(recording("SCROLL-050\r\n", name="killed"))
            opened.log.raw.execute("DELETE FROM cache_stamps")
    done = on_a_small_disk(f"""
        cp store.db disk; {FILL}
        ptyscope search SCROLL-050
        ptyscope store prune lab --yes 2> refusal || echo status $?
        cmp store.db disk/store.db
        ptyscope store backup other.db && ptyscope store prune lab --yes --store other.db
        truncate -s -$(grep -o 'Free [0-9]*' refusal | cut -c6-)M disk/filler
        ptyscope store prune lab --yes
        ptyscope store check
        ptyscope sql --csv 'SELECT name FROM runs'
    """)
    assert "SCROLL-050" in done.stdout
    assert "status 2" in done.stdout
    assert "so nothing was deleted" in Path("refusal").read_text()
    assert done.stdout.endswith("PASS 1 run\nname\nkilled\n")


@pytest.mark.slow
def test_a_recorder_that_fills_the_disk_leaves_room_to_prune_its_run():
    done = on_a_small_disk("""
        ptyscope record --name small -- echo hello
        ptyscope record --name big -- head -c 9000000 /dev/zero > /dev/null || echo status $?
        ptyscope search hello
        ptyscope store prune big --yes
        ptyscope record --name after -- head -c 1000000 /dev/zero > /dev/null
        ptyscope store check
    """)
    assert "status 2" in done.stdout
    assert "the disk is full" in done.stderr
    assert done.stdout.endswith("PASS 2 runs\n")


def test_an_import_that_does_not_fit_gives_its_room_back():
    Path("big.raw").write_bytes(b"some output\r\n" * 700_000)
    done = on_a_small_disk("""
        ptyscope import big.raw --size 80x24 || echo status $?
        echo used $(df --output=used disk | tail -1)
        ptyscope store check
    """)
    assert "the disk is full" in done.stderr
    assert int(done.stdout.partition("used ")[2].split()[0]) < 500
    assert done.stdout.endswith("PASS 0 runs\n")


@pytest.mark.slow
def test_a_prune_that_is_killed_on_a_nearly_full_disk_leaves_a_whole_store(store):
    with open_store() as opened:
        opened.add(recording("kept\r\n", name="kept"))
        opened.add(recording(*[os.urandom(4000)] * 1100, name="big"))
    done = on_a_small_disk(f"""
        cp store.db disk; {FILL}; truncate -s -400K disk/filler
        {shlex.join(PTYSCOPE)} store prune big --yes &
        until [ -s disk/store.db-wal ] || ! kill -0 $!; do :; done
        kill -9 $!; wait
        ptyscope store prune big --yes || ptyscope store prune
        ptyscope store check
        echo used $(du -k disk/store.db)
    """)
    assert "PASS 1 run" in done.stdout
    assert int(done.stdout.partition("used ")[2].split()[0]) < 500
