"""What all hosts share whose terminal is xterm.js in a page: ours, or an app's."""

import io
import time
from abc import abstractmethod
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...base.errors import PtyscopeError
from ...base.terminal_queries import is_terminal_reply
from ...recorder.live_run import LiveRun
from ...recorder.session import PtySession
from ...store import events
from ...store.events import Event, Observation
from .devtools import DevTools
from .host import HostSetup, PtyHost, Scroll, Size, WindowState
from .native_window import NativeWindow
from .probe_log import ProbeLog

PAGE = Path(__file__).parent / "page"
_TRIES_AT_A_SIZE = 3


class PageHost(PtyHost):
    browser: DevTools
    window: NativeWindow
    controls: str  # what controls.js made for the terminal, as an expression in the page

    def __init__(self, setup: HostSetup) -> None:
        super().__init__(setup)
        self.renderer, self.log = self, ProbeLog()
        self._begun = False
        self._last_bytes = b""  # of the PTY's output
        self._given_up_on = 0.0  # the time of output that the renderer did not get
        self._gains = [1.0, 1.0]  # the pixels of window for one of container, across and down

    @property
    def lag_timeout(self) -> float:
        """How long a late fit, size or delivery is waited for, so that its lag is known."""
        return 2.5 * self.setup.settings.resize_lag_ms / 1000

    @abstractmethod
    def pass_to_the_terminal(self, payload: events.Payload) -> None:
        """Each event of the run, as it is logged. This must not block."""

    def after_a_move(self) -> None:
        """The window or the card has changed."""

    def check(self) -> None:
        self.window.look()
        if self.log.failure:
            raise PtyscopeError(self.log.failure)

    def begin(self, run: LiveRun) -> None:
        assert isinstance(run, PtySession)
        self.run = self.session = run
        self._begun = True
        self.log.follow(run, self.log.terminal)
        self.window.log_to(run.append)

    def deliver(self, event: Event) -> None:
        if isinstance(event.payload, events.Output):
            self._last_bytes = (self._last_bytes + event.payload.data)[-20:]
        self.pass_to_the_terminal(event.payload)

    def pass_to_the_program(self, data: bytes) -> None:
        with suppress(PtyscopeError):  # there may be no process to take it
            if self._begun:
                (self.session.reply if is_terminal_reply(data) else self.session.send)(data)

    def control(self, call: str) -> Any:
        return self.browser.evaluate(f"{self.controls}.{call}")

    def resize(self, size: Size) -> None:
        """The container may take only a part of what the window gains, so that is measured."""
        self.window.set_state("normal")
        *short, cell_width, cell_height = self.control(f"shortOf({size[0]}, {size[1]})")
        for _ in range(_TRIES_AT_A_SIZE):
            if abs(short[0]) < cell_width / 2 and abs(short[1]) < cell_height / 2:
                break
            before = self.window.look()
            self.window.grow(short[0] * self._gains[0], short[1] * self._gains[1])
            after = self.window.look()
            self.after_a_move()
            left = self.control(f"shortOf({size[0]}, {size[1]})")[:2]
            moved = after.width - before.width, after.height - before.height
            gained = [was - now for was, now in zip(short, left, strict=True)]
            if not any(map(round, gained)):
                break
            for axis in (0, 1):
                if abs(gained[axis]) > cell_height:
                    self._gains[axis] = min(max(moved[axis] / gained[axis], 1), 4)
            short = [now if round(gain) else 0 for now, gain in zip(left, gained, strict=True)]

    def set_window(self, state: WindowState) -> None:
        self.window.set_state(state)
        self.after_a_move()

    def scroll(self, where: Scroll) -> None:
        seen = self.log.observation
        if where != "bottom" or (seen and seen.scrolled_back):
            self.control(f"scroll('{where}')")
            self.control("observe()")

    def settle(self, quiet: float, timeout: float) -> None:
        began = time.monotonic()
        while True:
            changed = max(self.log.rows_since, self.run.rows_since)
            now = time.monotonic()
            if changed > began + timeout:
                return
            if now >= max(changed, began) + quiet and self._has_caught_up(now - began):
                return
            time.sleep(0.05)
            self.check()

    def capture(self, state: str) -> None:
        self.control("observe()")
        self.window.look()
        seen, seq = self.log.observation, self.log.observed_seq
        window = self.browser.screenshot()
        self.run.append(events.Screenshot(window, state, "window", seq))
        if seen and (card := _card_in(window, seen)):
            self.run.append(events.Screenshot(card, state, "card", seq))
            if seen.visible and self.log.renderer != "dom":
                self.control("redraw()")
                redrawn = _card_in(self.browser.screenshot(), seen) or b""
                self.run.append(events.Screenshot(redrawn, state, "redrawn", seq))
            self.control("observe()")  # which shows whether the rows stood still meanwhile

    def _has_caught_up(self, waited: float) -> bool:
        """A busy page may be silent for the quiet time, and still have output or a fit to come."""
        log, run = self.log, self.run
        if log.observation and not log.observation.visible:
            return True
        if self._given_up_on != run.last_output_at and not log.last_bytes.endswith(
            self._last_bytes
        ):
            if min(waited, time.monotonic() - run.last_output_at) <= self.lag_timeout:
                return waited > self.setup.settings.settle_timeout
            self._given_up_on = run.last_output_at
        screen = run.screen(history=False)
        is_fitted = log.size == (screen.columns, screen.rows) and self.control("fits()")
        return is_fitted or waited > self.lag_timeout


def _card_in(window: bytes, seen: Observation) -> bytes | None:
    from PIL import Image

    card, cropped = seen.card, io.BytesIO()
    if card is None or min(card.width, card.height) < 1:
        return None
    edges = (card.x, card.y, card.x + card.width, card.y + card.height)
    left, top, right, bottom = (round(edge * seen.pixel_ratio) for edge in edges)
    image = Image.open(io.BytesIO(window)).crop((left, top, right, bottom))
    image.save(cropped, "png", compress_level=2)
    return cropped.getvalue()
