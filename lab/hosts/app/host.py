"""A team's own app as the host. The program runs in a PTY of ours, which a tap joins to the app's."""

import json
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import replace
from typing import ClassVar

from ....base.errors import PtyscopeError
from ....projection.sides.screens import not_shown
from ....projection.sides.streams import FULL_RESET
from ....recorder.live_run import LiveRun
from ....store import events
from ....store.events import Resize, RunStarted, TerminalOptions
from ....store.payloads import build_payload
from ..host import Ability, Command, HostError, HostSetup, Scroll, Size
from ..native_window import NativeWindow
from ..page_host import PageHost
from .multiplexer import History, redraws
from .page import Found, controls_of, wait_until
from .startup import Start

_AT_MOST_KEPT = 4, 6  # columns and rows, by the borders and bars of a multiplexer


class App(PageHost):
    faults: ClassVar = {}

    def __init__(self, setup: HostSetup) -> None:
        super().__init__(setup)
        assert setup.app
        self._profile, self._moves = setup.app, setup.app.moves
        self.moves = self._moves.keys()
        self._history: History | None = None  # of a host that redraws
        self._stack = ExitStack()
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
            "card": self._moves.get("maximize-card"),
            "hide": self._moves.get("hide"),
            "reattach": self._moves.get("reattach"),
            "scroll": self._history is None
            or self._history.can_be_seen
            or self._has_its_scrollback(),
            "window-state": self.window.is_real,
            "window-bounds": self.window.is_real,
        }
        self.abilities = ("resize", "observations", "screenshots", *filter(has.get, has))

    def start(self, command: Command, started: RunStarted) -> None:
        """The run has the size of the app's PTY, and the options of the app's terminal."""
        size, options = self._tap.size, self.log.options_of(self.log.terminal)
        if self.keeps:  # the program's terminal is the host's emulator, of which nothing is known
            options = TerminalOptions(unicode=options.unicode)
        started = replace(
            started,
            columns=size.columns,
            rows=size.rows,
            pixel_width=size.pixel_width,
            pixel_height=size.pixel_height,
            options=options,
        )
        super().start(command, started)
        self._tap.on_resize = self._resize_as_the_app_did
        if self._tap.size != size:
            self._resize_as_the_app_did(self._tap.size)

    def begin(self, run: LiveRun) -> None:
        super().begin(run)
        run.append(self._first_load)
        self._tap.on_input = self.pass_to_the_program

    def pass_to_the_terminal(self, payload: events.Payload) -> None:
        if isinstance(payload, events.Output) and payload.data:
            self._tap.write(payload.data)
        elif isinstance(payload, events.Reset):
            self._tap.write(FULL_RESET.encode())

    def focus(self) -> None:
        self._page.focus(self.log.terminal)

    def make(self, move: str) -> None:
        self._page.make(move, self._moves[move])
        if not self._is_in_the_page():
            self._find_the_terminal_again(move)

    def maximize_card(self, on: bool) -> None:
        self.make("maximize-card" if on else "restore-card")

    def hide(self, hidden: bool) -> None:
        if hidden:
            self._page.make("hide", self._moves["hide"])
            self.control("setCovered(true)")
            self.control("observe()")
        else:
            self.control("setCovered(false)")
            self._page.make("show", self._moves["show"])
            self._find_the_terminal_again("show")

    def reattach(self) -> None:
        self._page.make("reattach", self._moves["reattach"])
        self._find_the_terminal_again("reattach")

    def scroll(self, where: Scroll) -> None:
        if self._history and self._history.can_be_seen:
            self._history.scroll(where)
        else:
            super().scroll(where)

    def has_all_output(self) -> bool:
        seen = self.log.observation
        if self._history is None or seen is None:
            return super().has_all_output()
        rows = [row.text for row in self.run.screen(history=False).screen]
        is_scrolled_back = self._history.is_scrolled_back or seen.scrolled_back > 0
        return is_scrolled_back or not not_shown(rows, seen.parser_rows)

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
        self.controls = controls_of(self.log.terminal)
        if redraws(self, self._tap):
            self._history = History(self, self._tap)
            self.keeps = self._await_a_fit(_AT_MOST_KEPT)
            self.setup.say(
                "the app has an emulator of its own, so its rows are compared, and not its bytes"
            )
        else:
            self._await_a_fit((0, 0))
        seen, size = self.control("look()"), self._tap.size
        measures = {name: seen[name] for name in ("columns", "rows", "screen", "cell", "container")}
        measures |= {"pty_columns": size.columns, "pty_rows": size.rows}
        self._first_load = build_payload(events.FirstLoad.kind, events.PAYLOAD_VERSION, measures)
        self.resize(self.setup.settings.cells("size"))
        self._await_a_fit(self.keeps or (0, 0))

    def _await_a_fit(self, at_most: Size) -> Size:
        """Returns by how much the renderer is then larger than the PTY. If it is late, a rule will fail."""
        deadline = time.monotonic() + self.lag_timeout
        while True:
            seen, size = self.control("look()"), self._tap.size
            columns, rows = seen["columns"] - size.columns, seen["rows"] - size.rows
            has_followed = 0 <= columns <= at_most[0] and 0 <= rows <= at_most[1]
            if (has_followed and self.control("fits()")) or time.monotonic() > deadline:
                return max(columns, 0), max(rows, 0)
            time.sleep(0.05)

    def _has_its_scrollback(self) -> bool:
        return self.control("look()")["buffer"] == "normal"

    def _is_in_the_page(self) -> bool:
        return self._page.ask(f"ptyscopeLab.isInThePage({json.dumps(self.log.terminal)})")

    def _find_the_terminal_again(self, move: str) -> None:
        """An app may have made a new terminal in place of the old, which it then has to fill."""
        old = self.log.terminal

        def look() -> str | None:
            in_view = self._page.terminals(self._profile.terminal)
            if old in in_view or self._is_in_the_page():
                return old if old in in_view else None
            return in_view[0] if in_view else None

        terminal = self._wait(look, f'after the move "{move}" the terminal did not come back')
        if terminal != old:
            self.controls = controls_of(terminal)
            self.log.follow(self.run, terminal)
            with suppress(PtyscopeError):  # if it stays empty, history-kept says so
                wait_until(lambda: self.log.last_bytes, str, self.setup.settings.settle_timeout)
        self.control("observe()")

    def _wait(self, look: Callable[[], Found | None], failure: str) -> Found:
        seconds = self._profile.timeout
        return wait_until(look, lambda: f"{failure} within {seconds:g} s", seconds)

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
