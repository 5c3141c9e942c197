"""The rules on the room that a terminal has in its page, and on what part of it is in view."""

import re
from dataclasses import replace
from math import floor

from ...base.wording import counted
from ...projection.replay import Cause
from ...store import events
from ...store.events import Event, LabPlan, Observation, Rectangle
from ..evidence import Evidence
from ..models.renderer_side import RendererSide
from ..rule import Context, Rule
from ..tolerances import TOLERANCES
from ..verdict import Judgement
from .renderer import HIDDEN, without_an_observation

_OVERFLOWS = "which it overflows"
_MOVES_THE_VIEWPORT = re.compile(rb"\x1bc|\x1b\[(?:3J|\?(?:47|104[79])[hl])")


class FitsContainer(Rule):
    """The screen overflows its container, or leaves room for two more columns or rows.

    The container is the element that the terminal was opened in, less its padding and a scrollbar.

    An app is also judged as its page opens, before the lab has resized anything. Room that is unused only
    after a load is a warning, since nothing is lost by it.
    """

    name = "fits-container"
    party = "host"
    advice = "Fit the terminal whenever its container changes size, and once more when it is shown."

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.has_work = context.two_sided
        self._has_loaded_again = False  # and its window has not changed since

    def judge(self, seen: Evidence) -> Judgement:
        observed = seen.state.observation
        if observed is None or not seen.agreement.observations:
            return without_an_observation(seen)
        if not observed.visible:
            return HIDDEN
        screen, cell, room = observed.screen, observed.cell, self._room_of(observed)
        if not (screen and room and cell and cell.width and cell.height):
            return Judgement.not_applicable("the container was not measured")
        if seen.last:
            return Judgement.not_applicable("the run may have ended before a fit was due")
        sizes, problem = _sizes(screen, room), self._problem_with(screen, cell, room)
        if problem and self._has_loaded_again and problem != _OVERFLOWS:
            return Judgement.warned("as when the page first loaded, it leaves room unused")
        if problem:
            return self.blame_the_host(seen, f"{sizes}, {problem}")
        return Judgement.passed(sizes)

    def after(self, event: Event) -> None:
        load = event.payload
        if isinstance(load, events.RendererAttached) and self.findings:
            self._has_loaded_again = self.findings[0].severity == "warning"
        elif isinstance(load, events.StepStarted) and load.resizes:
            self._has_loaded_again = False
        if not (
            isinstance(load, events.FirstLoad) and load.screen and load.cell and load.container
        ):
            return
        if (
            problem := load.cell.width
            and load.cell.height
            and self._problem_with(load.screen, load.cell, load.container)
        ):
            text = f"When the page has loaded, {_sizes(load.screen, load.container)}, {problem}."
            cause = Cause(event.seq, 0, "", event.micros)
            self.report(
                "first-load", cause, text, [], "error" if problem == _OVERFLOWS else "warning"
            )

    def _problem_with(self, screen: Rectangle, cell: Rectangle, room: Rectangle) -> str | None:
        wider, taller = room.width - screen.width, room.height - screen.height
        if min(wider, taller) < -(self.context.plan or LabPlan()).grid_tolerance_px:
            return _OVERFLOWS
        spare = {
            "column": floor((wider - TOLERANCES.scrollbar_px) / cell.width),
            "row": floor(taller / cell.height),
        }
        more = [counted(count, f"more {what}") for what, count in spare.items() if count >= 2]
        return f"which has room for {' and '.join(more)}" if more else None

    def _room_of(self, observed: Observation) -> Rectangle | None:
        """Older probes measure only a card, which may have padding and a title bar."""
        screen, card = observed.screen, observed.card
        if observed.container or not (screen and card):
            return observed.container
        left, top = screen.x - card.x, screen.y - card.y
        width, height = card.width - left, card.height - top
        if width < screen.width or height < screen.height:
            return Rectangle(width, height)
        return Rectangle(
            max(width - left, screen.width), max(height - min(left, top), screen.height)
        )


def _sizes(screen: Rectangle, room: Rectangle) -> str:
    return (
        f"the screen is {screen.width:.0f}x{screen.height:.0f} px "
        f"in a container of {room.width:.0f}x{room.height:.0f}"
    )


