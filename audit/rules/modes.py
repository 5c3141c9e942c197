"""modes-left-on."""

import re
from itertools import islice
from typing import NamedTuple

from ...projection.replay import Cause
from ...projection.sequences import spell
from ...store.events import Event, Input, Mark, Output, ProcessEnded, ProcessStarted, RunEnded
from ..evidence import Evidence
from ..models.commands import CURSOR_HIDDEN, KILLED, Command, Commands
from ..rule import Context, Rule
from ..tolerances import TOLERANCES
from ..verdict import Judgement, Severity


class _Mode(NamedTuple):
    set_by: str  # a pattern for the sequence
    left: str  # completes "The program ended with"
    undone_by: str


def _private(numbers: str, switch: str = "h") -> str:
    return rf"\x1b\[\?(?:\d+;)*(?:{numbers})(?:;\d+)*{switch}"


_PASTE, _STYLE = "bracketed-paste", "style"
_MODES = {
    CURSOR_HIDDEN: _Mode(_private("25", "l"), "the cursor hidden", "CSI ?25 h"),
    "mouse-reports": _Mode(_private("9|100[023]"), "mouse reports on", "CSI ?1000 l"),
    "focus-reports": _Mode(_private("1004"), "focus reports on", "CSI ?1004 l"),
    "alternate-screen": _Mode(_private("47|104[79]"), "the alternate screen on", "CSI ?1049 l"),
    _PASTE: _Mode(_private("2004"), "bracketed paste on", "CSI ?2004 l"),
    "no-autowrap": _Mode(_private("7", "l"), "wrapping off", "CSI ?7 h"),
    "kitty-keyboard": _Mode(r"\x1b\[[>=][\d;]+u", "kitty keys on", "CSI < u"),
    "scroll-region": _Mode(r"\x1b\[[\d;]+r", "a scroll region set", "CSI r"),
    "graphics-set": _Mode(r"\x1b[()]0", "the line-drawing set on", "ESC ( B"),
    _STYLE: _Mode(r"\x1b\[[\d;:]*[1-9][\d;:]*m", "a colour or an attribute on", "CSI 0 m"),
}
_OF_PROMPTS = frozenset((_PASTE, "kitty-keyboard", "focus-reports"))  # shells turn these on to read
_SWITCHES = re.compile(rb"\x1b(?:\[(?:\?(?!25[hl])[\d;]+[hl]|[>=][\d;]+u|[\d;]++r)|[()]0)")
_HIDING = re.compile(rb"\x1b\[\?25l")  # which many programs send with each frame
_STYLES = re.compile(_MODES[_STYLE].set_by.encode())
_BEGIN_AN_UPDATE, _END_AN_UPDATE = "\x1b[?2026h", "\x1b[?2026l"
_SIGKILL = 9  # which Windows does not name


