"""size-degenerate."""

from ...projection.replay import Cause
from ...store.events import Event, RendererAttached, RendererResize, Resize
from ..evidence import Evidence
from ..models.sizes import Sizes
from ..rule import Context, Rule
from ..verdict import Judgement


class SizeDegenerate(Rule):
    """The terminal was resized to nothing, or to a few cells.

    That is fewer than 8 columns or 2 rows, or fewer than 20 columns while the probe sees it hidden. A host
    does it when it fits a pane that is hidden. The program then wraps its text for that size, and
    the column of fragments stays in history.
    """

    name = "size-degenerate"
    party = "host"
    advice = "Do not fit a terminal whose container is hidden or has no size. Keep its last size."

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._sizes, self._resized = context.shared(Sizes), False
        self._renderers = (0, 0)  # its size
        self._side = ""  # the kind of event that showed it first

    def before(self, event: Event) -> None:
        size, terminal = event.payload, self.replay.terminal
        if isinstance(size, RendererAttached):
            self._renderers = size.columns, size.rows
        if not isinstance(size, Resize | RendererResize):
            return
        self._resized, old = True, (terminal.columns, terminal.rows)
        if isinstance(size, RendererResize):
            old, self._renderers = self._renderers, (size.columns, size.rows)
        if not self._sizes.is_too_small(event):
            return
        if not self.findings:
            text = f"The terminal went from {old[0]}x{old[1]} to {size.columns}x{size.rows}."
            cause = Cause(event.seq, 0, "", event.micros)
            self.report("resize", cause, text, [], resize_seq=event.seq)
            self._side = size.kind
        elif size.kind == self._side:  # the other side only follows it
            self.repeat(self.findings[0])

    def judge(self, seen: Evidence) -> Judgement:
        resized, self._resized = self._resized, False
        if not resized:
            return Judgement.not_applicable("there was no resize since the state before")
        return Judgement.passed("every new size had room to draw in")
