"""What the user asked for. Rows that go on request are not lost."""

import re
from collections.abc import Iterable

from ...store.events import Event, Input, Mark, StepStarted

_COMMAND = r"(?:clear|reset|cls|tput\s+(?:clear|reset)|/(?:clear|new|reset|compact|resume|rewind))"
_TYPED = re.compile(rf"(?:^|[;&|]\s*)\s*{_COMMAND}(?:\s*$|\s*[;&|]|\s+-|(?<=/\w{{3}})\s)")
_ECHOED = re.compile(rf"(?:^\W*|[$#%>❯›➜λ»)\];&]\s*){_COMMAND}(?:[\s│|]*$|\s*[;&]|\s+-\w+$)")
_KEYS_THAT_PRINT_NOTHING = re.compile(r"\x1b\[[ -?]*[@-~]|\x1bO.|\x1b")
_CTRL_L = re.compile(r"\x0c|\x1b\[108;5u|\x1b\[27;5;108~")
CLEARED_ON_REQUEST = "cleared-on-request"  # the mark that scrubbing leaves for a dropped `clear`
_CLEARING_TAKES = 5_000_000
_A_KEY_TAKES = 1_000_000


class Intent:
    def __init__(self) -> None:
        self.keys_recorded = False
        self.requests = 0
        self.paging = self._entered = False
        self._typed = ""
        self._last_key = self._last_request = -(10**18)

    def note(self, event: Event) -> None:
        payload = event.payload
        by_the_lab = isinstance(payload, StepStarted) and payload.action == "clear"
        if by_the_lab or (isinstance(payload, Mark) and payload.name == CLEARED_ON_REQUEST):
            self._request(event.micros)
        if not isinstance(payload, Input) or payload.source == "terminal":
            return
        self.keys_recorded, self._last_key = True, event.micros
        self._entered = b"\r" in payload.data or b"\n" in payload.data
        self.paging &= not self._entered
        keys = payload.data[-4096:].decode(errors="replace")
        if _CTRL_L.search(keys):
            self._request(event.micros)
        for key in _KEYS_THAT_PRINT_NOTHING.sub("", keys.replace("\x1b[13u", "\r")):
            if key in "\r\n":
                if _TYPED.search(self._typed):
                    self._request(event.micros)
                elif self._typed:  # the next command is not covered by the last one's request
                    self._last_request = min(self._last_request, event.micros - _CLEARING_TAKES)
                self._typed = ""
            elif key in "\x7f\b":
                self._typed = self._typed[:-1]
            else:
                self._typed = "" if key in "\x15\x03\x0c" else self._typed[-200:] + key

    def note_echo(self, texts: Iterable[str], micros: int) -> None:
        """A recording with no keys still shows the command on screen."""
        if any(_ECHOED.search(text) for text in texts):
            self._last_request = micros - _CLEARING_TAKES + _A_KEY_TAKES

    def note_paging(self) -> None:
        """A key has turned the page, so this is a pager or an editor until that ends."""
        self.paging = not self._entered

    def just_pressed_enter(self, micros: int) -> bool:
        return self._entered and self.just_pressed_a_key(micros)

    def note_cleared(self, micros: int) -> None:
        """The request has been carried out, so it excuses little more."""
        self._last_request = min(self._last_request, micros - _CLEARING_TAKES + _A_KEY_TAKES)

    def asked_to_clear(self, micros: int) -> bool:
        return micros - self._last_request < _CLEARING_TAKES

    def just_pressed_a_key(self, micros: int) -> bool:
        return micros - self._last_key < _A_KEY_TAKES

    def _request(self, micros: int) -> None:
        self._last_request = micros
        self.requests += 1
