"""Runs as files."""

import hashlib
import json
from collections.abc import Callable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ...projection.screen import Screen
from ...store.base.files import file_name, write_private
from ...store.base.progress import Progress, silent
from ...store.formats.table import WRITABLE
from ...store.recording import Recording
from ..runs import Run


def export(
    recording: Recording, format: str, warn: Callable[[str], None], progress: Progress = silent
) -> Iterator[bytes]:
    write = WRITABLE[format].write
    assert write
    return write(recording.with_progress(progress, "exporting"), warn)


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
    started = asdict(run.recording.started)
    manifest = {"run": run.id, "name": run.name, "started": started, "states": listed}
    write_private(folder / "manifest.json", [_json(manifest)])
    return folder / "manifest.json"


def _json(value: object) -> bytes:
    return json.dumps(value, indent=1).encode() + b"\n"
