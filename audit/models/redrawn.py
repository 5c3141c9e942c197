"""What the user got to see in a host that has an emulator of its own, and passes no bytes through."""

from itertools import pairwise, takewhile

from ...projection.ledger.records import Reflow
from ...projection.replay import Follower
from ...projection.sides.screens import letters_of, not_shown, text_of
from ...store.events import Event, Observation, StepStarted
from ..evidence import Evidence
from ..rule import Context
from ..tolerances import TOLERANCES

SCROLLING = ("scroll-top", "scroll-mid", "submit-scrolled-back")


class Redrawn(Follower):
    def __init__(self, context: Context) -> None:
        self.keeps = context.plan.host_keeps if context.plan and context.two_sided else None
        self.has_work = self.keeps is not None
        self._replay, self._ledger = context.replay, context.ledger
        self._pages: list[tuple[str, ...]] = []  # that the renderer has shown in this step
        self._observed_at = self._painted_before_the_resize = 0
        if self.keeps:
            context.ledger.on_reflow.append(self._note_a_resize)

    def after(self, event: Event) -> None:
        if isinstance(event.payload, StepStarted):
            self._pages = []
        elif isinstance(event.payload, Observation):
            self._pages.append(event.payload.parser_rows)
            self._observed_at = event.micros

    def why_the_screens_may_differ(self, seen: Evidence) -> str | None:
        step, observed = seen.state.step, seen.state.observation
        if not (step and observed and observed.visible and seen.agreement.observations):
            return "the host's screen was not in view"
        if step.action in SCROLLING:
            return "the host was scrolled back"
        if (
            not step.settles
            or self._observed_at - self._replay.drawn_micros < TOLERANCES.in_passing
        ):
            return "the program was still drawing"
        return None

    def lacking_on_screen(self, seen: Evidence) -> list[str]:
        """After a resize, another emulator may have left other old rows at the top of its screen."""
        rows, top = [row.text for row in seen.state.view.screen], self._ledger.screen_top
        missing = not_shown(rows, self._pages[-1])

        def is_old_and_missing(y: int) -> bool:
            copy = self._ledger.copy_at(top + y)
            is_old = copy is None or copy.paint <= self._painted_before_the_resize
            return is_old and (y in missing or not letters_of(rows[y]))

        excused = set(takewhile(is_old_and_missing, range(len(rows))))
        return [rows[y] for y in missing if y not in excused]

    def stale_on_screen(self, seen: Evidence) -> list[str]:
        """Rows that the program's terminal does not hold, if they are more than the host's own."""
        columns, rows = self.keeps or (0, 0)
        held = text_of(row.text for row in seen.terminal.last_rows(seen.terminal.rows))
        others = [row for row in self._pages[-1] if letters_of(row) not in held]
        return others if len(others) > rows and not columns else []

    def lacking_in_history(self, seen: Evidence) -> tuple[list[str], int]:
        """After scrolling to the top: the rows that the user never came by, and of how many.

        A page may have been skipped. So a row is lacking only if its neighbours stood together
        without it, or if it is older than all that was shown.
        """
        terminal = seen.terminal
        rows = [
            row.text for row in terminal.last_rows(terminal.history_rows) if letters_of(row.text)
        ]
        keys, pages = list(map(letters_of, rows)), set(map(text_of, self._pages))
        shown = [n for n, key in enumerate(keys) if any(key in page for page in pages)]
        older = range(shown[0] if shown else len(rows))
        is_within_its_limit = len(shown) < TOLERANCES.least_history
        lacking = list(older) if is_within_its_limit and len(older) >= TOLERANCES.a_series else []
        for above, below in pairwise(shown):
            if below > above + 1 and any(keys[above] + keys[below] in page for page in pages):
                lacking += range(above + 1, below)
        return [rows[n] for n in lacking], len(rows)

    def _note_a_resize(self, _: Reflow) -> None:
        top = self._ledger.screen_top
        on_screen = takewhile(lambda copy: copy.row >= top, self._ledger.upwards())
        self._painted_before_the_resize = max((copy.paint for copy in on_screen), default=0)
