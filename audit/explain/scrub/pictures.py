"""Flattens pictures that are made of cells, since one may be a QR code.

Such a picture's data is in its signs, in its blanks, or in its colours, so swapping signs is not
enough. A *strip* is a stretch of one row that holds only blanks and the signs that pictures are made
of. If it changes often along its length, all its cells become the same. A bar, a spinner or a rule
changes too seldom, and stays.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from ....projection.render.ansi import sgr_codes
from ....projection.sequences import Piece, SequenceReader
from ....projection.terminal import Glyphs, Terminal

FLAT = "▒"
# Blocks, shapes, Braille, the squares and circles among emoji, and the mosaics of old computers.
SIGNS = (
    "#@*\u2580-\u25ff\u26aa\u26ab\u2800-\u28ff\u2b1b-\u2b24\U0001f532-\U0001f535"
    "\U0001f7e0-\U0001f7eb\U0001fb00-\U0001fbaf\U0001cd00-\U0001cde5"
)
_BLANKS = " \xa0\u3000\u2800"
_FEWEST_CHANGES = 4
_OF_A_STRIP, _OTHER = f"[{SIGNS}{_BLANKS}]", f"[^{SIGNS}{_BLANKS}]"
# Prose is one part, with the spaces between its words.
_parts = re.compile(f"((?:{_OF_A_STRIP}\ufe0f?)+)|{_OTHER}+(?: {_OTHER}+)*").finditer
_is_a_style = re.compile(r"\x1b\[[\d;:]*m").fullmatch
_move = re.compile(r"\x1b\[(?:(\d{0,4});)?(\d{0,4})([CGHfb])").fullmatch
_leaves_the_cursor = re.compile(r"\x1b(?:\[\d*[KX]|\[\?(?:25|2026)[hl]|\(B)").fullmatch

Place = tuple[int, int]  # a seq, and the offset of a piece in it


class Edit(NamedTuple):
    start: int  # within a piece
    end: int
    text: str


class _Part(NamedTuple):
    place: Place
    start: int
    end: int
    cells: str  # a sign for each; none for a style
    style: str = ""


def flattened(row: str) -> str:
    """For a row that has no styles and no moves."""
    finder = PictureFinder("11")
    finder.take(0, SequenceReader().read(row.encode(errors="replace")))
    finder.end_the_strip()
    return edited(row, finder.edits.get((0, 0), ()))


def edited(piece: str, edits: Iterable[Edit]) -> str:
    for start, end, text in sorted(edits, reverse=True):
        piece = piece[:start] + text + piece[end:]
    return piece


class PictureFinder:
    def __init__(self, unicode: str) -> None:
        self.edits: dict[Place, list[Edit]] = defaultdict(list)
        self._glyphs, self._strip = Glyphs(unicode), list[_Part]()
        self._x: int | None = 0  # where the cursor is, as far as the bytes say
        self._y: int | None = None
        self._pen, self._styles = Terminal(2, 1), list[str]()  # those that the pen has yet to get

    def take(self, seq: int, pieces: Iterable[Piece]) -> None:
        for offset, piece, is_token in pieces:
            (self._take_a_token if is_token else self._take_a_text)((seq, offset), piece)

    def _take_a_text(self, place: Place, text: str) -> None:
        width = self._glyphs.text_width
        for part in _parts(text):
            if part[1]:
                cells = part[1] if part[1].isascii() else "".join(c * width(c) for c in part[1])
                self._strip.append(_Part(place, *part.span(), cells))
            elif self._strip:
                self.end_the_strip()
        self._x = None if self._x is None else self._x + width(text)

    def _take_a_token(self, place: Place, token: str) -> None:
        if _is_a_style(token):
            self._strip.append(_Part(place, 0, len(token), "", token))
        elif move := _move(token):
            self._take_a_move(place, move)
        elif not _leaves_the_cursor(token):
            self.end_the_strip()
            self._x, self._y = 0 if "\r" in token else None, None

    def end_the_strip(self) -> None:
        strip, self._strip = self._strip, []
        self._styles += (part.style for part in strip if part.style)
        if sum(len(part.cells) for part in strip) > _FEWEST_CHANGES and _is_a_picture(strip):
            has_ink = any(part.cells.strip(_BLANKS) for part in strip)
            for part in strip:
                text = (FLAT if has_ink else " ") * len(part.cells)
                if part is strip[-1] and any(each.style for each in strip):
                    text += self._the_style_now()
                self.edits[part.place].append(Edit(part.start, part.end, text))
        elif len(self._styles) > 1000:
            self._the_style_now()

    def _take_a_move(self, place: Place, move: re.Match[str]) -> None:
        """Many programs skip blank cells, and some repeat a sign."""
        first, number, kind = int(move[1] or 1), int(move[2] or 1) or 1, move[3]
        x, y = self._x, self._y
        if kind in "Cb":
            skipped, self._x = number, None if x is None else x + number
        else:
            if kind != "G":
                self._y, number = (first, number) if move[1] is not None else (number, 1)
            self._x = number - 1
            skipped = self._x - x if x is not None and y == self._y else -1
        if skipped < 0 or (kind in "Hf" and y is None):
            self.end_the_strip()
            return
        last = self._strip[-1].cells[-1:] if kind == "b" and self._strip else " "
        self._strip.append(_Part(place, 0, move.end(), last * skipped))

    def _the_style_now(self) -> str:
        """In one sequence. The styles that led to it would give the picture away."""
        self._pen.feed("".join([*self._styles, "\rx"]).encode())
        self._styles.clear()
        style = self._pen.view(history=False, styles=True).screen[0].spans[0].style
        return f"\x1b[0;{sgr_codes(style)}m".replace(";m", "m")


def _is_a_picture(strip: list[_Part]) -> bool:
    looks: list[tuple[str, str]] = []
    style, is_new = "", False
    for part in strip:
        if part.style:
            style, is_new = (style if is_new else "") + part.style, True
        elif part.cells:
            looks += ((sign, style) for sign, _ in groupby(part.cells))
            is_new = False
    runs = [look for look, _ in groupby(looks)]
    # Blanks at its ends are only what stands beside it.
    return len(runs) - sum(sign in _BLANKS for sign, _ in (*runs[:1], *runs[-1:])) > _FEWEST_CHANGES
