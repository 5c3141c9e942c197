"""Whether the user has just asked for the screen to be cleared."""

import re
import tomllib
from collections.abc import Iterable
from pathlib import Path

from ...base.control_sequences import CSI
from ...base.keys import in_plain_spelling
from ...store.events import Event, Input, Mark, StepStarted
from ..tolerances import TOLERANCES

CLEARED_ON_REQUEST = "cleared-on-request"  # the mark that scrubbing leaves for a dropped `clear`
_COMMANDS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
_SHELL, _AGENTS = ("|".join(_COMMANDS[kind]) for kind in ("shell", "agents"))
_TYPED = re.compile(rf"(?:^|[;&|])\s*(?:(?:{_SHELL})(?:\s*$|\s*[;&|]|\s+-)|(?:{_AGENTS})(?:\s|$))")
ECHOED = re.compile(
    rf"(?:^\W*|[$#%>❯›➜λ»)\];&]\s*)({_SHELL}|{_AGENTS})(?:[\s│|]*$|\s*[;&]|\s+-\w+$)"
)
_KEYS_THAT_PRINT_NOTHING = re.compile(rf"{CSI}|\x1bO.|\x1b")
_WITH_ARGUMENTS = re.compile(rf"[>❯›]\s*(?:{_AGENTS}) \S")


class ClearRequests:
    def __init__(self) -> None:
        self.seqs: list[int] = []  # of the events that made one
        self._typed = ""
        self._until = -1

    def holds_at(self, micros: int) -> bool:
        return micros < self._until

    def note(self, event: Event, typed_on: list[str]) -> None:
        """`typed_on` are the lines that keys changed last. They tell what withheld keys typed."""
        payload = event.payload
        by_the_lab = isinstance(payload, StepStarted) and payload.action == "clear"
        if by_the_lab or (isinstance(payload, Mark) and payload.name == CLEARED_ON_REQUEST):
            self._request(event)
        elif isinstance(payload, Input) and payload.source != "terminal":
            keys = in_plain_spelling(payload.data[-4096:]).decode(errors="replace")
            self._note_keys(keys, event, typed_on)

    def note_echo(self, texts: Iterable[str], micros: int) -> None:
        """A command that was recalled, completed or not recorded as keys still shows on screen."""
        if any(ECHOED.search(text) for text in texts):
            self._until = max(self._until, micros + TOLERANCES.grace)

    def note_done(self, micros: int) -> None:
        self._until = min(self._until, micros + TOLERANCES.grace)

    def _note_keys(self, keys: str, event: Event, typed_on: list[str]) -> None:
        if "\x0c" in keys:
            self._request(event)
        for key in _KEYS_THAT_PRINT_NOTHING.sub("", keys):
            if key in "\r\n":
                is_shown = any(ECHOED.search(t) or _WITH_ARGUMENTS.search(t) for t in typed_on)
                if is_shown or _TYPED.search(self._typed):
                    self._request(event)
                elif self._typed:  # the next command is not covered by the last one's request
                    self._until = -1
                self._typed = ""
            elif key in "\x7f\b":
                self._typed = self._typed[:-1]
            elif key in "\x15\x03\x0c":
                self._typed = ""
            else:
                self._typed = self._typed[-200:] + key

    def _request(self, event: Event) -> None:
        self._until = event.micros + TOLERANCES.clearing
        self.seqs.append(event.seq)
