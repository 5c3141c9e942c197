"""A team's own app as the host. The program runs in a PTY of ours, which a tap joins to the app's."""

import json
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import replace
from typing import ClassVar

from ....base.errors import PtyscopeError
from ....base.terminal_queries import is_terminal_reply
from ....projection.sides.streams import FULL_RESET
from ....recorder.live_run import LiveRun
from ....store import events
from ....store.events import Resize, RunStarted
from ..host import Ability, Command, HostError, HostSetup
from ..native_window import NativeWindow
from ..page_host import PageHost
from .page import Found, wait_until
from .startup import Start


class App(PageHost):
    faults: ClassVar = {}
    controls = "ptyscopeLab.chosen"

    def __init__(self, setup: HostSetup) -> None:
        super().__init__(setup)
        assert setup.app
        self._profile, self._moves = setup.app, setup.app.moves
        self._stack = ExitStack()
        self._held: list[bytes] | None = None  # keys that the program is to get later
        self._holding = threading.Lock()
        self._start = Start(setup, setup.app, self._stack)
        try:
            self._bring_it_up()
        except PtyscopeError as error:
            screenshot = self._last_picture()
            self.close()
            raise HostError(str(error), screenshot) from None
        except BaseException:
            self.close()
            raise
        has: dict[Ability, object] = {
            "card": self._moves.maximize_card,
            "hide": self._moves.hide,
            "reattach": self._moves.reattach,
            "window-state": self.window.is_real,
            "window-bounds": self.window.is_real,
        }
        self.abilities = ("resize", "scroll", "observations", "screenshots", *filter(has.get, has))

    def start(self, command: Command, started: RunStarted) -> None:
        """The run has the size of the app's PTY, and the options of the app's terminal."""
        size = self._tap.size
        started = replace(
            started,
            columns=size.columns,
            rows=size.rows,
            pixel_width=size.pixel_width,
            pixel_height=size.pixel_height,
            options=self.log.options_of(self.log.terminal),
        )
        super().start(command, started)
        self._tap.on_resize = self._resize_as_the_app_did
        if self._tap.size != size:
            self._resize_as_the_app_did(self._tap.size)

    def begin(self, run: LiveRun) -> None:
        super().begin(run)
        self._tap.on_input = self._take_keys

    def pass_to_the_terminal(self, payload: events.Payload) -> None:
        if isinstance(payload, events.Output) and payload.data:
            self._tap.write(payload.data)
        elif isinstance(payload, events.Reset):
            self._tap.write(FULL_RESET.encode())

    def send(self, keys: str) -> None:
        self.run.require_running("send to")
        self.control("focus()")
        self._page.type(keys)

    def press(self, key: str) -> None:
        self.run.require_running("send to")
        self.control("focus()")
        self._page.press(key)

    def send_and_meanwhile(self, keys: str, move: Callable[[], None]) -> None:
        held = self._held = list[bytes]()
        try:
            self.send(keys)
            self._wait(lambda: held, "the keys did not reach ${program}")
            move()
        finally:
            with self._holding:
                self._held = None
                for data in held:
                    self.pass_to_the_program(data)

    def maximize_card(self, on: bool) -> None:
        if on:
            self._page.make("maximize-card", self._moves.maximize_card)
        else:
            self._page.make("restore-card", self._moves.restore_card)

    def hide(self, hidden: bool) -> None:
        if hidden:
            self._page.make("hide", self._moves.hide)
            self.control("probe.setCovered(true)")
            self.control("observe()")
        else:
            self.control("probe.setCovered(false)")
            self._page.make("show", self._moves.show)
            self._find_the_terminal_again("show")

    def reattach(self) -> None:
        self._page.make("reattach", self._moves.reattach)
        self._find_the_terminal_again("reattach")

    def check(self) -> None:
        super().check()
        self._start.check()
        if self._tap.gone:
            raise PtyscopeError("the app has closed the PTY in which ${program} ran")

    def close(self) -> None:
        self._stack.close()

    def _bring_it_up(self) -> None:
        self._page = self._start.open_the_page(lambda report: self.log.take(json.loads(report)))
        assert self._start.browser
        self.browser, self.window = self._start.browser, NativeWindow(self._start.browser)
        if self._profile.attach:
            self._stack.callback(self._leave_the_page)
        self.log.terminal, self._tap = self._start.pair(self._page)
        self.browser.evaluate(f"ptyscopeLab.choose({json.dumps(self.log.terminal)})")
        self.resize(self.setup.settings.cells("size"))
        deadline = time.monotonic() + self.lag_timeout
        while not self._is_fitted() and time.monotonic() < deadline:  # or else a rule will fail
            time.sleep(0.05)

    def _is_fitted(self) -> bool:
        seen, size = self.control("probe.look()"), self._tap.size
        return (seen["columns"], seen["rows"]) == (size.columns, size.rows) and self.control(
            "fits()"
        )

    def _find_the_terminal_again(self, move: str) -> None:
        """An app may have made a new terminal in place of the old, which it then has to fill."""
        old = self.log.terminal

        def look() -> str | None:
            in_view = self._page.terminals(self._profile.terminal)
            if old in in_view or self._page.ask(f"ptyscopeLab.isInThePage({json.dumps(old)})"):
                return old if old in in_view else None
            return in_view[0] if in_view else None

        terminal = self._wait(look, f'after the move "{move}" the terminal did not come back')
        if terminal != old:
            self.browser.evaluate(f"ptyscopeLab.choose({json.dumps(terminal)})")
            self.log.follow(self.run, terminal)
            with suppress(PtyscopeError):  # if it stays empty, history-kept says so
                wait_until(lambda: self.log.last_bytes, str, self.setup.settings.settle_timeout)
        self.control("observe()")

    def _wait(self, look: Callable[[], Found | None], failure: str) -> Found:
        seconds = self._profile.timeout
        return wait_until(look, lambda: f"{failure} within {seconds:g} s", seconds)

    def _take_keys(self, data: bytes) -> None:
        with self._holding:
            if self._held is None or is_terminal_reply(data):
                self.pass_to_the_program(data)
            else:
                self._held.append(data)

    def _resize_as_the_app_did(self, size: Resize) -> None:
        with suppress(PtyscopeError):  # the run has ended
            self.session.resize(size.columns, size.rows, (size.pixel_width, size.pixel_height))

    def _last_picture(self) -> bytes | None:
        with suppress(PtyscopeError):
            return self._start.browser.screenshot() if self._start.browser else None
        return None

    def _leave_the_page(self) -> None:
        with suppress(PtyscopeError):
            self.browser.evaluate("globalThis.ptyscopeLab?.leave()")
            self.window.put_back()
