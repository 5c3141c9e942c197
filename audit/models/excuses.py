"""Stretches of a run in which rows go on purpose. Each has a reason, and an end."""

from collections import Counter

from ...base.wording import counted
from ...projection.ledger.records import Paint
from ...projection.replay import Follower
from ...store.events import Event, ProcessEnded
from ..rule import Context
from .clear_requests import ECHOED, ClearRequests
from .commands import Command, Commands
from .entries import Entries

CLEARED = "the user asked to clear the screen"
PAGING = "a pager or an editor turned its page"
NEW_SCREEN = "the program began a new screen"
UNTIMED = "the recording has no times to show how long a line had stood"
STARTED_AFRESH = "the program started afresh for what the user had entered"
PAST_THE_LIMIT = "some of what was printed fell past the history limit"
GUESSED = (PAGING, STARTED_AFRESH)  # these do not hold against the lines that --marker names


class Excuses(Follower):
    def __init__(self, context: Context) -> None:
        self._terminal, self._ledger = context.replay.terminal, context.ledger
        self._commands = context.shared(Commands)
        self._commands.on_end.append(self._command_ended)
        self._keys_recorded = context.keys_recorded
        self.requests, self._entries = ClearRequests(), Entries(context)
        self._skipped: Counter[str] = Counter()
        self.paging = self._keypad_was_on = False
        self._keypad_row: int | None = None  # where the first page after the keypad mode began

    def before(self, event: Event) -> None:
        self.requests.note(event, [copy.text for copy in self._entries.typed_on])
        self._entries.note_event(event)
        if isinstance(event.payload, ProcessEnded):
            self.paging = False

    def excuse_for(self, paint: Paint, answers_a_resize: bool) -> str | None:
        """Call this for each paint on the normal screen, in order."""
        paging = self._follow_the_pager(paint, answers_a_resize)
        afresh = not answers_a_resize and self._entries.may_have_asked_for(paint)
        self._entries.note_paint(paint)
        if paint.cause and paint.removed:
            self._note_an_echoed_request(paint)
        if paint.cause and self.requests.holds_at(paint.cause.micros):
            if paint.cleared:
                self.requests.note_done(paint.cause.micros)
            return CLEARED
        if afresh:
            return STARTED_AFRESH
        return PAGING if paging and not paint.wiped else None

    def note_skipped(self, reason: str) -> None:
        self._skipped[reason] += 1

    def take_skipped(self) -> tuple[str, ...]:
        skipped, self._skipped = self._skipped, Counter[str]()
        return tuple(f"{counted(count, 'repaint')}, where {why}" for why, count in skipped.items())

    def _command_ended(self, command: Command, modes: frozenset[str]) -> None:
        self.paging = False

    def _note_an_echoed_request(self, paint: Paint) -> None:
        assert paint.cause
        shown = [
            copy.text
            for copy in paint.removed[-10:]
            if "/" in copy.text and copy not in paint.successors
        ]
        if paint.cleared:
            shown.append(paint.removed[-1].text)
        command = self._commands.running
        if command and (paint.cleared or paint.wiped):
            # Each clear on its command line excuses one, and not all that a later program does.
            for text in [text for text in command.typed if ECHOED.search(text)][:1]:
                command.typed.remove(text)
                shown.append(text)
        if shown:
            self.requests.note_echo(shown, paint.cause.micros)

    def _follow_the_pager(self, paint: Paint, answers_a_resize: bool) -> bool:
        """Returns whether a paint is a pager's.

        A pager shows one screenful and waits. Its first page follows the keypad mode, or a clear.
        """
        keypad = self._terminal.keypad_is_on
        if not self._keypad_was_on:
            self._keypad_row = paint.cursor_before.row
        keypad_ended, self._keypad_was_on = self._keypad_was_on and not keypad, keypad
        if self.paging:
            by_itself = self._keys_recorded and not (paint.keys or answers_a_resize)
            scrolls_on = (
                by_itself and self._ledger.screen_top > paint.screen_top and not paint.removed
            )
            has_left = paint.cleared and len(paint.printed) <= 1
            self.paging = not (keypad_ended or scrolls_on or has_left)
            return not scrolls_on  # the paint with which it leaves is its own
        if paint.printed and not answers_a_resize:
            top = self._ledger.screen_top
            at_the_foot = paint.cursor.row == top + self._terminal.rows - 1
            after_the_mode = keypad and self._keypad_row == top and at_the_foot
            new_page = paint.cleared and 2 * len(paint.reprinted) < len(paint.printed)
            turned = new_page or (paint.scrolled_back and bool(paint.keys))
            self.paging = (after_the_mode or turned) and self._fills_the_screen(paint, turned)
        return self.paging

    def _fills_the_screen(self, paint: Paint, turned: bool) -> bool:
        rows = self._terminal.fingerprint()
        overflowed = turned and self._ledger.screen_top > paint.screen_top
        return any(rows[-2:]) and 2 * sum(map(bool, rows)) > len(rows) and not overflowed
