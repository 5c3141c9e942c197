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
