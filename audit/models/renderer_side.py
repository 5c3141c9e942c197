"""The terminal that a real renderer should be showing."""

from collections import defaultdict
from collections.abc import Callable

from ...projection.effects import apply
from ...projection.replay import Follower, new_terminal
from ...projection.sides.translation import as_given_to_a_terminal
from ...store import events
from ...store.events import Event, Observation, Payload
from ..rule import Context
from ..tolerances import TOLERANCES

_UNORDERED = "a resize may have overtaken queued writes, which this probe is too old to log"
_OVERTAKEN = "a resize or a reset overtook queued writes, which only a two-sided run replays"


class RendererSide(Follower):
    """In a two-sided run it is replayed from what the renderer got. In any other it is the projection."""

    def __init__(self, context: Context) -> None:
        self.two_sided, self.terminal = context.two_sided, context.replay.terminal
        self.has_work = context.has_a_renderer
        self.attached = not self.two_sided
        self.info = events.RendererInfo()
        self.unmodelled: str | None = None  # why the terminal may differ from the real one
        self.on_effect: list[Callable[[Event, Payload], None]] = []  # with the event, in true order
        self._says_its_order = any(context.recording.of_kind(events.RendererInfo.kind))
        self._unobserved_write: int | None = None  # when the last came
        self._early: dict[int, list[Event]] = defaultdict(list)  # by the write that they overtook
        if self.two_sided:
            self._find_the_overtaking(context)

    def after(self, event: Event) -> None:
        payload = event.payload
        if isinstance(payload, Observation):
            self._unobserved_write = None
        elif isinstance(payload, events.RendererInfo):
            self.info, self.unmodelled = payload, payload.unmodelled
        elif not self.two_sided:
            if getattr(payload, "overtakes", 0):
                self.unmodelled = _OVERTAKEN
        elif isinstance(payload, events.RendererAttached):
            self.terminal = new_terminal(payload.columns, payload.rows, payload.options)
            self.attached = True
            self._tell(event, payload)
        elif isinstance(payload, events.RendererDetached):
            self.attached = False
        elif self.attached and not getattr(payload, "overtakes", 0):
            for each in (*self._early.pop(event.seq, ()), event):
                self._give(each)

    def _give(self, event: Event) -> None:
        given = as_given_to_a_terminal(event.payload)
        if isinstance(given, events.Output):
            self._unobserved_write = event.micros
        elif isinstance(given, events.Resize) and not self._says_its_order:
            written = self._unobserved_write
            if written is not None and event.micros - written < TOLERANCES.grace:
                self.unmodelled = _UNORDERED
        if given:
            apply(self.terminal, given)
            self._tell(event, given)

    def _tell(self, event: Event, effect: Payload) -> None:
        for listener in self.on_effect:
            listener(event, effect)

    def _find_the_overtaking(self, context: Context) -> None:
        """xterm.js queues a write, and resizes or resets at once."""
        writes: list[int] = []
        kinds = (events.RendererOutput, events.RendererResize, events.RendererReset)
        for event in context.recording.of_kind(*(kind.kind for kind in kinds)):
            if isinstance(event.payload, events.RendererOutput):
                writes.append(event.seq)
            elif writes and (count := getattr(event.payload, "overtakes", 0)):
                self._early[writes[-min(count, len(writes))]].append(event)
