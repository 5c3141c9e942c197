"""reply-leaked."""

import re

from ...base.terminal_queries import QUERY, is_terminal_reply
from ...base.wording import quoted
from ...projection.ledger.records import keys_of
from ...projection.replay import Cause
from ...projection.sequences import plain_text, spell
from ...store.events import Event, Input, Output
from ..evidence import Evidence
from ..rule import Context, Rule
from ..tolerances import TOLERANCES
from ..verdict import Judgement

# A reply as a PTY echoes it, and what a line editor makes of it.
_ECHOED = re.compile(
    r"\^\[(?:\[[?>]?[\d;]+(?:[cRut]|\$y)|\]\d+;(?:\d+;)?rgb:[\da-f/]+|P>\|[\w .()-]+)"
)
_END_OF_A_REPLY = re.compile(r";\d+(?:[cR]|\$y)|rgb:[\da-f/]+")


class ReplyLeaked(Rule):
    """The terminal's answer to a query was echoed, or taken for typing.

    The program asked, and then turned echo back on or ended before the answer came. It shows as
    `^[[?1;2c`, or as `1;2c` on the shell's command line.
    """

    name = "reply-leaked"
    advice = (
        "Turn echo off before you ask, and read the answer before you restore the terminal or exit."
    )

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._query: Cause | None = None
        self._ends: list[str] = []  # of the replies that have just been sent
        self._replied_at = -TOLERANCES.grace
        self._asked = False
        self._shown = ""  # the text printed since the last reply

    def judge(self, seen: Evidence) -> Judgement:
        asked, self._asked = self._asked, False
        if not asked:
            return Judgement.not_applicable("the program asked nothing")
        return Judgement.passed("no reply showed on screen")

    def before(self, event: Event) -> None:
        if isinstance(event.payload, Input) and is_terminal_reply(event.payload.data):
            self._ends = _END_OF_A_REPLY.findall(event.payload.data.decode(errors="replace"))
            self._replied_at, self._shown = event.micros, ""
        elif b"\r" in keys_of(event.payload):  # what follows is a command's output
            self._query = None

    def after(self, event: Event) -> None:
        if not isinstance(event.payload, Output):
            return
        data, query = event.payload.data, self._query
        if event.micros - self._replied_at > TOLERANCES.grace:
            self._ends = []
        # A file may hold the same text. An echo comes at once, whether or not the reply was recorded.
        is_soon = query and event.micros - max(query.micros, self._replied_at) <= TOLERANCES.grace
        if query and is_soon and (self._ends or b"^" in data or "^" in self._shown):
            self._shown = self._shown[-100:] + plain_text(data)
            self._look_at(query, event)
        if not self.replay.terminal.only_drew and (queries := self.replay.find(QUERY)):
            self._query, self._asked = queries[-1], True

    def _look_at(self, query: Cause, event: Event) -> None:
        echoed = _ECHOED.search(self._shown)
        leaked = (
            echoed[0] if echoed else next((end for end in self._ends if end in self._shown), None)
        )
        if leaked is None:
            return
        self._query, self._ends, self._shown = None, [], ""
        how = "was echoed" if echoed else "was taken for typing"
        lines = [line for line in self.replay.terminal.view(history=False).lines if leaked in line]
        text = f"The reply to {spell(query.piece)} {how}, and shows as {quoted(leaked)}."
        self.report("echoed" if echoed else "typed", query, text, lines, shown_seq=event.seq)
