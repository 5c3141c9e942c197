"""query-unanswered: the program asked the terminal something, and stalled."""

import re

from ...projection.replay import Cause, Follower
from ...projection.sequences import meaning, spell
from ...projection.states import prints_text
from ...store.events import Event, Input, Output, ProcessEnded, RunEnded
from ..verdict import Finding, finding

RULE = "query-unanswered"
QUERY = re.compile(
    rb"\x1b(?:\[(?:[>=]?0?c|\??(?:5|6|996)n|\??[0-9]+\$p|>0?q|\?u|(?:1[1345689]|2[01])t)"
    rb"|\][0-9]+;(?:[0-9]+;)?\?(?:\x07|\x1b\\)|P[$+]q[^\x1b]{0,200}\x1b\\)"
)
_STALL = 900_000


class UnansweredQueries(Follower):
    """A query that text follows was not waited for. Silence that a key ends was for that key."""

    def __init__(self, has_input: bool) -> None:
        self._has_input = has_input
        self.findings: list[Finding] = []
        self.asked = False
        self._open: Cause | None = None
        self._since = 0

    def after(self, event: Event) -> None:
        payload = event.payload
        if isinstance(payload, Input):
            self._open = None
        elif isinstance(payload, Output | ProcessEnded | RunEnded):
            ends = not isinstance(payload, Output)
            if (
                self._open
                and event.micros - self._since >= _STALL
                and (self._has_input or not ends)
            ):
                self._report(self._open, event.micros - self._since)
                self._open = None
            if isinstance(payload, Output) and payload.data:
                self._read(event, payload.data)

    def _read(self, event: Event, data: bytes) -> None:
        self._since = event.micros
        queries = list(QUERY.finditer(data)) if b"\x1b" in data else []
        self.asked |= bool(queries)
        if not (queries or self._open):
            return
        if prints_text(data[queries[-1].end() if queries else 0 :]):
            self._open = None
        elif queries:  # the last of a batch is the one that ends the wait
            self._open = Cause(
                event.seq, queries[-1].start(), queries[-1][0].decode("latin-1"), event.micros
            )

    def _report(self, query: Cause, stalled: int) -> None:
        proof = (
            "No reply was sent."
            if self._has_input
            else "The recording has no input events, so it cannot prove that no reply was sent."
        )
        what = meaning(query.piece) or "a query"
        sent = f"The program sent {spell(query.piece)} ({what})"
        explanation = f"{sent} and then stalled for {stalled / 1e6:.1f} s. {proof}"
        self.findings.append(finding(RULE, "stall", query, [], explanation, "warning"))
