"""query-unanswered: the program asked the terminal something, and stalled."""

from ...base.terminal_queries import QUERY
from ...projection.replay import Cause
from ...projection.sequences import meaning, prints_text, spell
from ...store.events import FRAME_GAP_MICROS, Event, Input, Output, ProcessEnded, Resize, RunEnded
from ..evidence import Evidence
from ..rule import Context, Rule
from ..tolerances import TOLERANCES
from ..verdict import Judgement


class QueryUnanswered(Rule):
    """The program asked the terminal something, and then stalled (a warning).

    A stall is 0.9 s or more. If text follows the query, the program did not wait for a reply. If it shows a
    prompt or a dialog, or the pause ends with a key, it was waiting for the user. A recording with no input
    events cannot prove that no reply was sent, and the finding says so.
    """

    name = "query-unanswered"
    party = "host"
    advice = (
        "A host must pass the terminal's replies on to the PTY. A program should follow each query with "
        "CSI c, which every terminal answers, and stop waiting at that reply."
    )

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._has_input = context.keys_recorded
        self.asked = False
        self._open: Cause | None = None
        self._since = 0
        self._resized_at = self._printed_at = -TOLERANCES.grace

    def judge(self, seen: Evidence) -> Judgement:
        asked, self.asked = self.asked, False
        if not asked:
            return Judgement.not_applicable("the program asked nothing")
        return Judgement.passed("no query was followed by a stall")

    def after(self, event: Event) -> None:
        payload = event.payload
        if not self._open and isinstance(payload, Output):
            self._read(event, payload.data)
        elif isinstance(payload, Input):
            self._open = None
        elif isinstance(payload, Resize):
            self._resized_at = event.micros
        elif isinstance(payload, Output | ProcessEnded | RunEnded):
            ends = not isinstance(payload, Output)
            if (
                self._open
                and event.micros - self._since >= TOLERANCES.stall
                and (self._has_input or not ends)
            ):
                self._report(self._open, event.micros - self._since)
                self._open = None
            if isinstance(payload, Output):
                self._read(event, payload.data)

    def _read(self, event: Event, data: bytes) -> None:
        self._since = event.micros
        queries = [] if self.replay.terminal.only_drew else self.replay.find(QUERY)
        self.asked |= bool(queries)
        if b"\n" in data:
            self._printed_at = event.micros
        if not (queries or self._open):
            return
        rest = data
        if queries:
            rest = data.rpartition(queries[-1].piece.encode("latin-1"))[2]
            if queries[-1].seq != event.seq:  # a read has cut it
                rest = data.partition(queries[-1].piece[-1].encode("latin-1"))[2]
        if prints_text(rest) or self._shows_its_interface(event):
            self._open = None
        elif queries:  # the last of a batch is the one that ends the wait
            self._open = queries[-1]

    def _shows_its_interface(self, event: Event) -> bool:
        """With a prompt or a dialog up, a program waits for the user, unless it has a resize to answer."""
        if event.micros - self._resized_at < TOLERANCES.answer_to_a_resize:
            return False
        view = self.replay.terminal.view(history=False)
        if any(row.text for row in view.screen[view.cursor.y :]):
            return True
        return event.micros - self._printed_at < FRAME_GAP_MICROS and not view.cursor_visible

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
