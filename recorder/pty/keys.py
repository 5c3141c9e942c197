"""What happens to keys on their way in: the chord that drops a mark, and what is stored of them."""

import re
from typing import Literal

from ...base.errors import PtyscopeError
from ...base.keys import in_plain_spelling
from ...base.terminal_queries import is_harmless_reply, is_terminal_reply
from ...store.events import Input

CHORD_WAITS = 1.0
_LONGEST_TYPED = 24  # a longer read is a paste, and passes untouched
_one_key = re.compile(rb"\x1b\[[\d:;]*[u~_]|.", re.DOTALL).findall

# "control" is Enter, arrows and control keys. A secret is what is typed at a password prompt.
KeysKept = Literal["all", "all-but-secrets", "control", "none"]


def input_event(
    data: bytes, source: Literal["user", "script", "terminal"], kept: KeysKept, at_a_secret: bool
) -> Input:
    """What the log holds of some input."""
    whole = Input(data, "terminal" if is_terminal_reply(data) else source)
    if kept == "all" or is_harmless_reply(data) or (kept == "all-but-secrets" and not at_a_secret):
        return whole
    return Input(b"", whole.source, withheld=True) if kept == "none" else whole.without_text()


class Chord:
    """Ctrl and a key, then m. Followed by anything else, or by nothing, it is passed on."""

    def __init__(self, key: str) -> None:
        if not re.fullmatch(r"[a-z\\\]^_]", key):
            raise PtyscopeError(f'Ctrl-{key} is not a key; give a letter, ], \\, ^, _ or "none"')
        self._lead = bytes([ord(key) & 31])
        self.held = b""

    def filter(self, data: bytes) -> list[bytes | None]:
        """The keys to pass on, with None where a mark goes."""
        if len(in_plain_spelling(data)) > _LONGEST_TYPED:
            return [self.release() + data]
        parts: list[bytes | None] = []
        passed = b""
        for key in _one_key(data):
            plain = in_plain_spelling(key)  # agents often turn on a protocol that respells keys
            if self.held and plain in (b"m", b"M"):  # Caps Lock makes it a capital
                parts += [passed, None]
                passed = self.held = b""
            elif self.held and not plain:  # a release
                self.held += key
            elif plain == self._lead:
                passed, self.held = passed + self.held, key
            else:
                passed += self.release() + key
        return [part for part in (*parts, passed) if part != b""]

    def release(self) -> bytes:
        held, self.held = self.held, b""
        return held
