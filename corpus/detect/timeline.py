"""An agent's activity over a whole run, beside what the agent said of itself."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from ...projection.replay import Follower, Replay
from ...store.events import Event, Input, Mark, Output, ProcessEnded
from .activity import Activity, Detection, Dialog, Reason
from .rules import AgentRules

_STATUS = re.compile(rb"\x1b\]7501;(?:[^\x07\x1b]{0,200}?:)?state=([a-z]+)")
_SAID: dict[bytes, Activity] = {b"working": "working", b"blocked": "blocked"}
_SAID.update(dict.fromkeys((b"idle", b"done", b"error"), "idle"))
SHORTEST_DISAGREEMENT = 0.5  # a screen follows a report within a frame or two


@dataclass(slots=True)
class Period:
    seq: int
    seconds: float
    state: Activity
    rule: str | None
    reason: Reason | None
    dialog: Dialog | None  # as it was last seen
    reported: Activity | None
    reported_by: str | None
    unseen: bool  # idle after work, with no key since
    last_seq: int = 0
    until: float = 0

    @property
    def display(self) -> str:
        return "done" if self.unseen and not self.reason else self.state

    @property
    def gist(self) -> object:
        """While that stays the same, it is one period."""
        return self.display, self.reason, self.dialog and self.dialog.question, self.reported

    @property
    def disagrees(self) -> bool:
        lasts = self.until - self.seconds >= SHORTEST_DISAGREEMENT
        needs_a_login = self.reason == "login" and self.reported == "idle"  # no turn is under way
        return lasts and self.reported not in (None, self.state) and not needs_a_login


class Timeline(Follower):
    """`detect` is given the screen text alone."""

    def __init__(
        self, replay: Replay, rules: AgentRules, detect: Callable[[str], Detection]
    ) -> None:
        self._replay, self._rules, self._detect = replay, rules, detect
        self.periods: list[Period] = []
        self._text: str | None = None
        self._detection = Detection("unknown", None)
        self._status: Activity | None = None
        self._has_status = self._unseen = False
        self._tail = b""
        self._looked = 0

    def before(self, event: Event) -> None:
        payload = event.payload
        if isinstance(payload, Input) and payload.source != "terminal":
            self._unseen = False
        elif isinstance(payload, ProcessEnded):
            self._status = None
        elif isinstance(payload, Mark) and not self._replay.terminal.synchronized:
            self.frame()

    def after(self, event: Event) -> None:
        if isinstance(event.payload, Output):
            data = self._tail + event.payload.data
            for word in _STATUS.findall(data):
                self._status, self._has_status = _SAID.get(word), True
            self._tail = data[-64:]
            if event.micros - self._looked > 250_000 and not self._replay.terminal.synchronized:
                self._look()  # an animation may leave no gap for a frame to end in

    def frame(self) -> None:
        self._look()

    def finish(self) -> None:
        self._look()
        self.periods[-1].until = self._replay.micros / 1e6

    def _look(self) -> None:
        replay = self._replay
        view, self._looked = replay.terminal.view(history=False), replay.micros
        if (text := view.text) != self._text:
            was, self._text = self._detection.state, text
            self._detection = self._detect(text)
            self._unseen = self._detection.state == "idle" and (self._unseen or was == "working")
        reported, source = self._reported(view.title)
        now = Period(
            replay.drawn_seq,
            replay.drawn_micros / 1e6,
            *self._detection[:2],
            self._detection.reason,
            self._detection.dialog,
            reported,
            source,
            self._unseen,
        )
        last = self.periods[-1] if self.periods else None
        if last:
            last.until = now.seconds
        if last is None or last.gist != now.gist:
            self.periods.append(now)
        self.periods[-1].last_seq, self.periods[-1].dialog = replay.drawn_seq, now.dialog

    def _reported(self, title: str) -> tuple[Activity | None, str | None]:
        if self._has_status:
            return self._status, "OSC 7501" if self._status else None
        said = self._rules.said_by(title)
        return said, "title" if said else None
