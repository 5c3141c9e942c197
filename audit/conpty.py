"""Keeps what ConPTY drew from being blamed on the program.

ConPTY may keep a screen of its own, and draw that. The bytes are then not the program's, and after a
resize it repaints by itself. What stands on the screen is still the program's, until a resize.
"""

from ..store.events import Resize
from ..store.recording import Recording
from .origin import leave_unjudged
from .rules.table import ABOUT_LAYOUT, ABOUT_THE_BYTES
from .verdict import REFERENCES, Audit


def spare_the_program(audit: Audit, recording: Recording) -> None:
    between = recording.started.between
    if between is None:
        return
    for rule in ABOUT_THE_BYTES:
        leave_unjudged(audit, rule, f"{between} stood between, and the bytes may be its own")
    first_resize = next(
        (event.seq for event in recording.of_kind(Resize.kind)), recording.last_seq + 1
    )
    for found in (found for found in audit.findings if found.rule in ABOUT_LAYOUT):
        is_seen_on_screen = found.proof in (*REFERENCES, "marker")
        if not (is_seen_on_screen and found.shown_seq < first_resize):
            found.severity, found.proof, found.party = "warning", None, "unknown"
            found.explanation += f" {between} stood between, and may have drawn this itself."
    failing = {(found.rule, found.state) for found in audit.findings if found.severity == "error"}
    for check in audit.checks:
        if (
            check.rule in ABOUT_LAYOUT
            and check.outcome == "fail"
            and (check.rule, check.state) not in failing
        ):
            check.outcome = "warn"
            check.reason += f" ({between} stood between)"
