"""A run's keys, resizes and marks as the steps of a scenario, each with a wait on text that appeared."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from ..base.control_sequences import CSI
from ..base.errors import PtyscopeError
from ..base.keys import in_plain_spelling, name_of_the_key
from ..base.scenario_text import scenario_text
from ..base.terminal_queries import without_replies
from ..projection.effects import apply
from ..projection.identity import has_a_spinner
from ..projection.replay import new_terminal
from ..store import events
from ..store.events import Event, Input
from ..store.recording import Recording

Step = dict[str, Any]
_PASTE_BEGINS, _PASTE_ENDS = "\x1b[200~", "\x1b[201~"
_PIECES = re.compile(
    rf"\x1b\[M...|{CSI}|\x1bO[A-Z]|\x1b[a-z0-9\r\x7f]|[\0-\x1f\x7f]|[^\0-\x1f\x7f]+", re.DOTALL
)
# A few words of letters alone. Numbers and paths may differ in the next run, and a long text may be cut.
_PHRASES = re.compile(r"(?<![\w/.~-])(?=([^\W\d_]+(?: [^\W\d_]+){0,2})(?![\w/]|[.-]\w))")
_SHORTEST_PHRASE = 3
_STILL_MOVING, _IN_ONE_DRAG = 300_000, 100_000  # microseconds
_WITHHELD = (
    "this run does not hold what was typed, so its steps are not known; "
    "do it again with `ptyscope drive`, or with `ptyscope record --keys`"
)
_AT_A_PASSWORD = ". Both `drive` and `Session` withhold what is typed at a password prompt"


def as_a_scenario(recording: Recording, warn: Callable[[str], None]) -> Iterator[bytes]:
    started = recording.started
    keys = [e.payload for e in recording.of_kind(Input.kind) if isinstance(e.payload, Input)]
    typed = [each for each in keys if each.source != "terminal"]
    if any(each.withheld for each in typed):
        raise PtyscopeError(_WITHHELD + _AT_A_PASSWORD * (started.source == "session"))
    if len(list(recording.of_kind(events.ProcessStarted.kind))) > 1:
        raise PtyscopeError(
            "this run started its program more than once, which its steps cannot say"
        )
    if not typed and started.source == "import":
        warn(
            "this run holds no keys, so the scenario presses none; asciinema keeps them with --stdin"
        )
    elif any(each.source == "user" for each in typed):
        warn("the scenario holds all that was typed, passwords too")
    writer = _Steps(started)
    for event in recording.events(1):
        writer.take(event)
    command = started.command or "CMD"
    comments = (
        f"The steps of the run {recording.label}.",
        f"ptyscope lab --scenario THIS.toml --no-window -- {command}",
    )
    head = {"look_back": False, "settings": {"size": _size(started.columns, started.rows)}}
    return iter([scenario_text(comments, head, writer.steps).encode(errors="replace")])


class _Steps:
    def __init__(self, started: events.RunStarted) -> None:
        self.steps: list[Step] = [{"action": "start"}]
        self._terminal = new_terminal(started.columns, started.rows, started.options)
        self._before = ""  # the screen's words when the last step acted
        self._since: dict[str, int] = {}  # when each row on screen came, by its fingerprint
        self._drawn_at = self._acted_at = 0
        self._paste: str | None = None  # that is under way
        self._in_a_redraw = self._has_ended = False

    def take(self, event: Event) -> None:
        payload, now = event.payload, event.micros
        if isinstance(payload, events.Redraw):
            self._in_a_redraw = not payload.done
        elif isinstance(payload, Input) and payload.source != "terminal":
            self._take_keys(
                in_plain_spelling(without_replies(payload.data)).decode(errors="replace"), now
            )
        elif isinstance(payload, events.Resize) and not (self._in_a_redraw or self._has_ended):
            if self.steps[-1]["action"] == "resize" and now - self._acted_at < _IN_ONE_DRAG:
                self.steps[-1]["settle"] = False
            self._begin({"action": "resize", "size": _size(payload.columns, payload.rows)}, now)
        elif isinstance(payload, events.Mark):
            self._name_the_state(payload.name or "mark", now)
        elif isinstance(payload, events.ProcessEnded) and payload.signal not in (
            1,
            9,
            15,
        ):  # those came from outside
            self._has_ended, self.steps[-1]["until"] = True, "exited"
        elif isinstance(payload, events.RunEnded):
            self._end_the_step(now)
        apply(self._terminal, payload)
        if isinstance(payload, events.Output | events.Resize):
            since = {row: self._since.get(row, now) for row in self._terminal.fingerprint()}
            self._drawn_at = now if since != self._since else self._drawn_at
            self._since = since

    def _take_keys(self, keys: str, now: int) -> None:
        for piece in _PIECES.findall(keys):
            if piece == _PASTE_BEGINS:
                self._paste = ""
            elif self._paste is not None and piece != _PASTE_ENDS:
                self._paste += piece
            elif self._paste is not None:
                self._begin({"action": "paste", "text": self._paste.replace("\r", "\n")}, now)
                self._paste = None
            elif name := name_of_the_key(piece.encode()):
                self._add("press", "keys", [name], now)
            else:
                self._add("type" if piece[0] >= " " else "keys", "text", piece, now)

    def _add(self, action: str, key: str, value: str | list[str], now: int) -> None:
        """Keys go on in one step, until there is something to wait for between them."""
        last = self.steps[-1]
        was_entered = last.get("keys", [""])[-1] == "enter"
        is_open = last["action"] == action and "state" not in last and not was_entered
        if is_open and (action == "type" or not self._new_phrase()):
            last[key] += value
        else:
            self._begin({"action": action, key: value}, now)

    def _name_the_state(self, name: str, now: int) -> None:
        if "state" in self.steps[-1]:
            self._begin({"action": "wait"}, now)
        taken = {step.get("state") for step in self.steps}
        names = (name, *(f"{name}-{number}" for number in range(2, len(taken) + 2)))
        self._end_the_step(now)
        self.steps[-1] = {
            "state": next(each for each in names if each not in taken),
            **self.steps[-1],
        }

    def _begin(self, step: Step, now: int) -> None:
        self._end_the_step(now)
        self.steps.append(step)
        self._before, self._acted_at = _words(self._terminal.view(history=False).text), now

    def _end_the_step(self, now: int) -> None:
        step = self.steps[-1]
        if "wait_for" not in step and step["action"] != "resize" and (phrase := self._new_phrase()):
            step["wait_for"] = phrase
        is_moving = now - self._drawn_at < _STILL_MOVING and not self._has_ended
        if is_moving and any(has_a_spinner(row.text) for row in self._terminal.screen):
            step["settle"] = False

    def _new_phrase(self) -> str | None:
        """Words that the screen has gained, from the row that came last. An echo does not count."""
        old = self._before + _words(self.steps[-1].get("text", ""))
        came = [self._since.get(row, 0) for row in self._terminal.fingerprint()]
        rows = sorted(zip(came, range(len(came)), self._terminal.screen, strict=True), reverse=True)
        for _, _, row in rows:
            phrases = (each for each in _PHRASES.findall(row.text) if len(each) >= _SHORTEST_PHRASE)
            if phrase := next((each for each in phrases if each not in old), None):
                return phrase
        return None


def _words(text: str) -> str:
    return " ".join(text.split())


def _size(columns: int, rows: int) -> str:
    return f"{max(columns, 2)}x{max(rows, 2)}"
