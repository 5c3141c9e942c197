"""bytes-delivered."""

from collections import defaultdict

from ...base.wording import counted
from ...store.events import Event, RendererOutput
from ..evidence import Evidence
from ..models.delivery import Delivery, Misdelivery, printed_lines
from ..models.redrawn import Redrawn
from ..rule import Context, Rule
from ..verdict import Finding, Judgement

ONE_SIDED = Judgement.not_applicable("it needs both the PTY's side and the renderer's")
_WHAT = {
    "dropped": "The host dropped {lacking}",
    "repeated": "The host wrote {added} of output that the renderer had already, with no reset",
    "reordered": "The host passed {lacking} on out of order",
    "broken": "The host broke characters, as when chunks are decoded one by one, and wrote {broken} U+FFFD",
    "changed": "The host passed {added} on in place of {lacking}",
}
_MOST_LINES = 200


class BytesDelivered(Rule):
    """The renderer did not get the PTY's output whole, once and in order.

    These are no faults: a greeting or a message of the host's own; a restore after a reset, which
    `history-kept` judges; output that is held back while the pane is hidden, and comes later; a query,
    title or other string sequence that the host keeps for itself; and a carriage return added to a line feed.

    A host with an emulator of its own, such as tmux, changes all bytes. There the rows on the PTY's screen
    must stand on the renderer's at each state, with no more beside them than the host keeps for itself.
    """

    name = "bytes-delivered"
    party = "host"
    advice = (
        "Pass all output on through one queue, as bytes or through one streaming decoder. While the "
        "pane is hidden, go on writing to the terminal, or keep all of it."
    )

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._due: dict[int, list[Misdelivery]] = defaultdict(list)
        self._by_kind: dict[str, tuple[Finding, list[Misdelivery]]] = {}
        self._redrawn = context.shared(Redrawn)
        self._delivered, self.has_work = 0, context.two_sided and not self._redrawn.keeps
        for fault in context.shared(Delivery).faults if self.has_work else ():
            self._due[fault.cause.seq].append(fault)

    def after(self, event: Event) -> None:
        if isinstance(event.payload, RendererOutput):
            self._delivered += len(event.payload.data)
        for fault in self._due.pop(event.seq, ()):
            if fault.kind in self._by_kind:
                self.repeat(self._by_kind[fault.kind][0])
            else:
                self._by_kind[fault.kind] = self.report(fault.kind, fault.cause, "", []), []
            self._by_kind[fault.kind][1].append(fault)

    def finish(self) -> None:
        for found, faults in self._by_kind.values():
            lacking = "".join(fault.lacking for fault in faults)
            added = "".join(fault.added for fault in faults)
            what = _WHAT[found.kind].format(
                lacking=_size_of(lacking), added=_size_of(added), broken=added.count("\ufffd")
            )
            hidden = " while the pane was hidden" if faults[0].hidden else ""
            found.explanation = f"{what}{hidden}, from seq {found.seq}."
            found.lines = printed_lines(lacking or added)[:_MOST_LINES]

    def judge(self, seen: Evidence) -> Judgement:
        delivered, self._delivered = self._delivered, 0
        if not self.context.two_sided:
            return ONE_SIDED
        if self._redrawn.keeps:
            return self._compare_the_screens(seen)
        if not delivered:
            return Judgement.not_applicable("the renderer got nothing since the state before")
        return Judgement.passed(
            f"the renderer got {delivered:,} bytes, and no fault began among them"
        )

    def _compare_the_screens(self, seen: Evidence) -> Judgement:
        if reason := self._redrawn.why_the_screens_may_differ(seen):
            return Judgement.not_applicable(reason)
        if rows := self._redrawn.lacking_on_screen(seen):
            reason = f"the host's screen lacks {counted(len(rows), 'row')} of the program's"
        elif rows := self._redrawn.stale_on_screen(seen):
            reason = f"the host's screen has {counted(len(rows), 'row')} that the program's has not"
        else:
            return Judgement.passed("the host shows the rows of the program's screen")
        return self.blame_the_host(seen, reason, rows)


def _size_of(text: str) -> str:
    size = len(text.encode())
    return "1 byte" if size == 1 else f"{size:,} bytes"
