"""What the ledger knows of a copy, a paint and a resize."""

from dataclasses import dataclass, field
from typing import NamedTuple

from ...base.keys import without_text
from ...store.events import Event, Input, Output, Payload
from ..identity import key_of, outline_of
from ..replay import Cause
from ..terminal import Change, Row

UNKNOWN_KEY = b"\0"
_ENDINGS: dict[Change | None, str] = {
    "wipe": "wiped with history",
    "scroll": "dropped without being saved",
    "delete": "dropped without being saved",
    "push": "dropped without being saved",
    "overwrite": "overwritten",
}


def ending_of(change: Change | None) -> str:
    """What happened to a line, in words."""
    return _ENDINGS.get(change, "erased")


def keys_of(payload: Payload) -> bytes:
    """What the user pressed, if anything. Text is left out, so no verdict needs it to be stored."""
    if not isinstance(payload, Input) or payload.source == "terminal":
        return b""
    return UNKNOWN_KEY if payload.withheld and not payload.data else without_text(payload.data)


class Position(NamedTuple):
    row: int  # counted from the first row that the buffer ever had; a resize numbers them anew
    x: int


@dataclass(slots=True, eq=False)
class Copy:
    text: str
    rows: list[Row]  # for the ledger alone
    row: int  # of its first row
    paint: int  # the number of the paint that printed it
    born: int  # and of that which printed the first of its chain
    repaints_before: int  # how many paints had removed something when it was printed
    appended: bool  # its paint removed nothing
    redrawn: int = 0  # how often its chain was; a repaint of the whole screen does not count
    varying: frozenset[int] = frozenset()  # which of the numbers in it have changed along the chain
    grown: int = 0  # the rows that it gained by reflow, or lost
    cut: bool = False  # a paint took its last rows, and left these
    ended_by: Change | None = None  # None while it stands, and if text was only added to it
    cause: Cause | None = None  # of that
    stands: bool = True

    @property
    def height(self) -> int:
        return len(self.rows)

    @property
    def key(self) -> str:
        return key_of(self.text)

    @property
    def identity(self) -> str:
        return key_of(self.text) or outline_of(self.text)


@dataclass(slots=True, eq=False)
class Reflow:
    """Rows that no paint changed: a resize, the host's reset, or the end of the alternate screen."""

    event: Event
    destroyed: list[Copy]
    cursor_row: int = 0  # before it

    @property
    def cut_off(self) -> list[Copy]:
        """What a resize took from the foot of the screen. The rest fell past the history limit."""
        return [copy for copy in self.destroyed if copy.row >= self.cursor_row]


@dataclass(slots=True, eq=False)
class Paint:
    number: int
    alternate: bool
    screen_top: int  # the screen's first row when it began
    cursor_before: Position
    top: int  # the highest row that it changed, or that the cursor climbed to
    keys: bytes  # pressed since the last paint that changed something, as `keys_of` gives them
    events: list[Event] = field(default_factory=list[Event])  # its output; of a long one, the last
    began: int = 0  # in microseconds
    cause: Cause | None = None  # its first removal
    climbs: int = 0  # how often the cursor was moved up
    stopped_by: int = 0  # the rows that those moves fell short, at the top of the screen
    cleared: bool = False  # it erased the whole screen at once
    wiped: Cause | None = None  # it erased history
    scrolled_back: bool = False  # it moved the whole screen down, as a pager going backwards does
    overflowed: bool = False  # some of the rows that it printed fell past the history limit
    synchronized: bool = False
    interrupted: bool = False  # the next began at once, so the cursor never came to rest
    cursor: Position = Position(0, 0)  # noqa: RUF009
    removed: list[Copy] = field(default_factory=list[Copy])  # top to bottom
    printed: list[Copy] = field(default_factory=list[Copy])
    remnants: list[Copy] = field(default_factory=list[Copy])  # what it left of lines that it cut
    successors: dict[Copy, Copy] = field(default_factory=dict[Copy, Copy])
    reprinted: set[Copy] = field(default_factory=set[Copy])  # the printed copies that succeed one

    @property
    def from_top(self) -> bool:
        return self.top <= self.screen_top

    @property
    def last_seq(self) -> int:
        return self.events[-1].seq

    @property
    def data(self) -> bytes:
        return b"".join(e.payload.data for e in self.events if isinstance(e.payload, Output))

    def data_from(self, cause: Cause) -> bytes:
        """One read may hold several paints, so this leaves out what came before a byte of this."""
        later = (event for event in self.events if event.seq >= cause.seq)
        return b"".join(
            event.payload.data[cause.offset if event.seq == cause.seq else 0 :]
            for event in later
            if isinstance(event.payload, Output)
        )

    def find(self, text: str, last: bool = False) -> Cause:
        """Where it wrote a text or a sequence. If that came in pieces, this is its first event."""
        wanted = text.encode()
        for seq, micros, payload in reversed(self.events) if last else self.events:
            if wanted and isinstance(payload, Output) and wanted in payload.data:
                offset = payload.data.rfind(wanted) if last else payload.data.find(wanted)
                return Cause(seq, offset, text, micros)
        return Cause(self.events[0].seq, 0, "", self.events[0].micros)
