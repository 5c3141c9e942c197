"""A run and its audit as one HTML file that needs no network and no server.

Its data is plain JSON, and is not compressed: whoever is about to post a report can search the file.
"""

import base64
import hashlib
import json
import re
from pathlib import Path
from typing import Any

from ..configuration import Configuration
from ..explain.scrub.scrubber import scrub_each_side
from ..options import DEFAULTS, AuditOptions
from ..run import Run
from .contents import Contents

_PAGE = Path(__file__).parent / "page"
_SCRIPTS = (
    "dom address timeline cells screen pictures problems states lives search seek_bar replay main"
)


def report(
    run: Run, configuration: Configuration, chosen: AuditOptions = DEFAULTS, scrubbed: bool = False
) -> bytes:
    audit = configuration.apply(run.judge(chosen))
    sides = scrub_each_side(run, chosen, audit) if scrubbed else []
    contents = Contents(run.recording, run.options, audit, sides)
    reasons = {known.rule: known.reason for known in configuration.accepted_in(audit)}
    return _to_html(contents.gather(run.tracker("drawing"), reasons))


def _to_html(contents: dict[str, Any]) -> bytes:
    """Recorded text travels as JSON and is only ever set as text. The policy admits one script."""
    script = "".join(_read(f"{name}.js") for name in _SCRIPTS.split())
    data = json.dumps(_finite(contents), separators=(",", ":"), ensure_ascii=False)
    parts = {
        "HASH": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        "STYLE": _read("report.css") + _read("terminal.css"),
        "SCRIPT": script,
        "NOTICE": "The text in this report has been scrubbed."
        if contents["scrubbed"]
        else "This report holds the session's text. For a public issue, make it with --scrub.",
        "DATA": data.replace("<", "\\u003c"),
    }
    html = re.sub("@([A-Z]+)@", lambda name: parts[name[1]], _read("report.html"))
    return html.encode(errors="replace")


def _read(name: str) -> str:
    return (_PAGE / name).read_text(encoding="utf-8")


def _finite(contents: dict[str, Any]) -> dict[str, Any]:
    """A renderer may report NaN for a size, which a browser's JSON refuses."""
    states = json.loads(json.dumps(contents["states"]), parse_constant=lambda _: None)
    return contents | {"states": states}
