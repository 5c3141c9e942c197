"""The public session: one that can also hand over its run."""

import warnings
from collections.abc import Iterator
from typing import Any

from ..audit.verdict import Audit
from ..recorder.session import PtySession
from .runs import Run
from .stores import load_run


class Session(PtySession):
    """A program in a PTY that is driven from Python, and recorded. Use it in a `with` block."""

    def run(self) -> Run:
        """All that has been recorded so far."""
        self.flush()
        return load_run(self.run_id, self.store_path)

    def audit(self, marker: str | None = None, **options: Any) -> Audit:
        """The options are those of `Run.audit`."""
        return self.run().audit(marker, **options)

    def assert_clean(self, marker: str | None = None, **options: Any) -> None:
        """Raise AssertionError, with what was found, unless the audit passes."""
        __tracebackhide__ = True
        audit = self.audit(marker, **options)
        if not audit.judged:
            warnings.warn("nothing was judged: the program has shown no text", stacklevel=2)
        if not audit.passed:
            raise AssertionError("\n".join(["the audit fails", *_failures(audit)]))


def _failures(audit: Audit) -> Iterator[str]:
    findings = [found for found in audit.findings if not found.accepted]
    for found in findings:
        yield f"{found.rule} at {found.place}: {found.explanation} {found.lines[:3]}"
    explained = {found.rule for found in findings}
    for check in audit.checks:
        if audit.fails(check) and check.rule not in explained:
            yield f"{check.rule} at {check.state}: {check.reason}"
