"""An app that has an emulator behind its page, such as tmux, and sends the page only what that draws."""

import secrets
import time
from collections.abc import Callable
from typing import NamedTuple

from ....projection.sides.screens import letters_of, text_of
from ..host import Scroll
from ..page_host import PageHost
from ..page_keys import read_chord
from .taps import Tap

_DOES_NOTHING = b"\x1b[0;00m"  # and no emulator would spell it so
_LINES_IN_A_NOTCH = 6  # at most, in the hosts that we know
_MOST_PAGES = 400


class _Way(NamedTuple):
    """To scroll back."""

    begin: Callable[[], None]
    further: Callable[[], None]
    back: Callable[[], None]


def redraws(host: PageHost, tap: Tap) -> bool:
    """Prints a word before the run, to see how it arrives."""
    word = f"{secrets.token_hex(3)}z".encode()
    tap.write(_DOES_NOTHING + word)
    has_come = _comes(lambda: word in host.log.written_to(host.log.terminal), 2 * host.lag_timeout)
    tap.write(b"\r\x1b[K")
    return has_come and _DOES_NOTHING not in host.log.written_to(host.log.terminal)


class History:
    """Such a host keeps it itself. It is looked at as a user would: with the wheel, or tmux's keys."""

    def __init__(self, host: PageHost, tap: Tap) -> None:
        self._host, self._notches, self.is_scrolled_back = host, 0, False
        wheel = _Way(self._turn_up, self._turn_up, self._turn_back)
        keys = _Way(
            lambda: self._press("Control+b", "PageUp"),
            lambda: self._press("PageUp"),
            lambda: self._press("q"),
        )
        self._way = next((way for way in (wheel, keys) if self._is_the_hosts(way, tap)), None)

    @property
    def can_be_seen(self) -> bool:
        return self._way is not None

    def scroll(self, where: Scroll) -> None:
        way, host = self._way, self._host
        if way and self.is_scrolled_back:
            self._changes_the_rows(way.back)
            self.is_scrolled_back = False
        screen = host.run.screen()
        if way is None or where == "bottom" or not screen.history_rows:
            return
        oldest = next((letters_of(line) for line in screen.lines if letters_of(line)), "")
        self.is_scrolled_back = True
        has_moved = self._changes_the_rows(way.begin)
        for _ in range(_MOST_PAGES if where == "top" else 0):
            if not has_moved or oldest in text_of(self._rows()):
                break
            has_moved = self._changes_the_rows(way.further)

    def _is_the_hosts(self, way: _Way, tap: Tap) -> bool:
        """The host answers it, and passes nothing on to the program."""
        self._host.focus()
        tap.typed.clear()
        self._host.control("insert('.')")  # once that has come, so have all keys before it
        _comes(lambda: tap.typed.endswith(b"."), self._host.lag_timeout)
        typed, before = len(tap.typed), self._rows()
        way.begin()
        _comes(lambda: len(tap.typed) > typed or self._rows() != before, self._host.lag_timeout)
        is_answered = len(tap.typed) == typed and self._rows() != before
        if is_answered:
            self._changes_the_rows(way.back)
        self._notches = 0
        return is_answered

    def _changes_the_rows(self, act: Callable[[], None]) -> bool:
        before = self._rows()
        act()
        has_changed = _comes(lambda: self._rows() != before, self._host.lag_timeout)
        self._host.control("observe()")
        return has_changed

    def _rows(self) -> list[str]:
        return self._host.control("look()")["parser_rows"]

    def _turn_up(self) -> None:
        notches = max(len(self._rows()) // _LINES_IN_A_NOTCH, 2)
        self._notches += notches
        self._host.control(f"wheel({-notches})")

    def _turn_back(self) -> None:
        self._host.control(f"wheel({self._notches})")
        self._notches = 0

    def _press(self, *chords: str) -> None:
        self._host.focus()
        for chord in chords:
            self._host.browser.press(read_chord(chord))


def _comes(is_there: Callable[[], object], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not is_there():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.02)
    return True
