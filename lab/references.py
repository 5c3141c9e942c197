"""Logs the references that a scenario names, so that the audit can hold each state to them."""

from collections.abc import Mapping, Sequence

from ..recorder.redraw import redraw
from ..store.events import DocumentSent, TwinShown
from .hosts.host import Host
from .replies import Replies
from .scenario import OF_THE_WINDOW, Scenario, Step

Twin = Mapping[str, TwinShown]  # by the state
_LONG_WAIT_MS = 750


class References:
    def __init__(
        self, scenario: Scenario, host: Host, replies: Replies | None, twins: Sequence[Twin]
    ) -> None:
        self._named, self._settings = scenario.references, scenario.settings
        self._host, self._replies, self._twins = host, replies, twins
        self._document: DocumentSent | None = None
        self._of_the_twins: list[TwinShown] = []

    def before_settling(self, step: Step) -> None:
        self._document = self._replies.document() if self._replies else None
        if step.action not in OF_THE_WINDOW or step.until:
            self._of_the_twins = [twin[step.state] for twin in self._twins if step.state in twin]

    def wants_a_rest(self, step: Step) -> bool:
        """A step that waits for long under a spinner runs no race, so its words can be judged too."""
        return "document" in self._named and step.wait_ms >= _LONG_WAIT_MS

    def before_the_mark(self) -> None:
        """Of a state that has settled."""
        run, document = self._host.run, self._document
        # What has come while it settled may not be drawn yet.
        is_complete = self._replies and document == self._replies.document()
        if "document" in self._named and document and document.messages and is_complete:
            run.append(document)
        for shown in self._of_the_twins:
            run.append(shown)

    def after_the_mark(self) -> None:
        settings, host = self._settings, self._host
        if "redraw" in self._named and "resize" in host.abilities:
            quiet, lag = settings.quiet_ms / 1000, settings.resize_lag_ms / 1000
            redraw(host.run, lambda x, y: host.resize((x, y)), quiet, lag, settings.settle_timeout)
