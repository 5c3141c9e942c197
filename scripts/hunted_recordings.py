"""Makes the part "open" or "closed" of tests/data/hunted: trials of real programs as bare casts.

A cast has only output, input and resizes. It is faulty if a reference proved a fault, and healthy if
references judged it and found none. A case's faulty twin is never called healthy, since a reference
cannot see every bug. All recordings of one program are in the same part.
"""

import io
import json
import multiprocessing
import os
import re
import sys
import tarfile
import tempfile
import tomllib
from collections.abc import Iterator
from pathlib import Path
from random import Random

ROOT = Path(__file__).parent.parent
sys.path += [str(ROOT / "tests"), str(ROOT / "benchmarks")]

from programs import SOUND, Program, of_a_case, of_a_listing, sound_program  # noqa: E402

from ptyscope.api import Run  # noqa: E402
from ptyscope.audit.configuration import Configuration  # noqa: E402
from ptyscope.audit.verdict import REFERENCES  # noqa: E402
from ptyscope.lab.experiment import Conditions  # noqa: E402
from ptyscope.lab.hosts.table import NO_WINDOW  # noqa: E402
from ptyscope.lab.hunt.conversations import Conversation  # noqa: E402
from ptyscope.lab.hunt.edges import edges_of  # noqa: E402
from ptyscope.lab.hunt.subject import first_scenario, subject_of  # noqa: E402
from ptyscope.lab.hunt.trial import Result  # noqa: E402
from ptyscope.lab.hunt.variations import vary  # noqa: E402
from ptyscope.lab.runner import Choice  # noqa: E402
from ptyscope.store.events import Input, Output, Resize  # noqa: E402
from ptyscope.store.formats import asciicast  # noqa: E402
from ptyscope.store.formats.timed_events import numbered, start_at  # noqa: E402
from ptyscope.store.recording import ListRecording, Recording  # noqa: E402

Job = tuple[str, str, Program, int, bool]
Casts = dict[str, tuple[dict[str, object], bytes]]  # each with its label

HUNTED = ROOT / "tests/data/hunted"
AGENTS = {
    "open": {"codex:inline": 40, "claude:inline": 20, "pi:inline": 16, "kimi": 10}
    | {"sample:inline": 40, "omp": 14, "qwen:inline": 10},
    "closed": {"continue": 14, "copilot": 8, "cline": 8, "kilo": 6},
}
TRIALS = {("main", "healthy"): 26, ("main", "faulty"): 8}
TRIALS |= {("alternate", "healthy"): 5, ("alternate", "faulty"): 3}
_SETTINGS = {"quiet_ms": 150, "resize_lag_ms": 300, "settle_timeout": 3, "response_timeout": 20}
_BY_A_REFERENCE = re.compile("document's|a redraw|roomy terminal")


def main(part: str, scratch: Path) -> None:
    jobs = []
    for name, trials in AGENTS[part].items():
        agent = Program(scratch, os.environ["PATH"], None, [])
        jobs.append((name.split(":")[0], name, agent, trials, True))
    for name, spec in tomllib.loads((HUNTED / "programs.toml").read_text())[part].items():
        jobs.append(
            (name, name, of_a_listing(name, spec, scratch), TRIALS["main", "healthy"], True)
        )
    jobs += programs_of_the_hunts_benchmarks(scratch) if part == "open" else ()
    casts: Casts = {}
    with multiprocessing.Pool(7, maxtasksperchild=1) as pool:
        for package, more in pool.imap_unordered(record, jobs):
            casts |= more
            print(package, len(more), flush=True)
    write(HUNTED / f"{part}.tar.xz", casts)


def programs_of_the_hunts_benchmarks(scratch: Path) -> Iterator[Job]:
    for case in sorted((ROOT / "tests/data").glob("*bugs/*")):
        screen = json.loads((case / "case.json").read_text())["screen"]
        for twin in ("healthy", "faulty"):
            program, package = of_a_case(case, twin, scratch), re.split(r"-\d+-", case.name)[0]
            yield package, f"{case.name}-{twin}", program, TRIALS[screen, twin], twin == "healthy"
    for name in SOUND:
        program = sound_program(name, scratch)
        yield program.folder.name.split("-in")[0], program.folder.name, program, 12, True


def record(job: Job) -> tuple[str, Casts]:
    package, name, program, trials, may_be_healthy = job
    os.chdir(program.folder)
    if program.command:
        os.environ.clear()
        os.environ.update(program.environment)
    casts = {}
    for number, result in enumerate(results(name, program, trials)):
        audit = Run(result.recording).audit()
        proved = [found for found in audit.findings if found.proof in REFERENCES]
        was_judged = any(_BY_A_REFERENCE.search(check.reason) for check in audit.checks)
        if proved or (was_judged and may_be_healthy and not result.discarded):
            label = {
                "program": package,
                "rules": sorted({found.rule for found in proved}),
                "proofs": sorted({found.proof for found in proved}),
            }
            casts[f"{name.replace(':', '-')}-{number}.cast"] = label, bare(result.recording)
        elif not (casts or may_be_healthy):
            break  # no reference sees this bug
    return package, casts


def results(name: str, program: Program, trials: int) -> Iterator[Result]:
    is_an_agent = not program.command
    base = first_scenario(program.scenario and str(program.scenario), _SETTINGS, is_an_agent)
    references = ("document",) if is_an_agent else ("redraw", "twin")
    base = base.model_copy(update={"references": references})
    conditions = Conditions(base, Path("unused.db"), scripted=is_an_agent, host=NO_WINDOW)
    choice = Choice([name] * is_an_agent, program.command, install=True)
    subject = subject_of(choice, conditions, Configuration(), print)
    twins = [] if is_an_agent else [subject.twin(base, lingers) for lingers in (False, True)]
    yield (first := subject.try_with(base, twins))
    edges, patience = edges_of(first.recording), 2 + 2 * first.seconds
    for number in range(1, trials):
        random = Random(f"{name} {number}")
        if is_an_agent:
            scenario = Conversation(subject.provider, random, in_an_app=False).scenario(base)
        else:
            scenario = vary(base, edges, 3 * number - 3, random, in_an_app=False)
            scenario = scenario.with_settings(response_timeout=patience)
        yield subject.try_with(scenario, twins)


def bare(recording: Recording) -> bytes:
    events = recording.events()
    timed = [
        (e.micros, e.payload) for e in events if isinstance(e.payload, Output | Input | Resize)
    ]
    started = start_at((recording.started.columns, recording.started.rows))
    return b"".join(asciicast.write(ListRecording(numbered(started, timed)), print))


def write(path: Path, casts: Casts) -> None:
    labels = {name: label for name, (label, _) in sorted(casts.items())}
    files = {name: cast for name, (_, cast) in sorted(casts.items())}
    path.parent.mkdir(exist_ok=True)
    with tarfile.open(path, "w:xz") as archive:
        for name, data in {"labels.json": json.dumps(labels, indent=0).encode(), **files}.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(sys.argv[1], Path(folder))
