"""Replaces private text on a screen so that every other cell stays where it was.

No message made here holds text that was to be replaced.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise

from wcwidth import wcwidth

from ...base.errors import PtyscopeError, RefusedError
from ...projection.identity import BORDERS
from ...projection.terminal import UNICODE_VERSIONS, Glyphs
from ...projection.wrapped_text import find_wrapped

_DISPUTED = re.compile(
    "[\u200d\ufe00-\ufe0f\U000e0100-\U000e01ef\U0001f3fb-\U0001f3ff\U000e0000-\U000e007f"
    "\U0001f1e6-\U0001f1ff\u20e3]"
)
_REST_OF_A_PATH = re.compile(rf"[/\\][^\s{BORDERS}]*")


@dataclass(frozen=True, slots=True)
class Replacement:
    old: str = field(repr=False)
    new: str

    @classmethod
    def parse(cls, number: int, text: str) -> "Replacement":
        """OLD=NEW, split at the last "=": OLD is often a setting, and NEW is ours to choose."""
        old, separator, new = text.rpartition("=")
        if not separator or not old.strip() or "\n" in old:
            raise PtyscopeError(f"replacement {number} is not OLD=NEW with an OLD of one line")
        if any(
            unicodedata.category(c) in ("Cc", "Cs", "Zl", "Zp", "Cf")
            for c in new.replace("\u200d", "")
        ):
            raise RefusedError(f"replacement {number} holds a control character")
        if _DISPUTED.search(new):
            raise RefusedError(
                f"terminals disagree on the width of replacement {number} (it has a ZWJ sequence, "
                "a variation selector, a skin tone, a flag or a tag); use plain text"
            )
        return cls(old, new)


class MaskableScreen:
    """Lines, each with the places at which the terminal had wrapped it."""

    def __init__(self, lines: Sequence[str], columns: int | None, unicode: str | None) -> None:
        """`unicode` is the version that laid the screen out, if it is known."""
        self.lines, self.columns = list(lines), columns
        self._glyphs = Glyphs(unicode or UNICODE_VERSIONS[-1])
        # With no size known, nothing may grow past the widest line, where the edge may be.
        self._edge = columns or max(map(self.width, lines), default=0)

    def width(self, text: str) -> int:
        return self._glyphs.text_width(text)

    def replace(self, replacements: Sequence[Replacement]) -> list[int]:
        """All are matched against the original, the longest first. Returns the lines each touched."""
        edits: dict[int, list[tuple[int, int, str, int]]] = {}
        touched = [set[int]() for _ in replacements]
        order = sorted(enumerate(replacements), key=lambda item: -len(item[1].old))
        for index, replacement in order:
            if self.width(replacement.new) != sum(max(wcwidth(c), 0) for c in replacement.new):
                raise RefusedError(f"terminals disagree on the width of replacement {index + 1}")
            for parts in find_wrapped(self.lines, replacement.old):
                taken = [
                    (start <= a and b <= end)
                    for y, a, b in parts
                    for start, end, _, _ in edits.get(y, ())
                    if start < b and a < end
                ]
                if taken and not (all(taken) and len(taken) == len(parts)):
                    if self._overlaps_only_itself(edits, parts, index):
                        continue
                    raise RefusedError(
                        f"replacement {index + 1} overlaps another on line {parts[0][0] + 1}; "
                        "give one that covers both"
                    )
                if taken:  # a longer replacement covers all of it
                    continue
                for (y, a, b), new in self._share_out(parts, replacement.new):
                    edits.setdefault(y, []).append((a, b, new, index))
                    touched[index].add(y)
        for y, changes in edits.items():
            self.lines[y] = self._edit(y, sorted(changes))
        for index, replacement in enumerate(replacements):
            if left := next(find_wrapped(self.lines, replacement.old), None):
                raise RefusedError(
                    f"what replacement {index + 1} replaces would still stand on line {left[0][0] + 1}; "
                    "choose other new text"
                )
        return [len(lines) for lines in touched]

    def _overlaps_only_itself(
        self,
        edits: dict[int, list[tuple[int, int, str, int]]],
        parts: list[tuple[int, int, int]],
        index: int,
    ) -> bool:
        return all(
            other == index
            for y, a, b in parts
            for start, end, _, other in edits.get(y, ())
            if start < b and a < end
        )

    def _share_out(
        self, parts: list[tuple[int, int, int]], new: str
    ) -> Iterator[tuple[tuple[int, int, int], str]]:
        """Each row of a wrapped match takes as much of the new text as it had of the old."""
        for part in parts[:-1]:
            y, start, end = part
            room = self.width(self.lines[y][start:end])
            fits = sum(total <= room for total in accumulate(map(self.width, new)))
            yield part, new[:fits]
            new = new[fits:]
        yield parts[-1], new

    def _edit(self, y: int, changes: list[tuple[int, int, str, int]]) -> str:
        """Each change pads or trims the spaces right after it, so that what follows stays put."""
        line = self.lines[y]
        starts = self._row_starts(line)
        edited, done = "", 0
        for (start, end, new, index), following in zip(changes, [*changes[1:], None], strict=True):
            limit = following[0] if following else len(line)
            rest = _REST_OF_A_PATH.match(line, end, limit)
            moved = 0
            if rest and self.width(new) > self.width(line[start:end]):  # it moves to make room
                end, new, moved = rest.end(), new + rest[0], self.width(rest[0])
            spaces = len(line[end:limit]) - len(line[end:limit].lstrip(" "))
            last = not line[end:].strip(" ")
            row = max(at for at in starts if at < end)
            row_end = next((at for at in starts if at >= end), None)
            if row_end is None and last:
                free = max(self._edge - self.width(line[row:end]), 0)
            else:  # none is taken from the next row
                free = spaces if row_end is None else min(spaces, row_end - end)
                if not last and free == spaces:  # one must stay, or two words would become one
                    free = max(free - 1, 0)
            old_width = self.width(line[start:end])
            growth = self.width(new) - old_width
            if growth > free:
                raise RefusedError(
                    f"replacement {index + 1} needs {self.width(new) - moved} cells on line {y + 1}, "
                    f"where at most {old_width - moved + free} fit; shorten it"
                )
            keep_the_row = last and row >= max(start, 1) and growth < 0
            padding = (
                "" if last and not spaces and not keep_the_row else " " * max(spaces - growth, 0)
            )
            edited += line[done:start] + new + padding
            done = end + spaces
        edited += line[done:]
        if self._layout(edited)[: len(starts)] != self._layout(line):
            raise RefusedError(
                f"replacement {changes[0][3] + 1} would move where line {y + 1} wraps; "
                "choose new text as wide as the old, without wide characters"
            )
        return edited

    def _row_starts(self, line: str) -> list[int]:
        """The index of each row's first character."""
        starts, x = [0], 0
        for index, width in enumerate(map(self.width, line) if self.columns else ()):
            if x + width > self._edge:
                starts.append(index)
                x = 0
            x += width
        return starts

    def _layout(self, line: str) -> list[int]:
        """How many cells of text precede each row."""
        return [
            *accumulate(
                (self.width(line[a:b]) for a, b in pairwise(self._row_starts(line))), initial=0
            )
        ]
