"""Errors that a terminal with other cell widths would not show.

Terminals disagree on how wide an emoji is. If a recording does not say what its own terminal did,
such an error is not proved, and becomes a warning.
"""

import codecs
from collections.abc import Callable

from ..projection.terminal import UNICODE_VERSIONS, Glyphs
from ..store.events import Output
from ..store.recording import Recording
from .rules.table import ABOUT_LAYOUT
from .verdict import Audit, Finding, Sign

# Audits the run under a version of Unicode, and may stop once the signs so far are enough.
AuditUnder = Callable[[str, Callable[[list[Sign]], bool]], Audit]


def soften_what_depends_on_widths(
    audit: Audit, recording: Recording, unicode: str, audit_under: AuditUnder
) -> None:
    errors = [f for f in audit.findings if f.severity == "error" and f.rule in ABOUT_LAYOUT]
    if not errors:
        return

    def has_them_all(signs: list[Sign]) -> bool:
        seen = {(sign.rule, sign.seq) for sign in signs if sign.severity == "error"}
        return all((found.rule, found.seq) in seen for found in errors)

    for version in _versions_that_differ(recording, unicode, max(f.shown_seq for f in errors)):
        other = audit_under(version, has_them_all)
        for found in [found for found in errors if not _is_an_error_in(other, found)]:
            errors.remove(found)
            found.severity = "warning"
            found.explanation += (
                f" It depends on the width of emoji: under Unicode {version} it does not happen. "
                f"The recording does not say which widths its terminal had; --unicode {unicode} does."
            )
            _soften_its_checks(audit, other, found)
        if not errors:
            break


def _versions_that_differ(recording: Recording, unicode: str, last_seq: int) -> list[str]:
    """One for each other way to measure what was printed."""
    decode, printed = codecs.getincrementaldecoder("utf-8")("replace").decode, set[str]()
    for _, _, payload in recording.events(last=last_seq):
        if isinstance(payload, Output) and not payload.data.isascii():
            printed.update(decode(payload.data))
    ways: dict[tuple[int, ...], str] = {}
    for version in (unicode, *UNICODE_VERSIONS):
        ways.setdefault(tuple(map(Glyphs(version).width, printed)), version)
    return list(ways.values())[1:]


def _is_an_error_in(other: Audit, found: Finding) -> bool:
    """A series may begin at another event there, and still strike the same lines."""
    return any(
        (each.rule, each.severity) == (found.rule, "error")
        and (each.seq == found.seq or not set(each.lines).isdisjoint(found.lines))
        for each in other.findings
    )


def _soften_its_checks(audit: Audit, other: Audit, softened: Finding) -> None:
    rule = softened.rule
    failing = {c.state for c in other.checks if (c.rule, c.outcome) == (rule, "fail")}
    failing |= {f.state for f in audit.findings if (f.rule, f.severity) == (rule, "error")}
    for check in audit.checks:
        if (check.rule, check.outcome) == (rule, "fail") and check.state not in failing:
            check.outcome = "warn"
            if check.state == softened.state:
                check.reason = softened.explanation
