"""A paint on the normal screen, with all that a mechanism may know of it and of the paints before."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import takewhile
from typing import NamedTuple

from ...projection.identity import without_layout
from ...projection.ledger.ledger import Ledger
from ...projection.ledger.records import Copy, Paint, Reflow
from ...projection.replay import Cause, Follower
from ...projection.terminal import Terminal
from ...store.events import Event, ProcessStarted, Reset, Resize
from ..models.commands import SIGNS_OF_PROMPTS, Command, Commands
from ..models.excuses import Excuses
from ..models.markers import Markers
from ..rule import Context
from ..tolerances import TOLERANCES
from .cursor import TO_A_ROW, Cursor, Slip
from .printed_again import printed_again
from .standing import Standing, standing_of


class Shown(NamedTuple):
    """What a mechanism has found."""

    lines: list[Copy]
    cause: Cause
    explanation: str  # "{lines}" stands for their number, and "{did}" for what a stale copy is
    is_doubtful: bool = False  # the bytes have an innocent reading too, so it is at most a warning


@dataclass(slots=True)
class Habits:
    """What the command's earlier paints have shown of how it draws."""

    command: Command | None
    redraws_all: bool = False  # the whole live region, changed or not
    skips_rows: bool = False  # it has left rows below a repaint alone
    writes_single_cells: bool = False
    hides_the_cursor: bool = False
    has_printed: bool = False
    cleared_at: int | None = None  # the screen's first row, if its first paint cleared it
    page: int = 0  # the last paint that cleared the screen, and stayed within it
    margin: int | None = None  # the blank rows at the top of the live region
    footer: Copy | None = None  # the last line that it drew after naming the screen's last row


@dataclass
class Repaint:
    paint: Paint
    before: Paint | None  # None if the terminal is new, and the log did not see the program start
    resize: Reflow | None  # that it answers
    last_resize: Reflow | None
    first_after_the_resize: bool
    habits: Habits
    excuse: str | None
    slip: Slip | None
    painter: "Painter"

    def __post_init__(self) -> None:
        self.ledger: Ledger = self.painter.ledger
        self.terminal: Terminal = self.painter.terminal
        self.erased = [copy for copy in self.paint.removed if copy.ended_by]
        self.restored = [copy for copy in self.erased if copy in self.paint.successors]
        self.new = [copy for copy in self.paint.printed if copy not in self.paint.reprinted]

    def standing(self, copy: Copy) -> Standing:
        outlived = self.ledger.outlived(copy)
        if self.paint.cleared and copy.paint == self.habits.page and not (outlived or copy.stands):
            return Standing.LIVE  # a page, which the next one replaces
        command = self.habits.command
        # What a program has just redrawn is its own, whatever looked like a prompt below it.
        is_its_own = copy.redrawn and not outlived and not (command and copy is command.line)
        is_foreign = not is_its_own and self.painter.commands.is_foreign(copy)
        return standing_of(copy, is_foreign, outlived, self.habits.skips_rows)

    @cached_property
    def gone(self) -> list[Copy]:
        """The erased lines that it did not print again, and that would be missed."""
        markers = self.painter.markers
        if not markers.given:
            return [copy for copy in self.erased if self._would_be_missed(copy)]
        texts = [copy.text for copy in self.paint.printed]
        printed, rewrapped = set(markers.find_all(texts)), without_layout("".join(texts))

        def is_gone(copy: Copy) -> bool:
            if found := markers.find(copy.text):  # a narrow program may have cut it in two
                return found[0] not in printed and without_layout(found[0]) not in rewrapped
            return self._would_be_missed(copy)

        return list(filter(is_gone, self.erased))

    @cached_property
    def head(self) -> list[Copy]:
        """Those of them that stood above all that came back."""
        above = set(takewhile(self._has_no_successor, self.erased)) if self.gone else ()
        return [copy for copy in self.gone if copy in above]

    @cached_property
    def again(self) -> list[Copy]:
        """The lines just above it that it printed again."""
        paint, stale = self.paint, self.painter.known_stale
        if not (self.new and (self.erased or self.resize)):
            return []
        above = partial(self.ledger.upwards, paint.printed[0].row)
        if not (paint.from_top or self.resize):
            first = list(takewhile(lambda copy: copy not in paint.reprinted, paint.printed))
            region = takewhile(lambda copy: self.standing(copy) is not Standing.FINISHED, above())
            return printed_again(paint, first, region) if first else []
        found = printed_again(paint, self.new, above())
        if found or not (self.resize and stale):
            return found
        # The program does not know of the stale copies that it has left, so it may mean lines above those.
        return printed_again(paint, self.new, (copy for copy in above() if copy not in stale))

    @cached_property
    def in_place(self) -> list[tuple[Copy, Copy]]:
        """Each removed line, with what it printed on the same row."""
        by_row = {copy.row: copy for copy in self.paint.printed} if self.paint.removed else {}
        return [(old, by_row[old.row]) for old in self.paint.removed if old.row in by_row]

    @property
    def may_follow_an_enter(self) -> bool:
        """After Enter, a prompt stays and the next is drawn."""
        if self.painter.keys_recorded:
            return b"\r" in self.paint.keys
        above = next(self.ledger.upwards(self.paint.printed[0].row), None)
        return bool(above and above.text[-1] in SIGNS_OF_PROMPTS and not above.varying)

    @property
    def answers_a_control_key(self) -> bool:
        """Enter, an arrow and the like may open, close or move anything. Letters are only typed."""
        return any(key < 32 or key == 127 for key in self.paint.keys)

    @property
    def went_up(self) -> int:
        return self.paint.cursor_before.row - self.paint.top

    @property
    def provoked_by(self) -> Reflow | None:
        was_reflowed = any(copy.grown for copy in (*self.erased, *self.again))
        return self.resize or (self.last_resize if was_reflowed else None)

    @property
    def when(self) -> str:
        resize = self.provoked_by
        return f" after the resize to {size_of(resize.event)}" if resize else ""

    def _would_be_missed(self, copy: Copy) -> bool:
        return self._has_no_successor(copy) and len(copy.key) >= TOLERANCES.fewest_letters

    def _has_no_successor(self, copy: Copy) -> bool:
        """A line from before the command is not the command's to edit, however much of it is left."""
        successor = self.paint.successors.get(copy)
        if successor and copy.ended_by == "overwrite" and self.painter.commands.is_foreign(copy):
            return not successor.key.startswith(copy.key) and successor.key not in copy.key
        return successor is None


