"""A run and its audit as one HTML file that needs no network and no server."""

import base64
import hashlib
import json
from collections.abc import Iterable
from pathlib import Path

from ...projection.replay import Replay
from ...store.events import Event, TerminalOptions
from ...store.recording import Recording
from ..verdict import Audit
from .html_data import Gatherer

_PAGE = Path(__file__).parent / "page"


def report(
    recording: Recording, options: TerminalOptions, audit: Audit, events: Iterable[Event]
) -> bytes:
    """Recorded text travels as JSON and is only ever set as text. The policy admits one script."""
    replay = Replay.of(recording, options)
    gatherer = Gatherer(replay, recording, audit)
    replay.play(events)
    replay.finish()
    data = gatherer.data() | {"scrubbed": recording.started.source == "scrubbed"}
    script = (_PAGE / "report.js").read_text(encoding="utf-8")
    parts = {
        "HASH": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        "STYLE": (_PAGE / "report.css").read_text(encoding="utf-8"),
        "SCRIPT": script,
        "NOTICE": "The text in this report has been scrubbed."
        if data["scrubbed"]
        else "This report holds the session's text. For a public issue, make it with --scrub.",
        "DATA": json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),
    }
    html = (_PAGE / "report.html").read_text(encoding="utf-8")
    for name, part in parts.items():
        html = html.replace(f"@{name}@", part, 1)
    return html.encode()
