"""Errors that rest on an assumption about the recording's terminal.

Terminals disagree on how wide an emoji is, and some formats keep no size. If an error goes away in
another terminal that the recording may have had, it is not proved, and becomes a warning.
"""

import codecs
from collections.abc import Callable, Iterator
from dataclasses import replace

from ..projection.terminal import UNICODE_VERSIONS, Glyphs
from ..store.events import RunStarted, TerminalOptions
from ..store.recording import Recording
from .rules.table import ABOUT_LAYOUT
from .verdict import Audit, Finding, Sign

# Audits the run as if it had started so, and may stop once the signs so far are enough.
AuditAs = Callable[[RunStarted, Callable[[list[Sign]], bool]], Audit]
_ROOMY_COLUMNS, _ROOMY_ROWS = 300, 100
_EVENTS_AT_A_TIME, _ASCII = 2000, bytes(range(128))


def soften_what_rests_on_assumptions(
    audit: Audit, recording: Recording, options: TerminalOptions, audit_as: AuditAs
) -> None:
    errors = [f for f in audit.findings if f.severity == "error" and f.rule in ABOUT_LAYOUT]
    if not errors:
        return

    def has_them_all(signs: list[Sign]) -> bool:
        seen = {(sign.rule, sign.seq) for sign in signs if sign.severity == "error"}
        return all((found.rule, found.seq) in seen for found in errors)

    last_seq = max(found.shown_seq for found in errors)
    for started, doubt in _other_terminals(recording, options, last_seq):
        other = audit_as(started, has_them_all)
        for found in [found for found in errors if not _is_an_error_in(other, found)]:
            errors.remove(found)
            found.severity = "warning"
            found.explanation += f" {doubt}"
            _soften_its_checks(audit, other, found)
        if not errors:
            break


def _other_terminals(
    recording: Recording, options: TerminalOptions, last_seq: int
) -> Iterator[tuple[RunStarted, str]]:
    """Each with what to say of an error that it does not show."""
    started = replace(recording.started, options=options)
    if options.size_assumed:
        yield (
            replace(started, columns=_ROOMY_COLUMNS, rows=_ROOMY_ROWS),
            "It depends on the terminal's size: in a larger one it does not happen. "
            "The recording does not say which size its terminal had; --size does.",
        )
    if not started.knows_its_widths(options):
        for version in _versions_that_differ(recording, options.unicode, last_seq):
            yield (
                replace(started, options=replace(options, unicode=version)),
                f"It depends on the width of emoji: under Unicode {version} it does not happen. The "
                f"recording does not say which widths its terminal had; --unicode {options.unicode} does.",
            )


def _versions_that_differ(recording: Recording, unicode: str, last_seq: int) -> list[str]:
    """One for each other way to measure what was printed."""
    decode, printed = codecs.getincrementaldecoder("utf-8")("replace").decode, set[str]()
    for first in range(0, last_seq + 1, _EVENTS_AT_A_TIME):
        output = recording.output(first, min(first + _EVENTS_AT_A_TIME - 1, last_seq))
        printed.update(decode(output.translate(None, _ASCII)))
    ways: dict[tuple[int, ...], str] = {}
    for version in (unicode, *UNICODE_VERSIONS):
        ways.setdefault(tuple(map(Glyphs(version).width, printed)), version)
    return list(ways.values())[1:]


def _is_an_error_in(other: Audit, found: Finding) -> bool:
    """A series may begin at another event there, and still hit the same lines."""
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
