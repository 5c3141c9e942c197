"""From a SOURCE as the user names it to a captured screen."""

import sys
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from pathlib import Path

from ...corpus.fixtures.making import FROM_A_RUN, FROM_PROWL, Capture
from ...recorder.sample_agent import BANNER
from ...store.base.errors import FormatError, PtyscopeError, RefusedError
from ...store.base.paths import has_suffix
from ...store.base.reading import decode_text, parse_json, read_text
from ...store.base.validation import is_object
from ...store.formats.reading import is_recording
from ..runs import Run


def load_capture(
    source: str, at: str | None, load: Callable[[str], Run], raw: bool = False
) -> Capture:
    """A run, a recording, a capture's JSON or a text file. `raw` says that a size was given."""
    path = Path(source)
    if source == "-":
        name, text = "stdin", decode_text(sys.stdin.buffer.read(), "stdin")
    elif path.is_file() and not is_recording(source, raw):
        name, text = source, read_text(path)
    else:
        return capture_of(load(source), at)
    if at is not None:
        raise PtyscopeError(f"{name} is one screen, so it takes no --at")
    if not (text.lstrip().startswith("{") and ('"data"' in text or has_suffix(path, ".json"))):
        return Capture(text, None)
    document = parse_json(text, name)
    data = document.get("data") if is_object(document) else None
    if not is_object(data) or not isinstance(data.get("text"), str):
        raise FormatError(
            name, None, 'a capture needs {"data": {"source": "detection", "text": …}}'
        )
    if data.get("source") != "detection":
        raise RefusedError(
            f'{name}: .data.source is not "detection". A viewport read is not what a detector sees; '
            "capture with `prowl read --source detection --json`"
        )
    text = data["text"].replace("\r\n", "\n").encode(errors="replace").decode()
    return Capture(text, FROM_PROWL, synthetic=BANNER in text)


def capture_of(run: Run, at: str | int | None) -> Capture:
    screen, started = run.screen(at), run.recording.started
    try:
        moment = datetime.fromisoformat(started.started_at or "") + timedelta(
            seconds=screen.seconds
        )
        captured_at = moment.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    except (ValueError, OverflowError):
        captured_at = None
    banner = BANNER.encode()
    first_events = run.recording.events(last=20)
    sample = any(banner in getattr(event.payload, "data", b"") for event in first_events)
    return Capture(
        text=screen.text + "\n",
        source=FROM_A_RUN,
        columns=screen.columns,
        rows=screen.rows,
        unicode=run.options.unicode,
        captured_at=captured_at,
        provider=started.provider,
        version=started.provider_version,
        scripted=bool(started.lab and started.lab.scripted),
        synthetic=sample
        or started.provider == "sample"
        or "sample_agent" in (started.command or ""),
    )
