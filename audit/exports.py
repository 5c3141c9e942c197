"""Runs as files."""

import codecs
import hashlib
import json
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ..base.errors import PtyscopeError, ReplayError
from ..base.file_names import OTHER_KINDS, is_packed, suffix_of
from ..base.files import file_name, write_private
from ..base.progress import Progress, silent
from ..base.validation import suggestion
from ..projection.screen import Screen
from ..store.events import Input, Output
from ..store.formats import asciicast, cast_extras, event_lines
from ..store.formats.reader import read_recording
from ..store.formats.table import ARTIFACTS, SCENARIO, WRITABLE
from ..store.private import holds_typed_text, without_credentials, without_typed_text
from ..store.recording import Recording
from .models.clear_requests import ClearRequests
from .origin import differences, with_notes
from .run import Run
from .scenario_export import as_a_scenario

_CASTS = (asciicast.FORMAT.name, asciicast.FORMAT_V3.name)


def format_for(path: Path | None, chosen: str | None, default: str = "cast") -> str:
    suffix = suffix_of(path)
    named = [name for name, each in WRITABLE.items() if suffix in each.suffixes]
    if chosen == ARTIFACTS and path and is_packed(path):
        raise PtyscopeError(f"{path}: artifacts are a folder, which cannot be packed")
    if suffix in OTHER_KINDS:
        raise PtyscopeError(f"{path}: a run is exported as no {suffix} file; {OTHER_KINDS[suffix]}")
    # Both casts and events are JSON, so only .cast can contradict a choice.
    if chosen and suffix == ".cast" and chosen not in named:
        raise PtyscopeError(f"{path} is named as an asciicast, not as {chosen}; change one of them")
    if chosen or not suffix or default in named:
        return chosen or default
    if named:
        return named[0]
    known = ", ".join(dict.fromkeys(e.suffixes[0] for e in WRITABLE.values() if e.suffixes))
    raise PtyscopeError(
        f"{path}: no format goes by {suffix}; use one of {known}. "
        "`ptyscope show` prints a screen as text"
    )


def prepared(run: Run, format: str, scrub: bool, warn: Callable[[str], None]) -> Run:
    if scrub and format == SCENARIO:
        raise PtyscopeError(
            "a scenario cannot be scrubbed, since its keys and waits need the real text"
        )
    if not scrub:
        return run
    from .explain.scrub import scrubber

    return scrubber.scrub(run, warn)


def format_to_export(path: Path | None, chosen: str | None) -> str:
    known = [*WRITABLE, ARTIFACTS, SCENARIO]
    if chosen not in (None, *known):
        raise PtyscopeError(f'unknown format "{chosen}"{suggestion(chosen, known)}')
    return format_for(path, chosen or (SCENARIO if suffix_of(path) == ".toml" else None))


def cast_format_of(run: Run) -> str:
    """Version 3 if the run has an exit, which other tools then see too."""
    return "cast3" if any(run.recording.of_kind("process-ended")) else "cast"


def export(
    run: Run,
    format: str,
    warn: Callable[[str], None],
    progress: Progress = silent,
    keys: bool = False,
) -> Iterator[bytes]:
    """`keys` lets typed text into a cast."""
    recording = without_credentials(run.recording)
    if format == SCENARIO:
        return as_a_scenario(recording, warn)
    write = WRITABLE[format].write
    assert write
    if format in _CASTS:
        recording = recording if keys else without_typed_text(recording)
        if _may_be_judged_otherwise(run.recording, recording):
            recording = _with_the_verdict_of(run, recording, format, warn)
    elif format == event_lines.FORMAT.name and not keys and holds_typed_text(recording):
        warn("this file holds all that was typed, passwords too; a cast would leave that out")
    return write(recording.with_progress(progress, "exporting"), warn)


def _may_be_judged_otherwise(run: Recording, cast: Recording) -> bool:
    """Most casts hold all that a rule goes by, and need no audit to show it."""
    outputs = (e.payload.data for e in run.events() if isinstance(e.payload, Output))
    return (
        cast_extras.has_a_window(run)
        or _typed_clears(run) != _typed_clears(cast)
        or not _is_utf8(outputs)
    )


def _typed_clears(recording: Recording) -> list[int]:
    requests = ClearRequests()
    for event in recording.of_kind(Input.kind):
        requests.note(event, [])
    return requests.seqs


def _is_utf8(chunks: Iterator[bytes]) -> bool:
    try:
        for _ in codecs.iterdecode(chunks, "utf-8"):
            pass
    except UnicodeDecodeError:
        return False
    return True


def _with_the_verdict_of(
    run: Run, recording: Recording, format: str, warn: Callable[[str], None]
) -> Recording:
    """Audits the cast as its receiver will."""
    write = WRITABLE[format].write
    assert write
    with tempfile.TemporaryDirectory() as folder, suppress(ReplayError):
        path = Path(folder, "trial.cast")
        write_private(path, write(recording, lambda _: None))
        received = Run(read_recording(str(path), warn), progress=run.progress)
        notes = differences(run.judge(), received.judge())
        if lost := sorted(rule for rule, outcome in notes.items() if outcome == "fail"):
            warn(
                f"a cast cannot show why {', '.join(lost)} failed, and only says that it did; "
                "--format events keeps the evidence"
            )
        return with_notes(recording, notes)
    return recording  # it is past a limit of the terminal, and so has no verdict


def export_artifacts(run: Run, folder: Path | None) -> Path:
    """A JSON file and the PNGs for each state. Returns the path of their manifest."""
    folder = folder or Path(f"{file_name(run.recording.label)}-artifacts")
    listed: list[dict[str, Any]] = []
    for number, state in enumerate(run.states(), start=1):
        stem = f"{number:02}-{file_name(state.name)}"
        images = {f"{stem}-{file_name(image.target)}.png": image.png for image in state.screenshots}
        screen = Screen.of(state.view, state.seq, state.micros).to_json()
        del screen["history"]
        files = {f"{stem}.json": _json(state.details() | screen), **images}
        for name, content in files.items():
            write_private(folder / name, [content])
        digests = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
        listed.append({"name": state.name, "seq": state.seq, "files": digests})
    started = asdict(without_credentials(run.recording).started)
    manifest = {"run": run.id, "name": run.name, "started": started, "states": listed}
    write_private(folder / "manifest.json", [_json(manifest)])
    return folder / "manifest.json"


def _json(value: object) -> bytes:
    return json.dumps(value, indent=1).encode() + b"\n"
