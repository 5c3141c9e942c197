"""The public session: one that can also hand over its run."""

from ..audit.verdict import Audit
from ..recorder import session
from .runs import Run
from .stores import Store


class Session(session.Session):
    """A program in a PTY that is driven from Python, and recorded. Use it in a `with` block."""

    def run(self) -> Run:
        """All that has been recorded so far."""
        self.flush()
        return Store(self.store_path).run(self.run_id)

    def audit(self, marker: str | None = None) -> Audit:
        return self.run().audit(marker)

    def assert_clean(self, marker: str | None = None) -> None:
        """Raise AssertionError, with what was found, unless the audit passes."""
        __tracebackhide__ = True
        audit = self.audit(marker)
        failed = [f"{f.rule} at {f.place}: {f.explanation} {f.lines[:3]}" for f in audit.findings]
        if not audit.passed:
            raise AssertionError("\n".join(["the audit fails", *failed]))
