"""Finds text on a screen although the terminal or the program has wrapped it, in a box or not."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import accumulate

from .identity import BORDERS

Fragment = tuple[int, int, int]  # a line, and the start and end within it

# What may stand between the two halves: padding, borders and gutters, and one line break.
FRAME = rf"(?:[^\S\n]|[{BORDERS}|>⎿↪↳\\])"
BREAK = rf"{FRAME}*\n{FRAME}*"


def find_wrapped(lines: Sequence[str], wanted: str) -> Iterator[list[Fragment]]:
    """Each occurrence, as its part on each line. Composed and decomposed accents are the same."""
    seen: set[Fragment] = set()
    for form in dict.fromkeys(
        [wanted, *(unicodedata.normalize(f, wanted) for f in ("NFC", "NFD"))]
    ):
        for y, line in enumerate(lines):
            start = line.find(form[0])
            while start >= 0:
                parts = _follow(lines, y, start, form)
                if parts and parts[0] not in seen:
                    seen.add(parts[0])
                    yield parts
                start = line.find(form[0], start + 1)


def _follow(lines: Sequence[str], y: int, start: int, wanted: str) -> list[Fragment] | None:
    """Match from one place, going on in the next line wherever a run of text ends."""
    line, length = lines[y], 0
    while length < len(wanted) and _same(line[start + length : start + length + 1], wanted[length]):
        length += 1
    if length == len(wanted):
        return [(y, start, start + length)]
    if y + 1 == len(lines):
        return None
    for taken in range(length, 0, -1):
        rest = wanted[taken:].lstrip(" ")
        if wanted[taken - 1] == " " or not _ends_a_run(line[start + taken :]):
            continue
        if not rest:
            return [(y, start, start + taken)]
        for at in _run_starts(lines[y + 1], rest[0]):
            if following := _follow(lines, y + 1, at, rest):
                return [(y, start, start + taken), *following]
    return None


def _same(shown: str, wanted: str) -> bool:
    return shown == wanted or (shown == "\xa0" and wanted == " ")


def _ends_a_run(after: str) -> bool:
    """Nothing but the frame follows, or a wide gap or a border and then another panel."""
    return bool(re.match(rf"-?(?:{FRAME}*$|\s*[{BORDERS}|]|\s\s)", after))


def _run_starts(line: str, first: str) -> Iterator[int]:
    for match in re.finditer(re.escape(first), line):
        before = line[: match.start()]
        if re.search(rf"(?:^(?:{FRAME}|[^\w\s] )*|[{BORDERS}|]\s*|\s\s)$", before[-200:]):
            yield match.start()


def unwrapped(text: str) -> tuple[str, list[int]]:
    """The text with its line breaks and the frames around them taken out, and each place's line."""
    pieces = re.split(BREAK, text)
    return "".join(pieces), list(accumulate(map(len, pieces)))
