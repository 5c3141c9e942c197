"""Proves that a screen shows the state that the script has brought about, with no detector.

The script knows what the program has been given, and not what it has drawn: on a busy machine the
screen can be seconds behind. So a letter is typed and erased. Once its echo has come and
gone, the program has drawn all that it knew before.
"""

import re
import time
from collections.abc import Callable, Sequence

from ..projection.identity import letters
from ..recorder.live_run import WaitError
from .hosts.host import Host
from .replies import Replies

Wait = Callable[[Callable[[], bool], str], None]  # for a condition, or fail with these words

_PROBE, _BACKSPACE = "ÿ", "\x7f"
_A_FEW_FRAMES = 0.3
_LONGER_THAN_A_TICK = 1.2  # a working program with no spinner still counts its seconds
_ROUNDS = 4


class Confirmer:
    def __init__(self, host: Host, replies: Replies, wait: Wait, echoes: bool) -> None:
        """`echoes`: the program shows what is typed while it works."""
        self._host, self._replies, self._wait, self._echoes = host, replies, wait, echoes

    def idle(self, timeout: float) -> None:
        """The reply is on screen, and the screen stays the same although the program runs."""
        words = self._replies.last_words
        self._wait(lambda: words in letters(self._text()), "the reply's end was not on screen")
        before = None
        for _ in range(_ROUNDS):
            if self._replies.keeps_the_program_waiting:
                raise WaitError("the program was still waiting for the script")
            now = self._host.run.wait_until_settled(_LONGER_THAN_A_TICK, timeout).text
            if now == before:
                return
            before = now
            self._catch_up()
        raise WaitError("the screen did not stay the same")

    def working(self, since: float, linger: float) -> None:
        """The script keeps the program waiting, and the program has drawn since `since`."""
        time.sleep(linger)  # a key that closely follows Enter can become part of the prompt
        if self._echoes:
            self._catch_up()
        else:
            self._wait(lambda: self._host.run.rows_since > since, "the screen did not change")
        time.sleep(_A_FEW_FRAMES)
        if not (self._replies.keeps_the_program_waiting or self._replies.has_just_failed):
            raise WaitError("the program was no longer waiting for the script")

    def shown(self, patterns: Sequence[str], linger: float) -> None:
        """What the profile says of a dialog or a viewer is on screen, and stays there."""

        def is_shown() -> bool:
            return all(re.search(pattern, self._text()) for pattern in patterns)

        if not patterns:
            raise WaitError("the profile's move has no `wait_for` to know its screen by")
        self._wait(is_shown, f"{' and '.join(map(repr, patterns))} did not appear")
        time.sleep(linger)
        if not is_shown():
            raise WaitError("it did not stay on screen")

    def _catch_up(self) -> None:
        self._host.send(_PROBE)
        self._wait(lambda: _PROBE in self._text(), "a typed letter did not show")
        self._host.send(_BACKSPACE)
        self._wait(lambda: _PROBE not in self._text(), "a typed letter could not be erased")

    def _text(self) -> str:
        return self._host.run.screen(history=False).text