class ModesLeftOn(Rule):
    """A program ended, and left the terminal changed for the shell.

    That is a hidden cursor, mouse or focus reports, the alternate screen, bracketed paste, kitty keys, no
    wrapping, a scroll region, the line-drawing set or a colour. A program ends at an exit event, when the
    shell has the terminal back, at OSC 133, or when the prompt returns. One that ptyscope or SIGKILL
    ended is not blamed, and neither is what a shell turns on with its prompt.

    A synchronized update that is still open a second later is an error too: the window holds the old
    picture.
    """

    name = "modes-left-on"
    advice = "Undo each mode on every way out: a normal exit, an exception, Ctrl-C and SIGTERM."

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._commands = context.shared(Commands)
        self._commands.on_end.append(self._command_ended)
        self._switched: dict[str, Cause] = {}  # each sequence, and where it came last
        self._styled: Cause | None = None  # where the style that is on now was set
        self._paste_set: list[Cause] = []  # since it was last turned off
        self._update: Cause | None = None  # the synchronized update that is open
        self._before_the_process: frozenset[str] = frozenset()
        self._exited: frozenset[str] | None = None
        self._reported: set[int] = set()
        self._ends = 0

    def judge(self, seen: Evidence) -> Judgement:
        ends, self._ends = self._ends, 0
        if not ends:
            return Judgement.not_applicable("no program ended by itself since the state before")
        return Judgement.passed("the terminal was left as it was found")

    def before(self, event: Event) -> None:
        payload = event.payload
        if isinstance(payload, ProcessStarted):
            self._blame_the_exit()
            self._before_the_process = self._commands.modes_now()
        elif isinstance(payload, ProcessEnded):
            if payload.signal != _SIGKILL and payload.exit_code != 128 + _SIGKILL:
                self._exited = self._commands.modes_now()
                if self._commands.at_a_shells_prompt:  # it was ended while it waited there
                    self._exited -= self._of_the_prompt(self._exited)
        elif isinstance(payload, RunEnded):
            recorded = self.context.recording.started.source == "record"
            we_ended_it = recorded and not payload.reason.startswith("the program")
            if not we_ended_it:
                self._blame_the_exit()
        if isinstance(payload, Input | Mark | RunEnded):
            self._judge_the_update(event.micros)

    def after(self, event: Event) -> None:
        if not isinstance(event.payload, Output):
            return
        terminal = self.replay.terminal
        for switch in () if terminal.only_drew else self.replay.find(_SWITCHES):
            if switch.piece == _BEGIN_AN_UPDATE:
                self._update = self._update or switch
            elif switch.piece == _END_AN_UPDATE:
                self._update = None
            else:
                self._switched[switch.piece] = switch
                if "2004" in switch.piece:
                    is_on = switch.piece.endswith("h")
                    self._paste_set = [*self._paste_set[-2:], switch] if is_on else []
        if not terminal.cursor_visible:
            self._switched.update((cause.piece, cause) for cause in self.replay.find(_HIDING))
        if not terminal.has_a_style_on:
            self._styled = None
        elif self._styled is None:
            self._styled = next(reversed(self.replay.find(_STYLES)), None)

    def _judge_the_update(self, now: int) -> None:
        update = self._update if self.replay.terminal.synchronized else None
        if update and now - update.micros >= TOLERANCES.grace and update.seq not in self._reported:
            self._reported.add(update.seq)
            text = (
                f"A synchronized update was still open after {(now - update.micros) / 1e6:.1f} s."
            )
            advice = "Close each update with CSI ?2026 l, also where drawing returns early."
            self.report("synchronized-output", update, text, [], advice=advice)

    def _command_ended(self, command: Command, modes: frozenset[str]) -> None:
        if any(KILLED.search(copy.text) for copy in islice(self.ledger.upwards(), 4)):
            return
        self._blame(modes - command.modes_before - self._of_the_prompt(modes))
        # A shell that turns bracketed paste on at its prompt finds it on already.
        if _PASTE in command.modes_before and len({cause.seq for cause in self._paste_set}) > 1:
            self._report(_PASTE, self._paste_set[-2], "warning")

    def finish(self) -> None:
        if self.context.recording.started.source == "session":  # which is judged while it is open
            self._blame_the_exit()

    def _blame_the_exit(self) -> None:
        if self._exited is not None:
            self._blame(self._exited - self._before_the_process)
            self._exited = None

    def _blame(self, left_on: frozenset[str]) -> None:
        self._ends += 1
        for name in sorted(left_on & _MODES.keys()):
            if cause := self._cause_of(name):
                self._report(name, cause, "error")

    def _of_the_prompt(self, modes: frozenset[str]) -> set[str]:
        """Those that the shell turned on itself, in one go with its prompt."""
        causes = ((name, self._cause_of(name)) for name in modes & _OF_PROMPTS)
        return {
            name for name, cause in causes if cause and cause.micros >= self._commands.prompt_began
        }

    def _cause_of(self, name: str) -> Cause | None:
        if name == _STYLE:
            return self._styled
        pattern = _MODES[name].set_by
        causes = (cause for piece, cause in self._switched.items() if re.match(pattern, piece))
        return max(causes, default=None)

    def _report(self, name: str, cause: Cause, severity: Severity) -> None:
        if any((found.kind, found.seq) == (name, cause.seq) for found in self.findings):
            return  # the shell that it ran in has ended too
        mode = _MODES[name]
        explanation = (
            f"The program ended with {mode.left}. "
            f"{spell(cause.piece)} was never undone with {mode.undone_by}."
        )
        self.report(name, cause, explanation, [], severity, self.replay.drawn_seq)
