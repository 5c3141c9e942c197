"""What lets a maintainer see a fault again: a small recording, and the lab's scenario."""

import copy
import shlex
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ...base.credentials import MASK, masked_text, masked_words
from ...base.errors import RefusedError
from ...base.scenario_text import scenario_text
from ...projection.sequences import plain_text
from ...store.events import Mark, Output
from ...store.formats.reader import read_recording
from ...store.recording import ListRecording, Recording
from ..explain.scrub.scrubber import scrub, scrub_the_shrunk
from ..explain.shrink.search import shrink
from ..exports import cast_format_of, export
from ..options import AuditOptions
from ..run import Run
from ..verdict import REFERENCES, Finding
from .locations import squeezed


class Cast(NamedTuple):
    content: bytes
    is_shrunk: bool


class Recipe(NamedTuple):
    scenario: str  # as TOML
    command: str
    is_masked: bool  # some of its text


def failing_cast(
    run: Run, found: Finding, chosen: AuditOptions, scrubbed: bool, budget: float
) -> Cast | None:
    """The smallest whose own audit has such a finding. A cast cannot hold what only a window shows."""
    for candidate, is_shrunk in _candidates(run, found, chosen, scrubbed, budget):
        content = b"".join(export(candidate, cast_format_of(candidate), _ignore))
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "bug.cast")
            path.write_bytes(content)
            findings = Run(read_recording(str(path), _ignore)).judge().findings
        if any((each.rule, each.severity) == (found.rule, found.severity) for each in findings):
            return Cast(content, is_shrunk)
    return None


def _candidates(
    run: Run, found: Finding, chosen: AuditOptions, scrubbed: bool, budget: float
) -> Iterator[tuple[Run, bool]]:
    try:
        small, kept, _, has_cut = shrink(run, found.rule, found.seq, chosen, budget, run.progress)
    except RefusedError:
        pass
    else:
        if scrubbed:
            small = scrub_the_shrunk(small, run, kept, chosen, budget, _ignore)
        yield small, has_cut
    if found.proof in REFERENCES and not scrubbed:
        # To cut output would make up a loss, by the reference. So only what follows its mark goes.
        marks = (event.seq for event in run.recording.of_kind(Mark.kind))
        end = next((seq for seq in marks if seq >= found.shown_seq), run.recording.last_seq)
        if run.recording.output_size(end):
            yield Run(ListRecording(run.recording.events(0, end)), run.options), True
    yield scrub(run, _ignore, chosen) if scrubbed else run, False


def _ignore(warning: str) -> None:
    """The cast is audited, which tells more."""


def recipe_of(recording: Recording, file_name: str, scrubbed: bool) -> Recipe | None:
    plan = recording.started.lab
    if not (plan and plan.written.get("steps")):
        return None
    written = _without_secrets(plan.written, recording) if scrubbed else plan.written
    arguments = masked_words(plan.arguments)
    command = shlex.join(["ptyscope", "lab", "--scenario", file_name, *arguments])
    head = {key: value for key, value in written.items() if key != "steps"}
    is_masked = written != plan.written or tuple(arguments) != plan.arguments
    return Recipe(scenario_text([command], head, written["steps"]), command, is_masked)


def _without_secrets(written: dict[str, Any], recording: Recording) -> dict[str, Any]:
    """Text that was typed and never shown is taken for a password."""
    outputs = (event.payload for event in recording.of_kind(Output.kind))
    shown = squeezed(plain_text(b"".join(out.data for out in outputs if isinstance(out, Output))))
    written = copy.deepcopy(written)
    places = [(step, "text") for step in written["steps"] if step.get("action") != "keys"]
    for table, key in [*places, (written.get("settings", {}), "input")]:
        if text := table.get(key):
            table[key] = masked_text(text) if squeezed(text) in shown else MASK
    for step in (step for step in written["steps"] if step.get("action") == "keys"):
        typed = plain_text(step.get("text", "").encode()).strip()
        if len(typed) > 1 and squeezed(typed) not in shown:
            step["text"] = step["text"].replace(typed, MASK)
    return written
