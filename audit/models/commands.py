"""Where a command begins and ends inside a shell.

A recording of ours says so exactly, with `foreground` events, and some shells do with OSC 133. Any
other recording still shows a prompt, a line typed after it, and the prompt's return.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import takewhile

from ...projection.ledger.records import UNKNOWN_KEY, Copy, Paint, keys_of
from ...projection.replay import Follower
from ...store.events import Event, Foreground, Output
from ..rule import Context
from ..tolerances import TOLERANCES

CURSOR_HIDDEN = "cursor-hidden"
KILLED = re.compile("(killed)", re.IGNORECASE)  # a shell's word for SIGKILL
_PROMPT = re.compile(r"(?:^|.*\D|.*\d(?!%))([$#%>❯›λ»→]) $|(➜) .* $")
_MARKS = re.compile(rb"\x1b\]133;([AC])")  # where a prompt begins, and where its command does
_SIGNS_OF_SHELLS = "$#%➜λ»→"  # programs ask for input after ">" or "❯" too
SIGNS_OF_PROMPTS = _SIGNS_OF_SHELLS + ">❯›:"


@dataclass(slots=True, eq=False)
class Command:
    line: Copy | None  # as it was typed
    seq: int
    modes_before: frozenset[str]  # at the prompt
    by_a_shell: bool = True  # or else a program's own prompt took it
    typed: list[str] = field(default_factory=list[str])  # a paste may be several lines
    lines_printed: int = 0
    printed_before: int = 0  # the last paint
    is_a_multiplexer: bool | None = None  # None until a prompt shows on its screen


class Commands(Follower):
    def __init__(self, context: Context) -> None:
        self._replay, self._ledger = context.replay, context.ledger
        self._keys_recorded = context.keys_recorded
        self.running: Command | None = None
        self.on_end: list[Callable[[Command, frozenset[str]], None]] = []  # with the modes then on
        self.on_prompt: list[Callable[[Copy], None]] = []
        self.prompt = ""
        self.prompt_began = 0  # in microseconds, with the sequences that led up to the last one
        self._sign = ""
        self._line: Copy | None = None  # the prompt that the cursor stands at
        self._entered_line: Copy | None = None  # which may have come in one paint with its output
        self._bare_line = ""  # its text before anything was typed
        self._modes: frozenset[str] = frozenset()  # at the bare prompt
        self._modes_at_a_key: frozenset[str] = frozenset()
        self._foreign_through = self._last_start = self._paint = 0
        self._entered = self._a_job_runs = self._prompt_is_due = False
        context.ledger.on_paint.append(self._note)

    @property
    def at_a_shells_prompt(self) -> bool:
        return self._line is not None and self._sign in _SIGNS_OF_SHELLS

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
            if payload.is_a_job and self.running and not self.running.lines_printed:
                self.running.by_a_shell = True  # whatever its prompt looked like
            if payload.is_a_job and not self.running:  # from a prompt that did not look like one
                self._foreign_through = self._last_start = self._paint
                self.running, self._line = (
                    Command(self._line, event.seq, self._modes_at_a_key),
                    None,
                )
        elif keys := keys_of(payload):
            self._entered |= any(key in keys for key in (UNKNOWN_KEY, b"\r", b"\n"))
            self._confirm_the_return()
            self._modes_at_a_key = self.modes_now()

    def after(self, event: Event) -> None:
        """An agent puts these marks around each message of the user's, and closes them at once."""
        if isinstance(event.payload, Output) and b"\x1b]133;" in event.payload.data:
            for mark in _MARKS.findall(event.payload.data)[-1:]:
                self._prompt_is_due = mark == b"A"

    def finish(self) -> None:
        self._confirm_the_return()

    def _note(self, paint: Paint) -> None:
        command = self.running
        if self._line:
            self._follow_the_line(self._line, paint)
        self._paint = paint.number
        if not self._line and not self._a_job_runs:
            self._look_for_a_prompt(paint)
        if self._line and self._line.text == self._bare_line:
            self._modes = self.modes_now()
        elif self.running:
            self._count_the_output(self.running, paint, is_its_first=self.running is not command)

    def _count_the_output(self, command: Command, paint: Paint, is_its_first: bool) -> None:
        """A shell draws a pasted command once more at Enter. That is not yet its output."""
        command.printed_before = command.lines_printed
        texts = [copy.text for copy in paint.printed if copy is not command.line]
        if is_its_first and not paint.cleared:
            command.typed += texts
        else:
            command.lines_printed += sum(text not in command.typed for text in texts)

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
        self.running = Command(line, paint.last_seq, self._modes, by_a_shell, [line.text])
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
            self.prompt_began = paint.find(line.text[:1], last=True).micros - TOLERANCES.one_go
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
