"""What the program's own paints show of where it takes its live region to be."""

from collections.abc import Callable
from dataclasses import dataclass

from ...projection.ledger.records import Copy, Paint, Reflow
from ...store.events import Event, Resize
from ..rule import Context
from ..tolerances import TOLERANCES
from .commands import SIGNS_OF_PROMPTS, Command, Commands
from .excuses import Excuses

UP_KEYS, DOWN_KEYS = (b"\x1b[A", b"\x1bOA"), (b"\x1b[B", b"\x1bOB")
ARROWS = UP_KEYS + DOWN_KEYS


@dataclass(slots=True)
class Repaint:
    """A paint on the normal screen, with what was known before it."""

    paint: Paint
    erased: list[Copy]  # removed, other than by adding text to them
    resize: Reflow | None  # that it answers
    last_resize: Reflow | None
    # The last repaints drew the whole live region, changed or not. So a line that they left alone
    # is finished, and one that they drew is live.
    redraws_all: bool
    excuse: str | None
    first_after_the_resize: bool
    keys_recorded: bool

    def may_follow_an_enter_at(self, line: Copy) -> bool:
        """After Enter, a prompt stays and the next is drawn."""
        if self.keys_recorded:
            return b"\r" in self.paint.keys
        return line.text.endswith(tuple(SIGNS_OF_PROMPTS))

    @property
    def restored(self) -> list[Copy]:
        return [copy for copy in self.erased if copy in self.paint.successors]

    @property
    def answers_a_control_key(self) -> bool:
        """Enter, an arrow and the like may open, close or move anything. Letters are only typed."""
        return any(key < 32 or key == 127 for key in self.paint.keys)

    @property
    def from_the_top_or_for_a_resize(self) -> bool:
        return self.paint.from_top or self.resize is not None

    @property
    def redrew_unchanged_lines(self) -> bool:
        pairs = self.paint.successors.items()
        return sum((old.text, old.row) == (new.text, new.row) for old, new in pairs) > 1

    @property
    def went_up(self) -> int:
        return self.paint.cursor_before.row - self.paint.top


class Painter:
    def __init__(self, context: Context) -> None:
        self._ledger, self._keys_recorded = context.ledger, context.keys_recorded
        self._commands, self._excuses = context.shared(Commands), context.shared(Excuses)
        self.on_repaint: list[Callable[[Repaint], None]] = []
        self._resize: Reflow | None = None
        self._last_resize: Reflow | None = None
        self._answered_at: int | None = None
        self._printed_since = False  # the last resize
        self._command: Command | None = None
        self._redraws_all = False
        context.ledger.on_paint.append(self._note)
        context.ledger.on_reflow.append(self._note_reflow)

    def _note_reflow(self, reflow: Reflow) -> None:
        if isinstance(reflow.event.payload, Resize):
            self._resize = self._last_resize = reflow
            self._answered_at, self._printed_since = None, False

    def _note(self, paint: Paint) -> None:
        if paint.alternate:
            return
        if self._commands.running is not self._command:
            self._command, self._redraws_all = self._commands.running, False
        erased = [copy for copy in paint.removed if copy.ended_by]
        is_the_first, self._printed_since = (
            not self._printed_since,
            self._printed_since or bool(paint.printed),
        )
        resize = self._resize_answered_by(paint, erased) if self._resize else None
        excuse = self._excuses.excuse_for(paint, resize is not None)
        repaint = Repaint(
            paint,
            erased,
            resize,
            self._last_resize,
            self._redraws_all,
            excuse,
            is_the_first,
            self._keys_recorded,
        )
        for listener in self.on_repaint:
            listener(repaint)
        if paint.printed and not (resize or paint.cleared):
            self._learn_its_way(paint)

    def _resize_answered_by(self, paint: Paint, erased: list[Copy]) -> Reflow | None:
        """A program may be slow to repaint, so a resize stays open until it does, or moves on."""
        answered = self._answered_at
        over = answered is not None and paint.began - answered > TOLERANCES.answer_to_a_resize
        only_added = paint.removed and not erased  # as typing does
        if over or b"\r" in paint.keys or (only_added and answered):
            self._resize = None
        elif answered is None and paint.printed and not only_added:
            self._answered_at = paint.began
        return self._resize

    def _learn_its_way(self, paint: Paint) -> None:
        first, last = paint.printed[0], paint.printed[-1]
        below = self._ledger.copy_at
        if any(below(last.row + last.height + offset) for offset in (0, 1)):
            self._redraws_all = False
        elif not self._redraws_all:
            unchanged = {
                new
                for old, new in paint.successors.items()
                if (old.text, old.row) == (new.text, new.row)
            }
            self._redraws_all = first in unchanged or last in unchanged


def size_of(event: Event) -> str:
    assert isinstance(event.payload, Resize)
    return f"{event.payload.columns}x{event.payload.rows}"
