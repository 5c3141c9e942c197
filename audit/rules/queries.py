"""query-unanswered: the program asked the terminal something, and stalled."""

from ...projection.replay import Cause
from ...projection.sequences import meaning, prints_text, spell
from ...store.base.terminal_queries import QUERY
from ...store.events import Event, Input, Output, ProcessEnded, RunEnded
from ..evidence import Evidence
from ..rule import Context, Rule
from ..verdict import Judgement

_STALL = 900_000


class QueryUnanswered(Rule):
    """The program asked the terminal something, and then stalled (a warning).

    A stall is 0.9 s or more. If text follows the query, the program did not wait for a reply. A pause
    that ends with a key press was the user thinking. A recording with no input events cannot prove that
    no reply was sent, and the finding says so.
    """

    name = "query-unanswered"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._has_input = any(context.recording.of_kind(Input.kind))
        self.asked = False
        self._open: Cause | None = None
        self._since = 0

    def judge(self, seen: Evidence) -> Judgement:
        asked, self.asked = self.asked, False
        if not asked:
            return Judgement.not_applicable("the program asked nothing")
        return Judgement.passed("no query was followed by a stall")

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
        self.report("stall", query, explanation, [], "warning")
