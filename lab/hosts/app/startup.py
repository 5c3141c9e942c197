"""Brings an app from nothing to a terminal in its page that is joined to a tap."""

import re
import secrets
import socket
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from itertools import count
from urllib.parse import urlsplit

from ....base.errors import PtyscopeError
from ...providers.launch import fill, fill_within
from ..app_profile import AppProfile
from ..browser import Browser
from ..host import HostSetup
from ..remote import Remote
from .page import AppPage, controls_of, wait_until
from .process import AppProcess, free_ports
from .taps import Tap, Taps

_A_SHELLS_PROMPT = re.compile(r"[$#%➜❯] ?$")
_ECHO_WITHIN = 2.0
_OUT_OF_REACH = (
    "the page's terminal was running before the lab came, and cannot be reached; "
    "keep it in a global variable in your debug build, or have the move `open` make a new one"
)


class Start:
    """All that it starts is put on `stack`."""

    def __init__(self, setup: HostSetup, profile: AppProfile, stack: ExitStack) -> None:
        self._setup, self._profile, self._stack = setup, profile, stack
        self._taps = Taps()
        stack.callback(self._taps.close)
        self._values = {
            "program": str(self._taps.program),
            **dict(zip(("port", "other_port"), map(str, free_ports(2)), strict=True)),
            "scratch": stack.enter_context(
                tempfile.TemporaryDirectory(prefix="ptyscope-app-", ignore_cleanup_errors=True)
            ),
            "secret": secrets.token_hex(16),
        }
        self._process: AppProcess | None = None
        self.browser: Remote | None = None
        # Where the user has to run the program, that takes longer.
        self._timeout = profile.timeout if profile.command else setup.settings.ready_timeout

    def check(self) -> None:
        if self._process:
            self._process.check()

    def open_the_page(self, on_report: Callable[[str], None]) -> AppPage:
        profile = self._profile
        url, attach, webdriver = fill_within(
            [profile.url, profile.attach, profile.webdriver], self._values
        )
        if profile.uses_our_browser:
            self._keep(Browser(self._setup.headed, on_report, network=True))
        if profile.command:
            command = [fill(word, self._values) for word in profile.command]
            environment = {k: fill(value, self._values) for k, value in profile.environment.items()}
            self._process = AppProcess(command, environment, profile.folder)
            self._stack.callback(self._process.close)
        for address in filter(None, (webdriver, attach or url)):
            self._await_the_port(address)
        if webdriver:
            from .webdriver import WebDriver

            self._keep(
                WebDriver(webdriver, fill_within(profile.capabilities, self._values), on_report)
            )
        browser = self.browser or self._keep(self._attach(attach or "", url, on_report))
        page = AppPage(browser, profile.timeout, self.check)
        if url and not attach:
            browser.open(url)
        if not profile.command:
            self._setup.say(f"run this in the app's terminal: {self._taps.program}")
        page.make("open", profile.moves.get("open", ()))
        return page

    def pair(self, page: AppPage) -> tuple[str, Tap]:
        """A page may have several terminals, and run several taps. So type in one, and see who gets it."""
        selector, seconds = self._profile.terminal, self._timeout
        within = f" in {selector}" if selector else ""

        def why_not() -> str:
            if page.ask("ptyscopeLab.hasAnUnknown()"):
                return _OUT_OF_REACH
            return f"the page showed no xterm.js terminal{within} within {seconds:g} s"

        wait_until(lambda: page.terminals(selector), why_not, seconds)
        self._await_a_tap(page)
        deadline, numbers = time.monotonic() + self._profile.timeout, count(1)
        while time.monotonic() < deadline:
            for terminal in page.terminals(selector):
                if tap := self._tap_behind(page, terminal, f"ptyscope{next(numbers)}."):
                    return terminal, tap
            time.sleep(0.1)
        raise PtyscopeError(
            f"keys that are typed in the terminal{within} do not reach ${{program}}"
        )

    def _keep(self, browser: Remote) -> Remote:
        self.browser = browser
        self._stack.callback(browser.close)
        return browser

    def _await_the_port(self, address: str) -> None:
        parts = urlsplit(address)
        if parts.scheme not in ("http", "https"):
            return
        place = parts.hostname, parts.port or (443 if parts.scheme == "https" else 80)
        seconds = self._profile.timeout if self._process else 0

        def listens() -> bool:
            self.check()
            with suppress(OSError), socket.create_connection(place, 5):
                return True
            return False

        def failure() -> str:
            if self._process is None:
                return f"nothing listens at {address}"
            said = self._process.last_words()
            return f"the app did not start: nothing listens at {address} after {seconds:g} s{said}"

        wait_until(listens, failure, seconds)

    def _attach(self, address: str, url: str | None, on_report: Callable[[str], None]) -> Remote:
        from .attached import Attached, pages_at

        def failure() -> str:
            others = ", ".join(page["url"] for page in pages_at(address, None)) or "none"
            return f"{address} has no page{f' at {url}' if url else ''}; its pages are: {others}"

        seconds = self._profile.timeout if self._process else 0
        pages = wait_until(lambda: pages_at(address, url), failure, seconds)
        if len(pages) > 1:
            listed = ", ".join(page["url"] for page in pages)
            raise PtyscopeError(f"{address} has several pages; name one with --url: {listed}")
        return Attached(address, pages[0]["id"], on_report)

    def _await_a_tap(self, page: AppPage) -> None:
        """In our own headless browser no one else can run the program, so it is typed at a prompt."""
        profile = self._profile
        may_type = not (profile.command or profile.attach or self._setup.headed)

        def look() -> list[Tap]:
            nonlocal may_type
            for terminal in page.terminals(profile.terminal)[:1]:
                row = page.ask(f"{controls_of(terminal)}.cursorRow()")
                if may_type and _A_SHELLS_PROMPT.search(row or ""):
                    may_type = False
                    self._setup.say("typing that at the shell's prompt")
                    page.type(terminal, str(self._taps.program))
                    page.press("Enter")
            return self._taps.alive()

        seconds = self._timeout
        wait_until(look, lambda: f"the app did not run ${{program}} within {seconds:g} s", seconds)

    def _tap_behind(self, page: AppPage, terminal: str, word: str) -> Tap | None:
        page.type(terminal, word)
        deadline = time.monotonic() + _ECHO_WITHIN
        while time.monotonic() < deadline:
            for tap in self._taps.alive():
                if word.encode() in tap.typed:
                    return tap
            time.sleep(0.02)
        return None
