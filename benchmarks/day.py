"""A working day's commands, as CPU time over that of xterm.js replaying the same file."""

import json
import os
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path
from statistics import median

import working_day
from measuring import PTYSCOPE

from ptyscope.projection.engines.npm import xterm_modules

_A_LINE = (
    "SELECT text FROM lines WHERE length(text) > 40 AND text NOT LIKE '%(%' LIMIT 1 OFFSET 999"
)


def cost(*command: object) -> tuple[float, float]:
    """The CPU seconds and the peak megabytes of a process of its own."""
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([str(word) for word in command], **quiet) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 1):
        raise RuntimeError(f"{command} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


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
    costs = {"import and first audit": (imported[0] + audited[0], max(imported[1], audited[1]))}
    costs["the same audit again"] = cost(*ours, "audit", "last")
    costs["first search"] = cost(*ours, "search", "tokens")
    (line,) = json.loads(subprocess.check_output([*ours, "sql", "--json", _A_LINE]))
    costs["blame, once indexed"] = cost(*ours, "blame", "last", line["text"])
    costs["diff"] = cost(*ours, "diff", "last", "last")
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
    rounds = [one_round(scratch, scratch / "130.cast") for _ in range(5)]
    full = one_round(scratch, scratch / "day.cast")
    print(f"xterm.js takes {median(each['xterm.js'][0] for each in rounds):.2f} s for 130 turns")
    for name in list(full)[:-1]:
        ratios = sorted(each[name][0] / each["xterm.js"][0] for each in rounds)
        times = full[name][0] / full["xterm.js"][0] / ratios[2]
        print(
            f"{name:23} {ratios[2]:4.1f} ({ratios[0]:.1f} to {ratios[-1]:.1f}); the full day "
            f"{times:4.1f} times that, {full[name][0]:.0f} s, {full[name][1]:.0f} MB"
        )
    print(f"the full day shrinks to {(scratch / 'small.cast').stat().st_size} bytes")
    with closing(sqlite3.connect(scratch / "store/store.db")) as store:
        query = "SELECT sum(pgsize) FROM dbstat WHERE name GLOB ?"
        derived, log = (
            store.execute(query, [names]).fetchone()[0] for names in ("*cache_*", "*log_*")
        )
    print(f"the derived tables take {derived / log:.2f} of the log's {log / 1e6:.0f} MB")
