"""Where a command begins and ends inside a shell.

A recording of ours says so exactly, with `foreground` events, and some shells do with OSC 133. Any
other recording still shows a prompt, a line typed after it, and the prompt's return.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import takewhile

from ...projection.ledger import Copy, Paint
from ...projection.replay import Follower
from ...store.events import Event, Foreground, Input, Output
from ..rule import Context

CURSOR_HIDDEN = "cursor-hidden"
KILLED = re.compile("(killed)", re.IGNORECASE)  # a shell's word for SIGKILL
_PROMPT = re.compile(r"(?:^|.*\D|.*\d(?!%))([$#%>❯›λ»→]) $|(➜) .* $")
_SIGNS_OF_SHELLS = "$#%➜λ»→"  # programs ask for input after ">" or "❯" too
SIGNS_OF_PROMPTS = _SIGNS_OF_SHELLS + ">❯›:"


@dataclass(slots=True, eq=False)
class Command:
    line: Copy | None  # as it was typed
    seq: int
    modes_before: frozenset[str]  # at the prompt
    lines_printed: int = 0
    is_a_multiplexer: bool | None = None  # None until a prompt shows on its screen


class Commands(Follower):
    def __init__(self, context: Context) -> None:
        self._replay, self._ledger = context.replay, context.ledger
        self._keys_recorded = context.keys_recorded
        self.running: Command | None = None
        self.on_end: list[Callable[[Command, frozenset[str]], None]] = []  # with the modes then on
        self.on_prompt: list[Callable[[Copy], None]] = []
        self.prompt = ""
        self._sign = ""
        self._line: Copy | None = None  # the prompt that the cursor stands at
        self._entered_line: Copy | None = None  # which may have come in one paint with its output
        self._bare_line = ""  # its text before anything was typed
        self._modes: frozenset[str] = frozenset()  # at the bare prompt
        self._modes_at_a_key: frozenset[str] = frozenset()
        self._foreign_through = self._last_start = self._paint = 0
        self._entered = self._a_job_runs = self._prompt_is_due = False
        context.ledger.on_paint.append(self._note)

    def is_foreign(self, copy: Copy) -> bool:
        """Whether it was there before the command that runs, or ran last."""
        return copy.paint <= self._foreign_through or copy is self._entered_line

    def modes_now(self) -> frozenset[str]:
        terminal = self._replay.terminal
        return frozenset(
            terminal.modes if terminal.cursor_visible else (*terminal.modes, CURSOR_HIDDEN)
        )

    def before(self, event: Event) -> None:
        payload = event.payload
        if isinstance(payload, Foreground):
            self._a_job_runs, self._prompt_is_due = payload.is_a_job, not payload.is_a_job
            if payload.is_a_job and not self.running:  # from a prompt that did not look like one
                self._foreign_through = self._last_start = self._paint
                self.running, self._line = (
                    Command(self._line, event.seq, self._modes_at_a_key),
                    None,
                )
        elif isinstance(payload, Input) and payload.source != "terminal":
            self._entered |= payload.withheld or b"\r" in payload.data or b"\n" in payload.data
            self._confirm_the_return()
            self._modes_at_a_key = self.modes_now()

    def after(self, event: Event) -> None:
        if isinstance(event.payload, Output) and b"\x1b]133;A" in event.payload.data:
            self._prompt_is_due = True

    def finish(self) -> None:
        self._confirm_the_return()

    def _note(self, paint: Paint) -> None:
        if self._line:
            self._follow_the_line(self._line, paint)
        self._paint = paint.number
        if not self._line and not self._a_job_runs:
            self._look_for_a_prompt(paint)
        if self._line and self._line.text == self._bare_line:
            self._modes = self.modes_now()
        elif self.running:
            self.running.lines_printed += sum(
                copy is not self.running.line for copy in paint.printed
            )

    def _follow_the_line(self, line: Copy, paint: Paint) -> None:
        if not line.stands:
            successor = paint.successors.get(line) or self._ledger.copy_at(line.row)
            self._line = successor if successor in paint.printed else None
            line = self._line or line
        typed = line.text != self._bare_line
        if typed:
            self._confirm_the_return()
        left = paint.cursor.row >= line.row + line.height if self._line else paint.cleared
        if left and (self._entered or (typed and not self._keys_recorded)):
            self._start(line, paint)

    def _start(self, line: Copy, paint: Paint) -> None:
        self._confirm_the_return()
        # What stands above a program's own prompt may be its dialog, so only older lines are foreign.
        by_a_shell = self._sign in _SIGNS_OF_SHELLS
        self._foreign_through = self._paint if by_a_shell else self._last_start
        self._last_start, self._entered_line = self._paint, line if by_a_shell else None
        self.running = Command(line, paint.last_seq, self._modes)
        self._line, self._entered, self._prompt_is_due = None, False, False

    def _look_for_a_prompt(self, paint: Paint) -> None:
        line = self._ledger.copy_at(paint.cursor.row)
        if line is None or line.paint != paint.number:
            return
        text = self._replay.terminal.text_before_cursor()
        match = _PROMPT.fullmatch(text) if text.endswith(" ") else None
        if not (match or self._prompt_is_due):
            return
        sign = (match[1] or match[2]) if match else "$"
        if self._is_the_prompt(text, sign, line, paint):
            self.prompt = self.prompt or text  # a later one may have output glued in front
            self._sign = "$" if self._prompt_is_due else sign
            self._line, self._bare_line, self._entered = line, line.text, False
            for listener in self.on_prompt:
                listener(line)

    def _is_the_prompt(self, text: str, sign: str, line: Copy, paint: Paint) -> bool:
        lowest = next(self._ledger.upwards())
        if self._prompt_is_due and not paint.alternate:
            return True
        if not self.prompt:
            return lowest is line and not paint.alternate
        if sign not in _SIGNS_OF_SHELLS:
            return lowest is line and text == self.prompt
        same = text.endswith(self.prompt) or (sign in self.prompt and text[:2] == self.prompt[:2])
        return same and not (paint.alternate and self._is_in_a_multiplexer(line, paint))

    def _is_in_a_multiplexer(self, prompt: Copy, paint: Paint) -> bool:
        """Its first prompt comes with the whole screen, or with only a status line below it.

        A shell that gets the alternate screen from a program that died prints among what that has left.
        """
        if self.running and self.running.is_a_multiplexer is None:
            below = list(takewhile(lambda copy: copy is not prompt, self._ledger.upwards()))
            at_the_top = prompt.row == self._ledger.screen_top and len(below) <= 1
            last_row = self._ledger.screen_top + self._replay.terminal.rows - 1
            over_a_status = [copy.row for copy in below] == [last_row]
            with_the_screen = bool(below) and below[0] in paint.printed
            self.running.is_a_multiplexer = at_the_top or over_a_status or with_the_screen
        return bool(self.running and self.running.is_a_multiplexer)

    def _confirm_the_return(self) -> None:
        """Output can end like a prompt too. It is one if the program waits there, or keys show there."""
        if self.running and self._line:
            ended, self.running = self.running, None
            for listener in self.on_end:
                listener(ended, self._modes)
