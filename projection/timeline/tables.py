"""The texts and entries of a timeline, and the bytes that they will take as JSON."""

import json

from ..terminal import Terminal
from .encoding import Styles, encode_cells

NO_LIFE = -1
_BYTES_OF_A_STYLE = 45


class Tables:
    def __init__(self, terminal: Terminal, styles: Styles) -> None:
        self._terminal, self._styles = terminal, styles
        self.texts: dict[str, int] = {"": 0}
        self.entries: dict[tuple[int, ...], int] = {(0, NO_LIFE): 0}  # text, life, runs of styles
        self.size = 0

    def text(self, text: str) -> int:
        if text not in self.texts:
            self.texts[text] = len(self.texts)
            written = json.dumps(text, ensure_ascii=False).encode(errors="replace")
            self.size += len(written) + 1 + 5 * text.count("<")  # which HTML needs escaped
        return self.texts[text]

    def entry(self, cells: str, styles: str, life: int) -> int:
        known_styles = len(self._styles.numbers)
        text = self.text(encode_cells(self._terminal, cells))
        entry = (text, life, *self._styles.runs(self._terminal, styles))
        if entry not in self.entries:
            self.entries[entry] = len(self.entries)
            self.count(entry)
            self.size += (len(self._styles.numbers) - known_styles) * _BYTES_OF_A_STYLE
        return self.entries[entry]

    def count(self, numbers: tuple[int, ...] | list[int]) -> None:
        self.size += len(",".join(map(str, numbers))) + 3
