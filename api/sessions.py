"""The public session: one that can also hand over its run, and judge it."""

import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from ..audit.run import Run
from ..audit.verdict import REFERENCES, Audit
from ..base.errors import PtyscopeError
from ..base.wording import counted, printable
from ..index.stores import load_run
from ..projection.conversation import count_copies
from ..projection.identity import without_layout
from ..recorder.redraw import redraw
from ..recorder.user import UserSession

_LINES_SHOWN = 5
_FIRST_REPAINT, _AT_REST = 1.5, 0.25


class Session(UserSession):
    """A program in a PTY that is driven from Python, and recorded. Use it in a `with` block."""

    def run(self) -> Run:
        """All that has been recorded so far."""
        self.flush()
        return load_run(self.run_id, self.store_path)

    def audit(self, marker: str | None = None, **options: Any) -> Audit:
        """The options are those of `Run.audit`."""
        return self.run().audit(marker, **options)

    def assert_clean(self, marker: str | None = None, **options: Any) -> None:
        """Wait for a repaint that is due. Then raise AssertionError unless the audit passes."""
        __tracebackhide__ = True
        self._let_it_repaint()
        require_a_clean(self.audit(marker, **options))

    def assert_survives_resizes(self, marker: str | None = None, **options: Any) -> None:
        """Go through narrow, wide, short, tall and a burst, with a mark at each; then `assert_clean`.

        On the alternate screen, each mark is also held to a redraw.
        """
        __tracebackhide__ = True
        self._let_it_repaint()
        if self.screen(history=False).buffer == "alternate":
            self.mark("as-it-was")
            redraw(self, self.resize, _AT_REST, _FIRST_REPAINT, _FIRST_REPAINT)
        columns, rows = self._size.columns, self._size.rows
        narrow, wide = max(columns * 5 // 8, min(20, columns - 1)), columns * 3 // 2
        short, tall = max(rows // 2, min(5, rows - 1)), rows * 3 // 2
        for name, sizes in {
            "narrow": [(narrow, rows)],
            "wide": [(wide, rows)],
            "short": [(columns, short)],
            "tall": [(columns, tall)],
            "burst": [
                (narrow, short),
                (wide, tall),
                (narrow, rows),
                (wide, short),
                (columns, rows),
            ],
        }.items():
            for size in sizes:
                self._await(lambda: False, 0.03)  # as when a window's corner is dragged
                self.resize(*size)
            self._let_it_repaint(_FIRST_REPAINT)
            if self.exit_status is not None:
                ending = f'the program ended at "{name}", with status {self.exit_status}'
                raise AssertionError(f"{ending}. The screen:\n{self.screen().dump()}")
            self.mark(name)
            redraw(self, self.resize, _AT_REST, _FIRST_REPAINT, _FIRST_REPAINT)
        self.assert_clean(marker, **options)

    def assert_once(self, lines: str | Iterable[str]) -> None:
        """Each line must stand exactly once on the screen or in history, however it is wrapped."""
        __tracebackhide__ = True
        given = lines.splitlines() if isinstance(lines, str) else lines
        due = Counter(line.strip() for line in given if without_layout(line))
        if not due:
            raise PtyscopeError("assert_once was given no text to look for")
        self._let_it_repaint()
        found = count_copies(self.screen().lines, due)
        wrong = [
            f"  {counted(count, 'time') if count else 'missing'}: {printable(line)}"
            for line, count in found.items()
            if count != due[line]
        ]
        if wrong:
            headline = f"{len(wrong)} of {counted(len(due), 'line')} did not stand exactly once"
            raise AssertionError("\n".join([headline, *_the_first_of(wrong, 20, "  ")]))


def require_a_clean(audit: Audit) -> None:
    __tracebackhide__ = True
    if not audit.judged:
        warnings.warn("nothing was judged: the program has shown no text", stacklevel=3)
    if not audit.passed:
        raise AssertionError("\n".join(["the audit fails", *describe_failures(audit)]))


def describe_failures(audit: Audit) -> Iterator[str]:
    findings = [found for found in audit.findings if not found.accepted]
    for found in findings:
        before = "" if found.state == "end" else f' (before "{printable(found.state)}")'
        yield f"{found.rule} at {found.place}{before}: {printable(found.explanation)}"
        yield from _the_first_of(
            [f"  │ {printable(line)}" for line in found.shown or found.lines],
            max(_LINES_SHOWN, len(found.shown)),
            "  │ ",
        )
        if found.expected:
            yield f"  {REFERENCES[found.proof or '']}:"
            yield from (f"  │ {printable(line)}" for line in found.expected)
    yield from (
        f"advice: {advice}" for advice in dict.fromkeys(f.advice for f in findings) if advice
    )
    explained = {found.rule for found in findings}
    for check in audit.checks:
        if audit.fails(check) and check.rule not in explained:
            yield f"{check.rule} at {check.state}: {check.reason}"


def _the_first_of(lines: list[str], most: int, indent: str) -> list[str]:
    return (
        lines if len(lines) <= most else [*lines[:most], f"{indent}… and {len(lines) - most} more"]
    )
