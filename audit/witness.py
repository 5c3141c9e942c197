"""Holds each observation of a real renderer against the projection at the seq that it had parsed."""

from collections import defaultdict
from itertools import zip_longest

from ..base.wording import quoted
from ..projection.replay import Follower
from ..projection.terminal import RowView
from ..store.events import Event, Observation, StepStarted
from .evidence import Agreement
from .models.renderer_side import RendererSide
from .rule import Context


class RendererWitness(Follower):
    def __init__(self, context: Context) -> None:
        self._side, recording = context.shared(RendererSide), context.recording
        self._due: dict[int, list[tuple[int, Observation]]] = defaultdict(list)
        for seq, _, seen in recording.of_kind(Observation.kind):
            if isinstance(seen, Observation):
                self._due[seen.parsed_seq].append((seq, seen))
        self._verdicts: dict[int, tuple[str | None, str | None]] = {}
        self._since: list[tuple[str | None, str | None]] = []
        self._screen_rows: list[str] | None = None
        self.rows_before: list[str] = []

    def after(self, event: Event) -> None:
        for seq, seen in self._due.pop(event.seq, ()):
            self._verdicts[seq] = self._compare(seen)
        payload = event.payload
        if isinstance(payload, Observation):
            unseen = f"the observation at seq {event.seq} claims to have parsed a later event"
            self._since.append(self._verdicts.pop(event.seq, (unseen, None)))
            if not payload.scrolled_back:
                self._screen_rows = list(payload.parser_rows)
        elif isinstance(payload, StepStarted):
            self.rows_before = self._screen_rows or [row.text for row in self._side.terminal.screen]

    def take(self) -> Agreement:
        since, self._since = self._since, []
        problem = next((problem for problem, _ in since if problem), None)
        return Agreement(len(since), problem, since[-1][1] if since else None)

    def _compare(self, seen: Observation) -> tuple[str | None, str | None]:
        terminal = self._side.terminal
        at = f"after seq {seen.parsed_seq}"
        if (seen.columns, seen.rows) != (terminal.columns, terminal.rows):
            sizes = (
                f"{seen.columns}x{seen.rows} and the projection {terminal.columns}x{terminal.rows}"
            )
            return f"{at} the renderer is {sizes}", None
        rows = terminal.last_rows(seen.scrolled_back)[: terminal.rows]
        problem = _first_difference(seen.parser_rows, [row.text for row in rows], "the projection")
        if problem:
            return f"{at}, in the renderer's buffer, {problem}", None
        history = terminal.history_rows
        if seen.history_rows not in (history, None):
            return (
                f"{at} the renderer has {seen.history_rows} rows of history and the projection {history}",
                None,
            )
        if seen.dom_rows is None or not seen.visible:
            return None, None
        drawn = tuple(self._within_the_edge(row) for row in seen.dom_rows)
        problem = _first_difference(drawn, list(seen.parser_rows), "the buffer")
        if problem:  # concealed text is drawn as spaces
            styled = terminal.last_rows(seen.scrolled_back, styles=True)[: terminal.rows]
            problem = _first_difference(drawn, list(map(_as_drawn, styled)), "the buffer")
        return None, problem and f"{at}, in the DOM, {problem}"

    def _within_the_edge(self, text: str) -> str:
        """The DOM holds the cells that narrowing has hidden too, and CSS cuts them off."""
        terminal = self._side.terminal
        x = 0
        for index, width in enumerate(map(terminal.text_width, text)):
            if width and x >= terminal.columns:
                return text[:index]
            x += width
        return text


def _first_difference(rows: tuple[str, ...], wanted: list[str], other: str) -> str | None:
    for y, (row, expected) in enumerate(zip_longest(rows, wanted, fillvalue="")):
        if row != expected and _plain(row) != _plain(expected):
            return f"row {y} reads {quoted(row[:80])} where {other} has {quoted(expected[:80])}"
    return None


def _plain(text: str) -> str:
    return text.replace("\xa0", " ").rstrip()


def _as_drawn(row: RowView) -> str:
    return "".join(
        " " * len(span.text) if span.style.invisible else span.text for span in row.spans
    )