class RowsUncovered(Rule):
    """An element of the page hides rows of the terminal.

    It is opaque, and lies over most of a row's text. A dialog, a menu, a tooltip or a toast does not
    count, if its `role` or its class says that it is one.
    """

    name = "rows-uncovered"
    party = "host"
    advice = (
        "Give a bar or a button room of its own beside the terminal's container, and fit again."
    )

    def judge(self, seen: Evidence) -> Judgement:
        observed = seen.state.observation
        if observed is None or not seen.agreement.observations:
            return without_an_observation(seen)
        if not observed.visible:
            return HIDDEN
        if observed.hidden_rows is None or not any(observed.parser_rows):
            return Judgement.not_applicable("no row with text was looked at")
        hidden = [each for each in observed.hidden_rows if each.row < len(observed.parser_rows)]
        if not hidden:
            return Judgement.passed("no row with text is behind an element of the page")
        by, first = hidden[0].by, hidden[0].row
        reason = f"the element {by} hides {counted(len(hidden), 'row')}, from row {first} on"
        return self.blame_the_host(
            seen, reason, [observed.parser_rows[each.row] for each in hidden]
        )


class ScrollKept(Rule):
    """A viewport at the bottom left it, or one that was scrolled back lost its line (a warning).

    A key, the wheel or a click may move it, and so may a program that erases history or switches
    screens. Where the probe does not count those, only a pane that was hidden is judged.
    """

    name = "scroll-kept"
    party = "host"
    advice = (
        "Leave the viewport to xterm.js. Do not scroll on output, and hide a pane in a way that keeps "
        "its scroll position."
    )

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._side = context.shared(RendererSide)
        self._side.on_effect.append(lambda _, effect: self._note(effect))
        self._last: Observation | None = None  # with nothing since that may move the viewport
        self._moved: tuple[Event, str] | None = None
        self._judged, self.has_work = False, context.has_a_renderer

    def after(self, event: Event) -> None:
        seen = event.payload
        if not isinstance(seen, Observation):
            if not self._side.two_sided:
                self._note(seen)
            return
        last, self._last = self._last, seen
        if last is None or last.scrolls != seen.scrolls or last.buffer != seen.buffer:
            return
        if seen.scrolls is None and last.visible:
            return
        self._judged = True
        if not seen.scrolled_back and not last.scrolled_back:
            return
        if not last.scrolled_back:
            rows = counted(seen.scrolled_back, "row")
            self._moved = event, f"The viewport left the bottom, and went {rows} up."
        elif not seen.scrolled_back and self._moved:
            self._moved = None  # it was only away for a moment
        elif self._has_lost_its_line(last, seen):
            where = "to the bottom" if not seen.scrolled_back else "elsewhere"
            self._moved = event, f"The user had scrolled back, and the viewport jumped {where}."

    def judge(self, seen: Evidence) -> Judgement:
        moved, judged, self._moved, self._judged = self._moved, self._judged, None, False
        if moved and self.findings:
            self.repeat(self.findings[0])
        elif moved:
            event, text = moved
            self.report("moved", Cause(event.seq, 0, "", event.micros), text, [], "warning")
        if seen.plan.host_keeps:
            return Judgement.not_applicable("the host scrolls in an emulator of its own")
        if not judged:
            return Judgement.not_applicable(
                "the viewport was not seen twice with no scroll between"
            )
        return Judgement.passed("the viewport stayed where it was")

    def _note(self, effect: events.Payload) -> None:
        scrolled_back = self._last is not None and self._last.scrolled_back > 0
        if isinstance(effect, events.Output):
            may_move = _MOVES_THE_VIEWPORT.search(effect.data) is not None
        else:
            may_move = isinstance(effect, events.Reset | events.Resize | events.RendererAttached)
        if may_move and scrolled_back:  # one at the bottom has to stay there through all of these
            self._last = None
        elif self._last and self._last.scrolls and isinstance(effect, events.RendererAttached):
            self._last = replace(self._last, scrolls=0)  # its probe counts anew

    def _has_lost_its_line(self, last: Observation, seen: Observation) -> bool:
        def top_of(observed: Observation) -> int:
            return (observed.history_rows or 0) - observed.scrolled_back

        pushed_out = top_of(seen) == 0 and self._side.terminal.history_is_full
        return not (
            pushed_out
            or top_of(last) == top_of(seen)
            or last.parser_rows[:2] == seen.parser_rows[:2]
        )
