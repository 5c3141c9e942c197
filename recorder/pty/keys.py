"""What happens to keys on their way in: the chord that drops a mark, and what is stored of them."""

import re
from dataclasses import dataclass
from typing import Literal

from ...store.base.errors import PtyscopeError
from ...store.base.terminal_queries import is_harmless_reply, is_terminal_reply
from ...store.events import Input

CHORD_WAITS = 1.0
_LONGEST_TYPED = 24  # a longer read is a paste, and passes untouched


@dataclass(frozen=True, slots=True)
class Privacy:
    keep_secrets: bool = False
    no_input: bool = False

    def event(
        self, data: bytes, source: Literal["user", "script", "terminal"], at_a_secret: bool
    ) -> Input:
        if is_terminal_reply(data):
            source = "terminal"
        withholding = self.no_input or (at_a_secret and not self.keep_secrets)
        if withholding and not is_harmless_reply(data):
            return Input(b"", source, withheld=True)
        return Input(data, source)


class Chord:
    """Ctrl and a key, then m. Followed by anything else, or by nothing, it is passed on."""

    def __init__(self, key: str) -> None:
        if not re.fullmatch(r"[a-z\\\]^_]", key):
            raise PtyscopeError(f'Ctrl-{key} is not a key; give a letter, ], \\, ^, _ or "none"')
        code = ord(key)
        # Agents often turn on the kitty keyboard protocol or modifyOtherKeys, which respell it.
        lead = rb"(?:%s|\x1b\[%d;5(?::1)?u|\x1b\[27;5;%d~)" % (
            re.escape(bytes([code & 31])),
            code,
            code,
        )
        lead += rb"(?:\x1b\[[0-9;]+:3u)*"
        self._whole = re.compile(lead + rb"(?:m|\x1b\[109(?:;1(?::1)?)?u)")
        self._begun = re.compile(lead + rb"\Z")
        self.held = b""

    def filter(self, data: bytes) -> list[bytes | None]:
        """The keys to pass on, with None where a mark goes."""
        typed, data, self.held = len(data) <= _LONGEST_TYPED, self.held + data, b""
        if not typed or data.isalnum():
            return [data]
        if begun := self._begun.search(data):
            data, self.held = data[: begun.start()], begun[0]
        parts = [part for keys in self._whole.split(data) for part in (None, keys)]
        return [part for part in parts[1:] if part != b""]

    def release(self) -> bytes:
        held, self.held = self.held, b""
        return held
