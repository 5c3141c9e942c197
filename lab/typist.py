"""Types into a program as a person would, and no more slowly than it has to."""

import time
from collections.abc import Callable, Iterable

from ..projection.identity import letters
from ..recorder.input.keyboard import ESC, key_bytes
from ..recorder.live_run import WaitError
from ..recorder.rest import await_in_its_time, let_it_rest
from .hosts.host import Host
from .settings import Settings

_NO_PASTE = 0.2  # a CLI takes a key that follows sooner for part of a paste
_ESCAPE_ALONE = 0.6  # a key that follows Escape sooner may be read as Alt and that key
_BETWEEN_KEYS = 0.02
_TAKING_IT_IN = 2.0
_TRIES, _ECHO_WITHIN = 3, 8.0
_ERASE_THE_LINE = "\x15"


class Typist:
    def __init__(self, host: Host, settings: Settings, checks_the_echo: bool) -> None:
        self._host, self._run, self._settings = host, host.run, settings
        self._checks_the_echo = checks_the_echo

    def press(self, names: Iterable[str]) -> None:
        for name in names:
            self._host.press(name)
            self._pause_after(key_bytes(name, ()), _BETWEEN_KEYS)

    def send(self, keys: str) -> None:
        self._host.send(keys)
        self._pause_after(keys, self._between_texts)

    def paste(self, text: str) -> None:
        self._host.paste(text)
        self._pause_after(text, self._between_texts)

    def type(self, text: str) -> None:
        self._type(text)
        self._pause_after(text, self._between_texts)

    def enter(self, text: str, meanwhile: Callable[[], None] | None = None) -> float:
        """Returns when it was submitted."""
        self._type(text)
        # A busy CLI is still taking the text in when its end first shows.
        let_it_rest(self._run, _NO_PASTE, _TAKING_IT_IN, only_words=True)
        entered = time.monotonic()
        if meanwhile:
            self._host.send_and_meanwhile(self._settings.submit, meanwhile)
        else:
            self._host.send(self._settings.submit)
        return entered

    @property
    def _between_texts(self) -> float:
        return (
            min(self._settings.quiet_ms / 1000, _ESCAPE_ALONE)
            if self._checks_the_echo
            else _BETWEEN_KEYS
        )

    def _pause_after(self, keys: str, seconds: float) -> None:
        await_in_its_time(self._run, lambda: False, _ESCAPE_ALONE if keys == ESC else seconds)

    def _type(self, text: str) -> None:
        """A CLI that is still starting drops keys. So wait for the echo, and else type again."""
        run, tail = self._run, letters(text)[-12:]

        def echoes() -> int:
            return letters(run.screen(history=False).text).count(tail)

        if not (self._checks_the_echo and tail):
            self._host.send(text)
            return
        before, drawn = echoes(), run.last_output_at
        timeout = min(_ECHO_WITHIN, self._settings.response_timeout)
        for attempt in range(_TRIES):
            self._host.send(text if attempt == 0 else _ERASE_THE_LINE + text)
            began = time.monotonic()
            while time.monotonic() < began + timeout:
                # The echo may have pushed an earlier one off the screen, or may be yet to come.
                is_overdue = time.monotonic() - began > min(_TAKING_IT_IN, timeout / 2)
                may_be_it = before and echoes() and run.last_output_at > drawn
                if echoes() > before or (may_be_it and is_overdue):
                    return
                run.require_running("type to")
                time.sleep(0.02)
        raise WaitError(
            f"the input was typed {_TRIES} times and never showed on screen; "
            "a program that does not echo needs a profile with no `ready`"
        )
