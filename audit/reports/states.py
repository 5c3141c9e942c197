"""The states of a report: their checks, what a renderer measured, and the screenshots."""

import base64
import io
from collections.abc import Iterator
from dataclasses import asdict
from itertools import islice
from typing import Any

from ...projection.positions import END
from ...projection.replay import Follower
from ...projection.sequences import prints_text
from ...projection.states import State, StateCollector
from ...store.events import Event, Output, Resize
from ..rules.pixels import PixelsMatch
from ..rules.renderer import RendererMatches
from ..rules.steps import ResizeLag
from ..verdict import OUTCOMES, Audit, Check
from .pictures import Picture, Pictures
from .stage import PTY, Stage

MOST_STATES, MOST_LAGS = 400, 200
_ROOM_FOR_SCREENSHOTS = 5_000_000
_LARGEST_SCREENSHOT = (1920, 1920)
_MEASURED = ("columns", "rows", "scrolled_back", "visible", "screen", "cell", "card", "container")


def checks_by_state(audit: Audit) -> list[list[Check]]:
    rules = len({check.rule for check in audit.checks})
    return [audit.checks[at : at + rules] for at in range(0, len(audit.checks), rules)]


def gravity(checks: list[Check]) -> int:
    return max(OUTCOMES.index(check.outcome) for check in checks)


class States(Follower):
    """Of a run with very many, it keeps those that failed and the first of the others."""

    def __init__(self, stage: Stage, audit: Audit, pictures: Pictures) -> None:
        side = stage.sides[PTY]
        self.checks, self._pictures = checks_by_state(audit), pictures
        last = len(self.checks) - 1
        ranked = sorted(range(last), key=lambda index: -gravity(self.checks[index]))
        self.kept: dict[int, State | None] = dict.fromkeys([*ranked[: MOST_STATES - 1], last])
        self.pictures: dict[int, Picture] = {}
        self.lags: dict[int, dict[str, Any]] = {}  # by the seq of the resize
        self.resizes = self.screenshots_left_out = self._reached = 0
        self._unanswered: Event | None = None
        self._collector = StateCollector(side.replay, side.recording.started.lab, self._reach)
        side.replay.follow(self, self._collector)

    def after(self, event: Event) -> None:
        payload, resize = event.payload, self._unanswered
        if isinstance(payload, Resize):
            self.resizes += 1
            self._unanswered = event if len(self.lags) < MOST_LAGS else None
            if self._unanswered:
                size = f"{payload.columns}x{payload.rows}"
                self.lags[event.seq] = {"seq": event.seq, "size": size, "lag": None, "check": None}
        elif resize and isinstance(payload, Output) and prints_text(payload.data):
            self.lags[resize.seq]["lag"] = (event.micros - resize.micros) / 1000
            self._unanswered = None

    def reach_the_end(self) -> None:
        self._reach(self._collector.state(END))

    def screenshots(self) -> dict[int, list[dict[str, str]]]:
        """The gravest states come first, for as long as there is room."""
        room, embedded = _ROOM_FOR_SCREENSHOTS, dict[int, list[dict[str, str]]]()
        for index, state in self.kept.items():
            for target, png in self._worth_showing(index, state) if state else ():
                if room <= 0:
                    self.screenshots_left_out += 1
                elif source := _embedded(png):
                    room -= len(source)
                    embedded.setdefault(index, []).append({"target": target, "source": source})
        return embedded

    def measured(self, index: int) -> dict[str, Any] | None:
        state = self.kept[index]
        if not (state and state.observation):
            return None
        observed = asdict(state.observation)
        before = state.before.columns if state.before else None
        return {name: observed[name] for name in _MEASURED} | {"columns_before": before}

    def _reach(self, state: State) -> None:
        index, self._reached = self._reached, self._reached + 1
        checks = {check.rule: check for check in self.checks[index]}
        lag = checks.get(ResizeLag.name)
        if (
            state.resize_seq in self.lags
            and state.timings
            and lag
            and lag.outcome in ("pass", "warn")
        ):
            judged = {"outcome": lag.outcome, "accepted": lag.accepted, "state": index}
            self.lags[state.resize_seq] |= {"lag": state.timings.repaint_ms, "check": judged}
        if index in self.kept:
            self.kept[index] = state
            if state.observation and _fails(checks, RendererMatches.name):
                self.pictures[index] = self._pictures.of_a_renderer(state.observation, state.seq)

    def _worth_showing(self, index: int, state: State) -> Iterator[tuple[str, bytes]]:
        """The window holds the card, which is of use by itself only where its pixels were wrong."""
        images = sorted(state.screenshots, key=lambda image: image.target != "window")
        wrong = _fails({check.rule: check for check in self.checks[index]}, PixelsMatch.name)
        return islice(((image.target, image.png) for image in images), 3 if wrong else 1)


def _fails(checks: dict[str, Check], rule: str) -> bool:
    return rule in checks and checks[rule].outcome == "fail"


def _embedded(png: bytes) -> str | None:
    """Drawn anew, so that the file stays light and holds nothing but pixels."""
    from PIL import Image

    small = io.BytesIO()
    try:
        with Image.open(io.BytesIO(png), formats=["PNG"]) as image:
            image.thumbnail(_LARGEST_SCREENSHOT)
            image.convert("RGB").save(small, "webp", quality=75, method=1)
    except Exception:  # the audit has said so already
        return None
    return "data:image/webp;base64," + base64.b64encode(small.getvalue()).decode()
