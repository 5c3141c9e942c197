"""What the user entered last, as the screen showed it. The keys that typed it are seldom stored."""

import re

from ...projection.ledger.records import Copy, Paint, keys_of
from ...store.events import Event
from ..rule import Context
from ..tolerances import TOLERANCES
from .commands import SIGNS_OF_PROMPTS, Commands

_AFTER_A_PROMPT = re.compile(rf".{{0,20}}?[{re.escape(SIGNS_OF_PROMPTS)}] +\S")
_SLASH_COMMAND = re.compile(r"(?:^|\s)/[a-z][\w-]*[\s│|]*$")


class Entries:
    def __init__(self, context: Context) -> None:
        self._keys_recorded = context.keys_recorded
        self._commands = context.shared(Commands)
        self.typed_on: list[Copy] = []  # the lines that keys changed last, since Enter
        self._entered: list[Copy] = []
        self._until = -1
        self._said = 0  # since then: the paints that printed, and their new lines
        self._awaits_its_echo = False

    def note_event(self, event: Event) -> None:
        keys = keys_of(event.payload)
        if b"\r" in keys or b"\n" in keys:
            self._enter(self.typed_on, event.micros)
            self.typed_on, self._awaits_its_echo = [], len(keys) > 1

    def note_paint(self, paint: Paint) -> None:
        new = [copy for copy in paint.printed if copy not in paint.reprinted]
        self._said += bool(paint.printed) + len(new)
        if self._keys_recorded and not paint.keys:
            return
        edits = {now: old for old, now in paint.successors.items() if old.text != now.text}
        if not self._keys_recorded:
            grown = (now for now, old in edits.items() if len(now.key) > len(old.key))
            if typed := [copy for copy in (*grown, *new[:1]) if _AFTER_A_PROMPT.match(copy.text)]:
                self._enter(typed, paint.began)
        elif self._awaits_its_echo:  # the text came in one read with its Enter
            self._entered, self._awaits_its_echo = [*edits, *new[:1]], False
        elif b"\r" not in paint.keys and (edits or new):
            self.typed_on = [*edits, *new]

    def may_have_asked_for(self, paint: Paint) -> bool:
        """Whether a paint starts afresh, as the answer to a program's own command.

        A repaint would bring back what was entered, or the newer end of the transcript.
        """
        command = self._commands.running
        is_the_shells = command and command.by_a_shell and command.line in self._entered
        has_answered = self._said > TOLERANCES.a_series and not self._is_a_slash_command
        is_soon = paint.began <= self._until and not has_answered
        if is_the_shells or not (is_soon and paint.cleared):
            return False
        printed = {copy.key for copy in paint.printed}
        if any(copy.key and copy.key in printed for copy in self._entered):
            return False
        own = [copy for copy in paint.removed if copy.key and not self._commands.is_foreign(copy)]
        # A banner is printed again too, but it stood above all that has gone.
        gone = [copy for copy in own if copy.key not in printed]
        opening = {copy.key for copy in own if gone and copy.row < gone[0].row}
        top = min((copy.row for copy in self._entered), default=paint.cursor_before.row)
        return bool(gone) and not any(
            copy.key in printed and copy.key not in opening and copy.row < top and not copy.redrawn
            for copy in own
        )

    @property
    def _is_a_slash_command(self) -> bool:
        return any(_SLASH_COMMAND.search(copy.text) for copy in self._entered)

    def _enter(self, lines: list[Copy], micros: int) -> None:
        self._entered, self._until, self._said = lines, micros + TOLERANCES.clearing, 0
