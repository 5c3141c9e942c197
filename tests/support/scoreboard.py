"""Runs the audit on recordings whose truth is known, for the tests and for the benchmark."""

import json
import random
import re
from pathlib import Path
from typing import NamedTuple

from ptyscope.api import Run, load_run
from ptyscope.store.events import Output
from ptyscope.store.recording import ListRecording, Recording
from support import AGENTS, FAULTS, sessions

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
            rows = int(match[1] or 1) + change
            move = f"\x1b[{rows}A".encode() if rows else b""
            data = event.payload.data[: match.start()] + move + event.payload.data[match.end() :]
            changed = [
                *events[: event.seq],
                event._replace(payload=Output(data)),
                *events[event.seq + 1 :],
            ]
            recording = ListRecording(changed, case.name)
            if _settled_rows(recording) != settled:
                yield Slip(
                    f"{case.name} seq {event.seq} byte {match.start()} {change:+}",
                    recording,
                    event.seq,
                    known,
                )


def found_in(slip):
    """The seqs of the findings that the slip added."""
    return [
        found.seq
        for found in findings_of(slip.recording)
        if (found.rule, found.seq) not in slip.known
    ]


def _settled_rows(recording):
    """At each mark and at the end, on the normal screen."""
    views = [state.view for state in Run(recording).states(with_end=True)]
    return [view.text.rstrip() for view in views if view.buffer == "normal"], "\n".join(
        Run(recording).screen().lines
    ).rstrip()
