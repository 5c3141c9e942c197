"""Chooses the picture that shows a finding, and has it taken at the right moments."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import zip_longest

from rich.cells import chop_cells

from ...projection.terminal import Terminal
from ...projection.timeline.encoding import Styles
from ...store.events import Observation, TerminalOptions
from ..explain.scrub.messages import masked
from ..explain.scrub.rewriter import Scrubbed
from ..models import faults
from ..rules.delivery import BytesDelivered
from ..rules.full_repaints import Flicker, ScrollJump
from ..rules.history import HistoryKept
from ..rules.size import SizeDegenerate
from ..rules.viewport import ScrollKept
from ..verdict import REFERENCES, Finding, Occurrence, Place
from .locations import lines_of, rows_of, squeezed
from .losses import Loss
from .panel import Panel, Role, has_text
from .sides import compare
from .stage import PTY, RENDERER, Moment, Stage

Picture = list[Panel]

_SIDES = ("What the PTY gave out", "What the renderer got")
_HISTORY_SEARCHED = 500
_WRITTEN_OVER = ("tail", "gaps")  # these are plain only beside the text that was there


class Pictures:
    def __init__(self, stage: Stage, styles: Styles) -> None:
        self._stage, self._styles, self._pty = stage, styles, stage.sides[PTY]
        self.panels: list[Panel] = []

    def of(self, found: Finding, state_seq: int) -> list[Picture]:
        """One for each occurrence. There is none if the evidence is that of a whole state."""
        due = [self._of_what_is_due(found)] if found.expected else []
        if found.occurrences:
            first, *others = (self._of_an_occurrence(found, each) for each in found.occurrences)
            return [[*first, *due], *others]
        if due:
            return [[self._of_its_rows(found), *due]]
        if found.kind == "state":
            return []
        if found.rule in (BytesDelivered.name, HistoryKept.name):
            return [self._of_both_sides(found, Moment(max(state_seq, found.shown_seq)))]
        if found.kind == "pty-size":
            return [[self._plain(_SIDES[n], Moment(found.seq), n) for n in (PTY, RENDERER)]]
        if found.rule == SizeDegenerate.name:
            return [self._of_a_collapse(found)]
        if found.rule == ScrollKept.name:
            return [self._of_a_jump(found)]
        if found.rule in (Flicker.name, ScrollJump.name):
            return [[self._of_a_full_repaint(found)]]
        return [self._of_its_lines(found)]

    def of_a_screen(self, seq: int) -> Picture:
        return [self._plain("", Moment(seq), self._stage.renderer)]

    def stage_for_the_scrubbed(
        self, scrubbed: Sequence[Scrubbed], options: TerminalOptions
    ) -> Stage:
        """Once the run itself has been played: a stage that draws the same plans from other text."""
        stage = Stage([side.recording for side in scrubbed], options)
        for panel in self.panels:
            moment, terminal = panel.moment, stage.sides[panel.side].terminal
            if moment.offset is not None:
                moment = Moment(*scrubbed[PTY].moved[moment.seq, moment.offset])
            if panel.given is not None:
                panel.given = [masked(row) for row in panel.given]
            panel.forget_its_rows()
            stage.at(moment, partial(panel.draw, terminal, self._styles))
        return stage

    def of_a_renderer(self, seen: Observation, seq: int) -> Picture:
        """The rows that it drew, or else those in its buffer, beside those that it should have."""
        side = self._stage.renderer
        terminal = self._stage.sides[side].terminal
        ours = Panel("What the bytes make", side, Moment(seq))
        theirs = Panel("What the renderer has in its buffer", side, Moment(seq))
        rows = [row.text for row in terminal.last_rows(seen.scrolled_back)[: terminal.rows]]
        theirs.given = seen.parser_rows
        if seen.dom_rows is not None and not _differences(rows, seen.parser_rows):
            theirs.title, theirs.given = "What the renderer drew", seen.dom_rows
        ours.given = rows
        for panel in (ours, theirs):
            panel.mark(_differences(rows, theirs.given), "differs")
            self._take(panel)
        self.panels += ours, theirs
        return [ours, theirs]

    def _of_its_rows(self, found: Finding) -> Panel:
        def plan(panel: Panel, terminal: Terminal) -> None:
            panel.mark(found.rows, "neighbour" if found.rule == faults.LOST else "wrong")
            panel.frame(terminal)

        return self._panel("What stands", Moment(found.shown_seq), plan)

    def _of_what_is_due(self, found: Finding) -> Panel:
        def plan(panel: Panel, terminal: Terminal) -> None:
            panel.given = [
                row for line in found.expected for row in chop_cells(line, terminal.columns) or [""]
            ]
            panel.frame(terminal)

        return self._panel(REFERENCES[found.proof or ""], Moment(found.shown_seq), plan)

    def _of_an_occurrence(self, found: Finding, occurrence: Occurrence) -> Picture:
        before, after = Moment(occurrence.seq - 1), Moment(occurrence.shown_seq)
        if found.kind == "gap":
            return [self._of_a_gap(occurrence.lines, after)]
        if not occurrence.lines or found.kind == faults.LOST_ITS_PLACE:
            moments = (("Before", before), ("After", after))
            return [
                self._with_the_cursor(title, moment, occurrence.lines) for title, moment in moments
            ]
        if found.rule in (faults.LOST, faults.WIPED):
            return self._of_a_loss(
                occurrence, Moment(*occurrence.gone_at) if occurrence.gone_at else before
            )
        role: Role = "wrong"
        if found.rule in (faults.DUPLICATED, faults.LEFT_BEHIND):
            role = "old" if found.rule == faults.DUPLICATED else "stale"

        def plan(panel: Panel, terminal: Terminal) -> None:
            panel.mark(self._rows_of(occurrence.lines), role)
            panel.mark(self._rows_of(occurrence.again), "new")
            panel.frame(terminal)

        def plan_before(panel: Panel, terminal: Terminal) -> None:
            panel.mark(self._rows_of(occurrence.lines), "under")
            panel.frame(terminal)

        if found.kind in _WRITTEN_OVER:
            return [self._panel("Before", before, plan_before), self._panel("After", after, plan)]
        return [self._panel("", after, plan)]

    def _of_a_loss(self, occurrence: Occurrence, moment: Moment) -> Picture:
        before = self._panel("Before", moment, lambda _panel, _terminal: loss.plan_before())
        after = self._panel(
            "After", Moment(occurrence.shown_seq), lambda _panel, _terminal: loss.plan_after()
        )
        loss = Loss(self._pty, occurrence.lines, before, after)
        if moment.offset is not None:
            self._stage.at(Moment(moment.seq - 1), loss.find_in_the_frame_before)
        return [before, after]

    def _of_a_gap(self, neighbours: list[Place], moment: Moment) -> Panel:
        def plan(panel: Panel, terminal: Terminal) -> None:
            panel.mark(self._rows_of(neighbours), "neighbour")
            panel.gaps = {rows.start: 0 for rows in rows_of(self._pty, neighbours[1:])}
            panel.frame(terminal)

        return self._panel("", moment, plan)

    def _with_the_cursor(self, title: str, moment: Moment, its_line: list[Place]) -> Panel:
        def plan(panel: Panel, terminal: Terminal) -> None:
            panel.shows_the_cursor = True
            panel.mark((y for y in self._rows_of(its_line) if has_text(terminal, y)), "anchor")
            y = terminal.view(history=False).cursor.y
            panel.frame(terminal, range(y - 3, y + 2))

        return self._panel(title, moment, plan)

    def _of_both_sides(self, found: Finding, moment: Moment) -> Picture:
        pty, real = (side.terminal for side in self._stage.sides)
        left = self._panel(
            _SIDES[PTY],
            moment,
            lambda _panel, _terminal: compare(pty, real, found.lines, left, right),
        )
        right = self._panel(_SIDES[RENDERER], moment, lambda _panel, _terminal: None, RENDERER)
        return [left, right]

    def _of_a_collapse(self, found: Finding) -> Picture:
        side = RENDERER if "renderer" in self._pty.recording.event(found.seq).payload.kind else PTY
        moments = (("Before", found.seq - 1), ("After", found.seq))
        return [self._plain(title, Moment(seq), side) for title, seq in moments]

    def _of_a_jump(self, found: Finding) -> Picture:
        events = self._pty.recording.of_kind(Observation.kind)
        picture: Picture = []
        last_two = [event for event in events if event.seq <= found.seq][-2:]
        for when, (seq, _, seen) in zip(("Before", "After"), last_two, strict=False):
            assert isinstance(seen, Observation)
            where = f"{seen.scrolled_back:,} rows up" if seen.scrolled_back else "at the bottom"
            picture.append(
                self._plain(f"{when}: the viewport is {where}", Moment(seq), self._stage.renderer)
            )
            picture[-1].given = seen.parser_rows
        return picture

    def _of_a_full_repaint(self, found: Finding) -> Panel:
        def plan(panel: Panel, terminal: Terminal) -> None:
            of_history = terminal.history_rows if found.rule == ScrollJump.name else 0
            rows = (y for line in lines_of(terminal, of_history) for y in line.rows)
            panel.mark((y for y in rows if y < 0 or not of_history), "repainted")
            panel.frame(terminal)

        return self._panel("Just before", Moment(found.seq - 1), plan)

    def _of_its_lines(self, found: Finding) -> Picture:
        """For any rule: the screen where it shows, with the last copy of each line that it names."""

        def plan(role: Role, panel: Panel, terminal: Terminal) -> None:
            last = {line.text: line for line in lines_of(terminal, _HISTORY_SEARCHED)}
            for text in map(squeezed, found.lines):
                panel.mark(last[text].rows if text in last else (), role)
            panel.frame(terminal)

        if found.resize_seq is None:
            return [self._panel("", Moment(found.shown_seq), partial(plan, "wrong"))]
        return [
            self._panel("Before the resize", Moment(found.resize_seq - 1), partial(plan, "under")),
            self._panel("After", Moment(found.shown_seq), partial(plan, "wrong")),
        ]

    def _plain(self, title: str, moment: Moment, side: int = PTY) -> Panel:
        return self._panel(title, moment, lambda panel, terminal: panel.frame(terminal), side)

    def _panel(
        self, title: str, moment: Moment, plan: Callable[[Panel, Terminal], object], side: int = PTY
    ) -> Panel:
        panel, terminal = Panel(title, side, moment), self._stage.sides[side].terminal

        def take() -> None:
            plan(panel, terminal)
            panel.draw(terminal, self._styles)

        self._stage.at(moment, take)
        self.panels.append(panel)
        return panel

    def _take(self, panel: Panel) -> None:
        terminal = self._stage.sides[panel.side].terminal
        panel.frame(terminal)
        panel.draw(terminal, self._styles)

    def _rows_of(self, places: Sequence[Place]) -> list[int]:
        return [y for rows in rows_of(self._pty, places) for y in rows]


def _differences(rows: Sequence[str], others: Sequence[str]) -> list[int]:
    pairs = enumerate(zip_longest(rows, others, fillvalue=""))
    return [y for y, (row, other) in pairs if row.split() != other.split()]
