"""When the host gave the program a wrong size: none to speak of, or another than the renderer's."""

from collections.abc import Iterator
from typing import NamedTuple

from ...store import events
from ...store.events import Event, LabPlan
from ..rule import Context
from ..tolerances import TOLERANCES

Size = tuple[int, int]
_KINDS = (
    *(events.Resize, events.RendererResize, events.RendererAttached, events.RendererDetached),
    *(events.ProcessStarted, events.ProcessEnded, events.Observation, events.Mark),
)


def is_degenerate(columns: int, rows: int) -> bool:
    return columns < TOLERANCES.fewest_columns or rows < TOLERANCES.fewest_rows


class Mismatch(NamedTuple):
    """For as long as neither side was resized again."""

    start: Event
    until: int | None  # None: to the end
    pty: Size
    renderer: Size  # less what the host keeps for itself
    is_only_late: bool  # the other side did follow


class Sizes:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._limit = (context.plan or LabPlan()).resize_lag_ms * 1000
        self.host_keeps = (context.plan or LabPlan()).host_keeps or (0, 0)
        self.mismatches = list(self._find_mismatches()) if context.two_sided else []
        self._collapses = self._find_collapses()
        self._spans = [(each.start.micros, each.until) for each in self.mismatches]
        self._spans += self._find_degenerate_spans()

    @property
    def were_ever_wrong(self) -> bool:
        return bool(self._spans)

    def were_wrong_at(self, micros: int) -> bool:
        """The paint that answers the return to a right size still works on what the wrong one left."""
        return any(
            start <= micros and (until is None or micros <= until + TOLERANCES.grace)
            for start, until in self._spans
        )

    def left_for_the_program(self, columns: int, rows: int) -> Size:
        return columns - self.host_keeps[0], rows - self.host_keeps[1]

    def is_too_small(self, resize: Event) -> bool:
        size = resize.payload
        assert isinstance(size, events.Resize | events.RendererResize)
        return is_degenerate(size.columns, size.rows) or resize.seq in self._collapses

    def _find_collapses(self) -> set[int]:
        """A hidden container of "100%" is measured as 100 pixels, which is a dozen columns or so.

        The probe sees that a pane is hidden only a frame later, so the next observation counts too.
        """
        if not self._context.has_a_renderer:
            return set()
        kinds = (events.Resize.kind, events.RendererResize.kind, events.Observation.kind)
        collapses, unseen, visible, columns = set[int](), list[int](), True, 0
        for seq, _, payload in self._context.recording.of_kind(*kinds):
            if isinstance(payload, events.Observation):
                visible, columns = payload.visible, payload.columns if payload.visible else columns
                collapses.update(() if visible else unseen)
                unseen = []
            elif isinstance(payload, events.Resize | events.RendererResize):
                is_narrow = payload.columns < TOLERANCES.narrowest_pane <= columns
                if is_narrow:
                    (unseen.append if visible else collapses.add)(seq)
        return collapses

    def _find_degenerate_spans(self) -> Iterator[tuple[int, int | None]]:
        began = None
        for event in self._context.recording.of_kind(events.Resize.kind):
            micros = event.micros
            if self.is_too_small(event):
                began = micros if began is None else began
            elif began is not None:
                yield began, micros
                began = None
        if began is not None:
            yield began, None

    def _find_mismatches(self) -> Iterator[Mismatch]:
        recording = self._context.recording
        pty, renderer = (recording.started.columns, recording.started.rows), None
        running, visible = not any(recording.of_kind(events.ProcessStarted.kind)), True
        start, sizes, marks = None, None, list[int]()
        restoring = False  # a new terminal may pass through the old one's sizes as it is filled
        for event in recording.of_kind(*(kind.kind for kind in _KINDS)):
            payload = event.payload
            if isinstance(payload, events.Resize):
                pty, restoring = (payload.columns, payload.rows), False
            elif isinstance(payload, events.RendererResize | events.RendererAttached):
                restoring |= renderer is not None and isinstance(payload, events.RendererAttached)
                renderer = self.left_for_the_program(payload.columns, payload.rows)
            elif isinstance(payload, events.RendererDetached):
                renderer = None
            elif isinstance(payload, events.Observation):
                visible = payload.visible
            elif isinstance(payload, events.Mark):
                marks.append(event.micros)
                restoring = False
            else:
                running = isinstance(payload, events.ProcessStarted)
            differ = (
                (pty, renderer) if renderer and pty != renderer and running and visible else None
            )
            if differ != sizes:
                if start and sizes:
                    is_mended = running and renderer is not None
                    yield from self._weigh(start, event, sizes, marks, is_mended, restoring)
                start, sizes, marks = event, differ, []
        if start and sizes:
            last = recording.event(recording.last_seq)
            yield from self._weigh(start, last, sizes, marks, False, restoring)

    def _weigh(
        self,
        start: Event,
        end: Event,
        sizes: tuple[Size, Size],
        marks: list[int],
        is_mended: bool,
        restoring: bool,
    ) -> Iterator[Mismatch]:
        """A new terminal may take a while to be filled and fitted, so its lag does not count."""
        at_a_state = bool(marks) and (
            not is_mended or end.micros - marks[0] > TOLERANCES.in_passing
        )
        is_new = restoring or isinstance(
            start.payload, events.RendererAttached | events.ProcessStarted
        )
        too_long = end.micros - start.micros > self._limit and not (is_new and is_mended)
        if at_a_state or too_long:
            until = end.micros if is_mended else None
            yield Mismatch(
                start,
                until,
                *sizes,
                is_mended and (not at_a_state or self._follows(end, start, sizes)),
            )

    def _follows(self, end: Event, start: Event, sizes: tuple[Size, Size]) -> bool:
        """Whether an event gives one side the size that the other had taken first."""
        (pty, renderer), size = sizes, end.payload
        if isinstance(size, events.Resize):
            return (size.columns, size.rows) == renderer
        if isinstance(size, events.RendererResize) and isinstance(start.payload, events.Resize):
            return self.left_for_the_program(size.columns, size.rows) == pty
        return False
