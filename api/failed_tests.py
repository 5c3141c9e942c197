"""Keeps the recording of a test that has failed, with a report beside it."""

import re
import shlex
from collections.abc import Iterator
from pathlib import Path

from ..audit.configuration import load_configuration
from ..audit.reports.html import report
from ..audit.run import Run
from ..base.files import write_private
from ..index.stores import Store
from ..store.events import Event, RunEnded
from ..store.recording import ListRecording
from .sessions import describe_failures


def keep(recorded: Run, path: Path, already_said: str) -> Iterator[str]:
    """Yields what to tell the user. The program is left running, for the fixtures that still need it."""
    recording = recorded.recording
    events = list(recording.events())
    if not isinstance(events[-1].payload, RunEnded):
        events.append(Event(len(events), events[-1].micros, RunEnded("the test failed")))
    with Store(path) as store:
        (run,) = store.add(ListRecording(events, recording.name))
        short_id = (run.id or "")[:12]
        for verb in ("show", "audit", "replay"):
            yield f"ptyscope {verb} {short_id} --store {shlex.quote(str(path))}"
        name = re.sub(r"[^A-Za-z0-9_.-]+", "-", run.name or "")[:80].strip("-.")
        page = path.with_name(f"{name}-{short_id}.html")
        write_private(page, [report(run, load_configuration(None))])
        yield f"report: {page}"
        failures = list(describe_failures(run.audit()))
        if failures and failures[0] not in already_said:
            yield from ["", "Its audit found:", *failures]
