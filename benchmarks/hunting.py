"""What the hunt finds in released packages, what it says of sound programs, and how fast it goes."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from measuring import PTYSCOPE
from programs import SOUND, Program, of_a_case, sound_program

from support import ROOT


def bugs(scratch: Path) -> None:
    """With the steps that provoke each, in the first trial."""
    for name, label in (("bugs", "written from"), ("unseen-bugs", "not written from")):
        cases = sorted((ROOT / "tests/data" / name).iterdir())
        jobs = [(case, twin) for case in cases for twin in ("faulty", "healthy")]
        with ThreadPoolExecutor(4) as pool:
            hunts = list(pool.map(lambda job: _hunt_a_case(*job, scratch, "--trials=1"), jobs))
        flagged = {job for job, hunt in zip(jobs, hunts, strict=True) if hunt["faults"]}
        missed = [case.name for case in cases if (case, "faulty") not in flagged]
        false = [case.name for case in cases if (case, "healthy") in flagged]
        print(
            f"cases that the references were {label}: {len(cases) - len(missed)} of {len(cases)} found"
        )
        print(f"  missed: {', '.join(missed) or 'none'}")
        print(f"  healthy twins flagged: {', '.join(false) or 'none'}", flush=True)


def edges(scratch: Path) -> None:
    """With only the keys, in a comfortable window, for the bugs that need a narrow or a short one."""
    for case in sorted((ROOT / "tests/data").glob("*bugs/*")):
        if {"narrow", "short"} & set(json.loads((case / "case.json").read_text())["needs"]):
            hunt = _hunt_a_case(case, "faulty", scratch, "--time=60s", "--trials=12", size="100x30")
            first = min((fault["trial"] for fault in hunt["faults"]), default=None)
            found = f"found in trial {first}" if first else "not found"
            print(
                f"{case.name:40} {found}; {hunt['trials']} trials in {hunt['seconds']:.0f} s",
                flush=True,
            )


def sound(scratch: Path, trials: int = 112) -> None:
    """Three hunts at once, each on all cores, so that the machine is loaded."""
    hunts = {name: (sound_program(name, scratch),) for name in SOUND}
    for mode in ("inline", "alt"):
        no_command = Program(scratch, os.environ["PATH"], None, [])
        hunts[f"the sample agent, {mode}"] = no_command, f"--provider=sample:{mode}"

    def run(name: str) -> None:
        hunt = _hunt(*hunts[name], f"--trials={trials}", "--seed=2")
        pace = 60 * hunt["trials"] / hunt["seconds"]
        said = [f"{fault['rule']}: {fault['explanation']}" for fault in hunt["faults"]]
        counts = f"{hunt['trials']} trials, {hunt['discarded']} discarded, {pace:.0f} a minute"
        print(f"{name:26} {counts}, {len(said)} reported", *said, sep="\n  ", flush=True)

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(run, hunts))


def _hunt_a_case(
    case: Path, twin: str, scratch: Path, *flags: str, size: str | None = None
) -> dict:
    return _hunt(of_a_case(case, twin, scratch, size), *flags)


def _hunt(program: Program, *flags: str) -> dict:
    command = [PTYSCOPE, "--store", program.folder / "store.db", "hunt", "--json", *flags]
    command += ["--scenario", program.scenario] if program.scenario else []
    command += ["--", *program.command] if program.command else []
    done = subprocess.run(
        command, cwd=program.folder, env=program.environment, capture_output=True, text=True
    )
    return json.loads(done.stdout or sys.exit(done.stderr))
