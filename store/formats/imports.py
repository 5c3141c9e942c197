"""Reads recordings that are to be stored."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import chain, count
from typing import Any

from ...base.errors import PtyscopeError
from ...base.progress import Progress, silent
from ..events import Event, RunStarted
from ..recording import Recording, StreamedRecording
from .file_format import Warn
from .reader import AUTO, is_timing_file, read_recording


def read_files(
    paths: Sequence[str],
    warn: Warn,
    name: str | None = None,
    size: tuple[int, int] | None = None,
    timing: str | None = None,
    format: str = AUTO,
    options: dict[str, Any] | None = None,
    progress: Progress = silent,
) -> list[Recording]:
    """Recordings ready to be stored. A typescript and its timing file count as one."""
    timings = [path for path in paths if is_timing_file(path)]
    if len(paths) == 2 and len(timings) == 1 and not timing:
        paths, timing = [path for path in paths if path not in timings], timings[0]
    if timing and len(paths) > 1:
        raise PtyscopeError("--timing goes with one typescript")
    recordings = [read_recording(path, warn, size, timing, format, progress) for path in paths]
    for number, recording in enumerate(recordings, start=1):
        if name:
            recording.name = f"{name}-{number}" if recordings[1:] else name
    return [_with_options(recording, options) if options else recording for recording in recordings]


def name_probe_logs_apart(
    recordings: Sequence[Recording], stored: Callable[[], list[dict[str, Any]]]
) -> None:
    """An app saves each of its logs under one name, by which only the newest could be found."""
    logs = [each for each in recordings if each.started.source == "probe" and each.id is None]
    taken = {run["name"] for run in stored()} if logs else set[str]()
    for log in logs:
        stem = log.name or "probe"
        numbered = chain([stem], (f"{stem}-{number}" for number in count(2)))
        log.name = next(name for name in numbered if name not in taken)
        taken.add(log.name)


def _with_options(recording: Recording, changes: dict[str, Any]) -> Recording:
    started: RunStarted = recording.started
    first = Event(0, 0, replace(started, options=started.options.changed(**changes)))
    return StreamedRecording(lambda: chain([first], recording.events(1)), recording.name, None)
