"""What all hosts share whose terminal is xterm.js in a page: ours, or an app's."""

import io
import json
import threading
import time
from abc import abstractmethod
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...base.errors import PtyscopeError
from ...base.terminal_queries import is_terminal_reply
from ...recorder.input.keyboard import key_bytes, pasted
from ...recorder.live_run import LiveRun
from ...recorder.rest import await_in_its_time
from ...recorder.session import PtySession
from ...store import events
from ...store.events import Event, InputGiven, Observation
from .host import HostSetup, PtyHost, Scroll, Size, WindowState
from .native_window import NativeWindow
from .page_keys import as_typed, named_key
from .probe_log import ProbeLog
from .remote import Remote
from .sizer import Sizer

_KEYS_ARRIVE_WITHIN = 30  # seconds

PAGE = Path(__file__).parent / "page"


class PageHost(PtyHost):
    browser: Remote
    window: NativeWindow
    controls: str  # what controls.js made for the terminal, as an expression in the page

    def __init__(self, setup: HostSetup) -> None:
        super().__init__(setup)
        self.renderer, self.log = self, ProbeLog()
        self._begun = self._awaits_input = False
        self._last_bytes = b""  # of the PTY's output
        self._given_up_on = 0.0  # the time of output that the renderer did not get
        self._held: list[bytes] | None = None  # keys that the program is to get later
        self._holding = threading.RLock()
        self._sizer = Sizer(self, setup.say)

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
        elif isinstance(event.payload, events.Input | InputGiven):
            self._awaits_input = isinstance(event.payload, InputGiven)
        self.pass_to_the_terminal(event.payload)

    def pass_to_the_program(self, data: bytes) -> None:
        with self._holding, suppress(PtyscopeError):  # there may be no process to take it
            if self._held is not None and not is_terminal_reply(data):
                self._held.append(data)
            elif self._begun:
                (self.session.reply if is_terminal_reply(data) else self.session.send)(data)

    def control(self, call: str) -> Any:
        return self.browser.evaluate(f"{self.controls}.{call}")

    def focus(self) -> None:
        self.control("focus()")

    def send(self, keys: str) -> None:
        for piece, name in as_typed(keys):
            if name:
                self.press(name)
            else:
                self._give(InputGiven(piece.encode()))
                self.control(f"insert({json.dumps(piece)})")

    def send_and_meanwhile(self, keys: str, move: Callable[[], None]) -> None:
        """A hidden terminal takes no keys. So they are pressed first, and held back."""
        held = self._held = list[bytes]()
        try:
            self.send(keys)
            if not await_in_its_time(self.run, lambda: held, _KEYS_ARRIVE_WITHIN):
                raise PtyscopeError("the keys did not reach the program")
            move()
        finally:
            with self._holding:
                self._held = None
                for data in held:
                    self.pass_to_the_program(data)

    def press(self, key: str) -> None:
        if len(key) == 1 and not key.isascii():
            self.send(key)
        else:
            self._give(InputGiven(key_bytes(key, ()).encode(), "key", key))
            self.browser.press(named_key(key))

    def paste(self, text: str) -> None:
        self._give(InputGiven(pasted(text, self.run.private_modes).encode(), "paste"))
        self.control(f"paste({json.dumps(text)})")

    def resize(self, size: Size) -> None:
        self.window.set_state("normal")
        self._sizer.size_for(self._with_its_own(size))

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
        if window is None:
            return
        self.run.append(events.Screenshot(window, state, "window", seq))
        if seen and (card := _card_in(window, seen)):
            self.run.append(events.Screenshot(card, state, "card", seq))
            if seen.visible and self.log.renderer != "dom":
                self.control("redraw()")
                redrawn = _card_in(self.browser.screenshot() or window, seen) or b""
                self.run.append(events.Screenshot(redrawn, state, "redrawn", seq))
            self.control("observe()")  # which shows whether the rows stood still meanwhile

    def has_all_output(self) -> bool:
        return self.log.last_bytes.endswith(self._last_bytes)

    def _give(self, given: InputGiven) -> None:
        self.run.require_running("send to")
        self.focus()
        self.run.append(given)

    def _with_its_own(self, size: Size) -> Size:
        """The renderer's size for a size of the PTY."""
        columns, rows = self.keeps or (0, 0)
        return size[0] + columns, size[1] + rows

    def _has_caught_up(self, waited: float) -> bool:
        """A busy page may be silent for the quiet time, and still have a key, output or a fit to come."""
        log, run = self.log, self.run
        if self._awaits_input and waited <= self.lag_timeout:
            return False
        self._awaits_input = False
        if log.observation and not log.observation.visible:
            return True
        if self._given_up_on != run.last_output_at and not self.has_all_output():
            if min(waited, time.monotonic() - run.last_output_at) <= self.lag_timeout:
                return waited > self.setup.settings.settle_timeout
            self._given_up_on = run.last_output_at
        screen = run.screen(history=False)
        is_fitted = log.size == self._with_its_own((screen.columns, screen.rows))
        return (is_fitted and self.control("fits()")) or waited > self.lag_timeout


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
