"""Runs the benchmarks, or only those named: uv run --all-extras --group bench python benchmarks

Each figure is a ratio of measurements taken in this one run.
"""

import sys
import tempfile
from pathlib import Path

sys.path.append(str(Path(__file__).parent.parent / "tests"))  # for the generated sessions

import asking
import day
import detecting
import emulator
import hunting
import recording
import scoring
import seeking

BENCHMARKS = {
    "speed": emulator.speed,
    "agreement": emulator.agreement,
    "growth": emulator.growth,
    "memory": emulator.memory,
    "seeking": seeking.seeking,
    "recording": recording.throughput,
    "echo": recording.echo,
    "start": recording.start,
    "kill": recording.kill,
    "waiting": recording.waiting,
    "audit": asking.audit,
    "long-audit": asking.long_audit,
    "day": day.day,
    "directions": day.directions,
    "scoreboard": scoring.scoreboard,
    "hunt-bugs": hunting.bugs,
    "hunt-edges": hunting.edges,
    "hunt-sound": hunting.sound,
    "search": asking.search,
    "report": asking.report,
    "stream": detecting.stream,
}

for name in sys.argv[1:] or BENCHMARKS:
    if name not in BENCHMARKS:
        sys.exit(f"there is no benchmark {name}; choose from {', '.join(BENCHMARKS)}")
    print(f"\n== {name}", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        BENCHMARKS[name](Path(scratch))