class Painter(Follower):
    """Makes a `Repaint` of each paint, and then learns from it."""

    def __init__(self, context: Context) -> None:
        self.ledger, self.terminal = context.ledger, context.replay.terminal
        self.commands, self.markers = context.shared(Commands), context.shared(Markers)
        self.keys_recorded = context.keys_recorded
        self.on_repaint: list[Callable[[Repaint], None]] = []
        self.known_stale: set[Copy] = set()
        self._excuses, self._cursor = context.shared(Excuses), Cursor(context)
        self._habits = Habits(None)
        self._last: Paint | None = None
        self._may_be_cut = True
        self._resize: Reflow | None = None
        self._last_resize: Reflow | None = None
        self._answered_at: int | None = None
        self._printed_since = False  # the last resize
        context.ledger.on_paint.append(self._note)
        context.ledger.on_reflow.append(self._note_reflow)

    def after(self, event: Event) -> None:
        if isinstance(event.payload, ProcessStarted | Reset):
            self._may_be_cut = isinstance(event.payload, Reset)

    def _note_reflow(self, reflow: Reflow) -> None:
        self._habits.margin = None
        if isinstance(reflow.event.payload, Resize):
            self._resize = self._last_resize = reflow
            self._answered_at, self._printed_since = None, False

    def _note(self, paint: Paint) -> None:
        if paint.alternate:
            return
        if self.commands.running is not self._habits.command:
            self._habits = Habits(self.commands.running)
        is_the_first = not self._printed_since
        self._printed_since |= bool(paint.printed)
        resize = self._resize_answered_by(paint) if self._resize else None
        before = None if self._may_be_cut else self._last or paint
        excuse, slip = self._excuses.excuse_for(paint, bool(resize)), self._cursor.follow(paint)
        repaint = Repaint(
            paint, before, resize, self._last_resize, is_the_first, self._habits, excuse, slip, self
        )
        for listener in self.on_repaint:
            listener(repaint)
        self._last, self._may_be_cut = paint, False
        if paint.printed:
            self._learn_from(repaint)
        elif paint.cleared and self._habits.has_printed:  # it has left, or starts afresh
            self._habits.cleared_at = None

    def _resize_answered_by(self, paint: Paint) -> Reflow | None:
        """A program may be slow to repaint, so a resize stays open until it does, or moves on."""
        answered = self._answered_at
        over = answered is not None and paint.began - answered > TOLERANCES.answer_to_a_resize
        only_added = paint.removed and not any(copy.ended_by for copy in paint.removed)
        if over or b"\r" in paint.keys or (only_added and answered):
            self._resize = None
        elif answered is None and paint.printed and not only_added:
            self._answered_at = paint.began
        return self._resize

    def _learn_from(self, repaint: Repaint) -> None:
        paint, habits, ledger = repaint.paint, self._habits, self.ledger
        first, last = paint.printed[0], paint.printed[-1]
        if paint.cleared and ledger.screen_top <= paint.screen_top:
            habits.page = paint.number
        if paint.cleared and not habits.has_printed:
            habits.cleared_at = paint.screen_top
        habits.has_printed = True
        habits.hides_the_cursor = not self.terminal.cursor_visible
        if is_a_footer(last, repaint):
            habits.footer = last
        if repaint.resize or paint.cleared or not repaint.erased:
            return
        same = {
            new
            for old, new in paint.successors.items()
            if (old.text, old.row) == (new.text, new.row)
        }
        habits.skips_rows = any(ledger.copy_at(last.row + last.height + n) for n in (0, 1))
        habits.redraws_all = not habits.skips_rows and (
            habits.redraws_all or bool({first, last} & same)
        )
        if first in paint.reprinted and first.row == repaint.erased[0].row:
            habits.margin = first.row - paint.top
        habits.writes_single_cells |= writes_single_cells(repaint)


def writes_single_cells(repaint: Repaint) -> bool:
    """It has begun to write in the middle of a line. So it means to keep the cells that it skips."""
    pairs = repaint.in_place
    return any(
        old.ended_by == "overwrite"
        and old.cause
        and not new.text.startswith(old.cause.piece.rstrip(" "))
        for old, new in pairs
    )


def is_a_footer(copy: Copy, repaint: Repaint) -> bool:
    last_row = repaint.ledger.screen_top + repaint.terminal.rows - 1
    return copy.row == last_row and bool(TO_A_ROW.search(repaint.paint.data))


def size_of(event: Event) -> str:
    assert isinstance(event.payload, Resize)
    return f"{event.payload.columns}x{event.payload.rows}"
