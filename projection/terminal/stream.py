"""Decodes bytes into tokens, holding back what is cut off, and finds a token's byte again."""

import codecs
import re
from itertools import accumulate

from . import tokens

# One match for each character that decoding yields, U+FFFD for an invalid stretch included.
_characters = re.compile(
    rb"[\xc2-\xdf][\x80-\xbf]?"
    rb"|(?:\xe0[\xa0-\xbf]|[\xe1-\xec\xee\xef][\x80-\xbf]|\xed[\x80-\x9f])[\x80-\xbf]?"
    rb"|(?:\xf0[\x90-\xbf]|[\xf1-\xf3][\x80-\xbf]|\xf4[\x80-\x8f])[\x80-\xbf]{0,2}"
    rb"|[\x00-\xff]"
).findall


class Stream:
    def __init__(self) -> None:
        self.fed = 0  # bytes so far
        self.undecoded: bytes = b""  # the start of a character
        self.open_token = ""  # the start of a sequence
        self.open_offset = 0
        self._data: bytes = b""
        self._carried = ""
        self.replaced = False
        self._pieces: list[str] = []
        self._start = self._carried_offset = 0
        self._counted = (0, 0, 0)
        self._byte_ends: list[int] | None = None

    def read(self, data: bytes) -> tuple[list[str], str]:
        """The pieces (text, token, ..., text, ""), and the controls inside a token left open."""
        self._start = self.fed - len(self.undecoded)
        self.fed += len(data)
        self._data = data = self.undecoded + data
        text, used = codecs.utf_8_decode(data, "replace", False)
        self.undecoded = data[used:]
        self._carried, self._carried_offset = self.open_token, self.open_offset
        self._pieces = pieces = tokens.split(self.open_token + text)
        self._counted, self._byte_ends, self.replaced = (0, 0, 0), None, "\ufffd" in text
        self.open_token = ""
        if len(pieces) > 1 and not pieces[-1] and not _surely_finished(pieces[-2]):
            sequence = tokens.parse(pieces[-2])
            if sequence.open:
                self.open_offset = self.offset(len(pieces) - 2)
                self.open_token = tokens.carry_over(pieces[-2])
                pieces[-2:] = [""]
                return pieces, sequence.controls
        pieces.append("")
        return pieces, ""

    def piece(self, index: int) -> str:
        return self._pieces[index]

    def offset(self, index: int) -> int:
        """How many bytes of the whole stream precede a piece of the last read."""
        counted, characters, size = self._counted if self._counted[0] <= index else (0, 0, 0)
        between = "".join(self._pieces[counted:index])
        characters, size = characters + len(between), size + len(between.encode())
        self._counted = (index, characters, size)
        if characters < len(self._carried):
            return self._carried_offset
        if not self.replaced:
            return self._start + size - len(self._carried.encode())
        if self._byte_ends is None:
            self._byte_ends = [0, *accumulate(map(len, _characters(self._data)))]
        return self._start + self._byte_ends[characters - len(self._carried)]


def _surely_finished(token: str) -> bool:
    return token[0] == "\r" or (token[:2] == "\x1b[" and "@" <= token[-1] <= "~" and token[2:] > "")
