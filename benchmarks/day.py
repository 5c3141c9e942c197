"""A working day's commands, as CPU time over that of xterm.js replaying the same file."""

import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from statistics import median

import long_inputs
import working_day
from measuring import PTYSCOPE

from ptyscope.projection.engines.npm import xterm_modules

_A_LINE = (
    "SELECT text FROM lines WHERE length(text) > 40 AND text NOT LIKE '%(%' LIMIT 1 OFFSET 999"
)
# A process inherits the peak of the one that starts it, so a small one stands between.
_MEASURE = """
import resource, subprocess, sys
status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(status, usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
"""


def cost(*command: object) -> tuple[float, float]:
    """The CPU seconds and the peak megabytes of a process of its own."""
    words = [sys.executable, "-I", "-S", "-c", _MEASURE, *map(str, command)]
    status, seconds, kilobytes = subprocess.check_output(words).split()
    if int(status) not in (0, 1):
        raise RuntimeError(f"{command} failed")
    return float(seconds), int(kilobytes) / 1024


def one_round(scratch: Path, cast: Path) -> dict[str, tuple[float, float]]:
    """Each command's CPU seconds and peak, and last the mean of the oracle's runs in between."""
    store = scratch / "store" / "store.db"
    shutil.rmtree(store.parent, ignore_errors=True)
    ours, oracle = (
        [PTYSCOPE, "--store", store],
        ["node", scratch / "oracle.mjs", scratch / "130.cast"],
    )
    of_the_oracle = [cost(*oracle)]
    imported, audited = cost(*ours, "import", cast), cost(*ours, "audit", "last")
    of_the_oracle.append(cost(*oracle))
    costs = {"import": imported, "first audit": audited}
    costs["the same audit again"] = cost(*ours, "audit", "last")
    costs["first search"] = cost(*ours, "search", "tokens")
    (line,) = json.loads(subprocess.check_output([*ours, "sql", "--json", _A_LINE]))
    costs["first blame"] = cost(*ours, "blame", "last", line["text"])
    costs["diff"] = cost(*ours, "diff", "last", "last")
    costs["report"] = cost(*ours, "report", "last", "-o", scratch / "report.html")
    costs["timeline"] = cost(*ours, "detect", "last", "--agent", "claude", "--timeline")
    costs["scrub"] = cost(*ours, "export", "last", "--scrub", "-o", scratch / "scrubbed.cast")
    of_the_oracle.append(cost(*oracle))
    costs["shrink"] = cost(*ours, "shrink", "last", "-o", scratch / "small.cast")
    costs["shrink of the file"] = cost(*ours, "shrink", cast, "-o", scratch / "small.cast")
    of_the_oracle.append(cost(*oracle))
    return costs | {"xterm.js": (sum(seconds for seconds, _ in of_the_oracle) / 4, 0)}


def day(scratch: Path) -> None:
    shutil.copy(Path(__file__).with_name("oracle.mjs"), scratch)
    (scratch / "node_modules").symlink_to(xterm_modules())
    working_day.main(scratch / "130.cast", "130")
    working_day.main(scratch / "day.cast")
    rounds = [one_round(scratch, scratch / "130.cast") for _ in range(3)]
    full = one_round(scratch, scratch / "day.cast")
    print(f"xterm.js takes {median(each['xterm.js'][0] for each in rounds):.2f} s for 130 turns")
    for name in list(full)[:-1]:
        ratios = sorted(each[name][0] / each["xterm.js"][0] for each in rounds)
        times = full[name][0] / full["xterm.js"][0] / ratios[1]
        print(
            f"{name:23} {ratios[1]:4.1f} ({ratios[0]:.1f} to {ratios[-1]:.1f}); the full day "
            f"{times:4.1f} times that, {full[name][0]:.0f} s, {full[name][1]:.0f} MB"
        )
    print(f"the full day shrinks to {(scratch / 'small.cast').stat().st_size} bytes")
    with closing(sqlite3.connect(scratch / "store/store.db")) as store:
        query = "SELECT sum(pgsize) FROM dbstat WHERE name GLOB ?"
        derived, log = (
            store.execute(query, [names]).fetchone()[0] for names in ("*cache_*", "*log_*")
        )
    print(f"the derived tables take {derived / log:.2f} of the log's {log / 1e6:.0f} MB")


def directions(scratch: Path) -> None:
    """Each command on a recording that is long in resizes or in marks, over a tenth of it."""
    inputs = {
        "20,000 lines with 500 resizes": lambda n: long_inputs.dragged(2000 * n, 50 * n),
        "2,000 marks": lambda n: long_inputs.marked(200 * n),
    }
    for name, steps in inputs.items():
        small, large = (
            _each_command(long_inputs.write(scratch / "a.cast", steps(n))) for n in (1, 10)
        )
        print(name)
        for command, seconds in large.items():
            print(f"  {command:9} {seconds / small[command]:4.1f} times a tenth, {seconds:.1f} s")


def _each_command(cast: Path) -> dict[str, float]:
    store, output = cast.parent / "store" / "store.db", cast.with_name("out")
    shutil.rmtree(store.parent, ignore_errors=True)
    ours = [PTYSCOPE, "--store", store]
    seconds = {"import": cost(*ours, "import", cast)[0]}
    (line,) = json.loads(
        subprocess.check_output([*ours, "sql", "--json", _A_LINE.replace("999", "99")])
    )
    commands = {
        "audit": ["audit", cast],
        "blame": ["blame", "last", line["text"]],
        "diff": ["diff", "last", "last"],
        "report": ["report", "last", "-o", output.with_suffix(".html")],
        "timeline": ["detect", "last", "--agent", "claude", "--timeline"],
        "scrub": ["export", "last", "--scrub", "-o", output.with_suffix(".cast")],
    }
    return seconds | {name: cost(*ours, *words)[0] for name, words in commands.items()}
