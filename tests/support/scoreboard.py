"""Runs the audit on recordings whose truth is known, for the tests and for the benchmark."""

import json
import random
import re
import tarfile
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from ptyscope.api import Run, load_run
from ptyscope.store.events import Input, Output
from ptyscope.store.formats.timed_events import numbered
from ptyscope.store.recording import ListRecording, Recording
from support import AGENTS, FAULTS, ROOT, sessions

_UP = re.compile(rb"\x1b\[(\d*)A")
KNOWN_IN_AGENTS = {
    "claude-2.1.358-inline-resize": {"rows-duplicated"},
    "codex-0.177.3-inline-resize": {"history-wiped"},
    "opencode-1.19.5-inline-states": {"rows-lost"},
}


class Case(NamedTuple):
    name: str
    recording: Recording
    rules: frozenset[str]  # any one of them is a right name for its fault; none if it is healthy


class Slip(NamedTuple):
    name: str
    recording: Recording
    seq: int
    known: frozenset[tuple[str, int]]  # the findings of the recording as it was


def labelled(folder):
    for name, label in json.loads((Path(folder) / "labels.json").read_text()).items():
        yield Case(name, load_run(Path(folder) / name).recording, frozenset(label["rules"]))


def hunted(part, scratch):
    """The trials of one part of tests/data/hunted, each with its keys and without."""
    with tarfile.open(ROOT / f"tests/data/hunted/{part}.tar.xz") as archive:
        archive.extractall(scratch / part, filter="data")
    for case in labelled(scratch / part):
        yield case
        yield Case(f"{case.name}, no-input", without_input(case.recording), case.rules)


def missed_by_the_references():
    """The hunted runs that are labelled healthy, though their screen shows a fault."""
    return json.loads((ROOT / "tests/data/hunted/corrections.json").read_text())


def small_faults():
    for name, label in json.loads((FAULTS / "expected.json").read_text()).items():
        if name.endswith(".cast"):
            yield Case(
                name, load_run(FAULTS / name).recording, frozenset(filter(None, [label["rule"]]))
            )


def agents():
    for path in sorted(AGENTS.glob("*.gz")):
        run = load_run(path)
        yield Case(run.name, run.recording, frozenset(KNOWN_IN_AGENTS.get(run.name, ())))


def generated(seeds):
    for seed in seeds:
        for painter in sessions.PAINTERS:
            for fault in (None, *sessions.FAULTS):
                if case := sessions.generate(seed, painter, fault):
                    yield Case(
                        f"{fault or 'healthy'} {painter} {seed}",
                        case.recording,
                        frozenset(case.rules),
                    )


def findings_of(recording):
    return Run(recording).audit().findings


def slips(cases, each, seed):
    """Healthy recordings with one cursor-up a row too long or short, where that changes the rows."""
    for case in cases:
        if case.rules:
            continue
        events = list(case.recording.events())
        places = [
            (event, match, change)
            for event in events
            if isinstance(event.payload, Output)
            for match in _UP.finditer(event.payload.data)
            for change in (1, -1)
        ]
        if not places:
            continue
        settled = _settled_rows(case.recording)
        known = frozenset((found.rule, found.seq) for found in findings_of(case.recording))
        for event, match, change in random.Random(f"{seed} {case.name}").sample(
            places, min(each, len(places))
        ):
            recording = with_a_slip(case.recording, event.seq, match.start(), change)
            if _settled_rows(recording) != settled:
                yield Slip(
                    f"{case.name} seq {event.seq} byte {match.start()} {change:+}",
                    recording,
                    event.seq,
                    known,
                )


def with_a_slip(recording, seq, offset, change):
    events = list(recording.events())
    data = events[seq].payload.data
    match = _UP.match(data, offset)
    rows = int(match[1] or 1) + change
    move = f"\x1b[{rows}A".encode() if rows else b""
    events[seq] = events[seq]._replace(payload=Output(data[:offset] + move + data[match.end() :]))
    return ListRecording(events, recording.name)


def without_input(recording):
    """As asciinema records by default. Each event keeps its seq."""
    return ListRecording(
        [
            event._replace(payload=Output(b"")) if isinstance(event.payload, Input) else event
            for event in recording.events()
        ]
    )


def at_speed(recording, speed):
    return ListRecording([e._replace(micros=round(e.micros / speed)) for e in recording.events()])


def cut_anywhere(recording, seed):
    """Each read is cut in three, as another PTY might have."""
    chance, timed = random.Random(seed), []
    for _, micros, payload in list(recording.events())[1:-1]:
        if isinstance(payload, Output) and (data := payload.data):
            cuts = sorted({0, len(data), *chance.choices(range(len(data)), k=2)})
            timed += [(micros, Output(data[start:end])) for start, end in pairwise(cuts)]
        else:
            timed.append((micros, payload))
    return ListRecording(numbered(recording.started, timed))


@cache
def _loaded(path):
    return load_run(ROOT / "tests/data" / path).recording


def recording_named(name):
    """A path in tests/data, or "generated FAULT PAINTER SEED", and then what was done to it."""
    source, *changes = (part.split() for part in name.split(", "))
    if source[0] == "generated":
        fault = None if source[1] == "healthy" else source[1]
        recording = sessions.generate(int(source[3]), source[2], fault).recording
    else:
        recording = _loaded(source[0])
    ways = {"slip": with_a_slip, "no-input": without_input, "speed": at_speed, "cut": cut_anywhere}
    for way, *numbers in changes:
        recording = ways[way](recording, *map(json.loads, numbers))
    return recording


def summary(recording):
    """The findings in one line, as tests/data/findings.txt has them."""
    return "; ".join(
        f"{f.severity} {f.rule} {f.kind} at {f.seq}:{f.offset} x{f.repeats} lines={len(f.lines)} {f.party}"
        + (f" resize={f.resize_seq}" if f.resize_seq else "")
        for f in findings_of(recording)
    )


def found_in(slip):
    """The findings that the slip added."""
    return [f for f in findings_of(slip.recording) if (f.rule, f.seq) not in slip.known]


def _settled_rows(recording):
    """At each mark and at the end, on the normal screen."""
    views = [state.view for state in Run(recording).states(with_end=True)]
    return [view.text.rstrip() for view in views if view.buffer == "normal"], "\n".join(
        Run(recording).screen().lines
    ).rstrip()
