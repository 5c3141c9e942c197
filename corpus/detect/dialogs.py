"""Reads a dialog's question and its choices.

The anchor is the lowest choice that has the cursor. The others stand above and below it: with
their numbers in order, or else in its column. The question is among the paragraphs over them.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple, Self

from pydantic import model_validator

from ...base.validation import Pattern, Strict
from .activity import Choice, Dialog
from .patterns import compile_pattern

_LEFT_EDGE, _RIGHT_EDGE = re.compile(r"^ *[│┃║]"), "│┃║█▀▄"
_COLUMN_GAP = re.compile(r" {2,}")
_LEADING_SIGNS = re.compile(r"^(?:[^\w\s$`'\"(\[/~.]\ufe0e? +)+")
_MOST_ROWS = 100  # that a dialog has
_LONGEST_DESCRIPTION = 12  # rows between two choices
_MARGIN = 4  # columns that a dialog may leave free on its right
_NARROWEST = 30  # a screen whose lines are all shorter is wider than they are
_NUDGE = 4  # columns by which one label may be set off from another


class DialogText(Strict):
    top: Pattern | None = None  # what stands above a dialog's words; its group is a title
    question: tuple[Pattern, ...] = ()  # the first that a paragraph matches; its group, if any
    hint: Pattern | None = None  # the end of a label that names a key, which is its group


class DialogForm(Strict):
    """One way in which an agent lists choices."""

    name: str
    choice: tuple[Pattern, ...] = ()  # two groups: the key, which may be empty, and the label
    cursor: Pattern | None = None  # on the selected one's line; none if only a colour shows that
    aligned: bool = False  # nothing marks the others but that they start in the same column
    line: Pattern | None = None  # if they all stand side by side, on such a line
    none_after: Pattern | None = None  # in the lines after them
    enabled: bool = True

    @model_validator(mode="after")
    def _has_its_groups(self) -> Self:
        groups = {re.compile(pattern).groups for pattern in self.choice}
        if self.enabled and groups != {2}:
            raise ValueError(
                f'"{self.name}" needs `choice` patterns with two groups: key and label'
            )
        return self


class _Row(NamedTuple):
    text: str  # with spaces in place of a frame
    room: int  # the column at which it must end

    def runs_on_into(self, below: "_Row") -> bool:
        """The next word would not have fitted."""
        words = below.text.split()
        return bool(words) and len(self.text) + 1 + len(words[0]) > self.room - _MARGIN


class _Found(NamedTuple):
    y: int
    x: int  # of its label
    key: str
    label: str


def read_dialog(text: str, parts: DialogText, forms: Sequence[DialogForm]) -> Dialog | None:
    lines = text.split("\n")[-_MOST_ROWS:]
    width = max(_NARROWEST, *map(len, lines))
    rows = [_without_its_frame(line, width) for line in lines]
    lists = [(form, found) for form in forms if form.enabled and (found := _list(form, rows))]
    if not lists:
        return None
    form, found = max(lists, key=lambda each: each[1][-1].y)
    if form.none_after and _has(form.none_after, "\n".join(lines[found[-1].y + 1 :])):
        return None
    labels = [each.label for each in found] if form.line else list(_labels(found, rows))
    cursor = _place_of_the_cursor(form, found, rows)
    choices = [
        _choice(each.key, label, place, cursor, form, parts)
        for place, (each, label) in enumerate(zip(found, labels, strict=True))
    ]
    first = found[0]
    above = [*rows[: first.y], _Row(rows[first.y].text[: first.x - 1].rstrip(), width)]
    return Dialog(_question(lines, above if form.line else above[:-1], parts), tuple(choices))


def _without_its_frame(line: str, width: int) -> _Row:
    text = _LEFT_EDGE.sub(lambda edge: " " * len(edge[0]), line)
    inside = text.rstrip(_RIGHT_EDGE + " ")
    edge = len(text) - len(text[len(inside) :].lstrip())
    return _Row(inside, edge if edge < len(text) else width)


def _has(pattern: str, text: str) -> bool:
    return compile_pattern(pattern).search(text) is not None


def _list(form: DialogForm, rows: list[_Row]) -> list[_Found]:
    for y in reversed(range(len(rows))):
        text = rows[y].text
        if form.line and _has(form.line, text):
            matches = compile_pattern(form.choice[0]).finditer(text)
            return [_Found(y, match.start(), match[1] or "", match[2]) for match in matches]
        anchor = None if form.line else _choice_on(y, form, rows)
        if anchor and (form.cursor is None or _has(form.cursor, text)):
            above, below = (list(_neighbours(anchor, step, form, rows)) for step in (-1, 1))
            return [*reversed(above), anchor, *below]
    return []


def _choice_on(y: int, form: DialogForm, rows: list[_Row]) -> _Found | None:
    matches = (compile_pattern(pattern).match(rows[y].text) for pattern in form.choice)
    match = next(filter(None, matches), None)
    return match and _Found(y, match.start(2), match[1] or "", match[2])


def _neighbours(anchor: _Found, step: int, form: DialogForm, rows: list[_Row]) -> Iterator[_Found]:
    last, y = anchor, anchor.y + step
    while 0 <= y < len(rows) and abs(y - last.y) <= _LONGEST_DESCRIPTION:
        found = _choice_on(y, form, rows)
        if form.aligned:
            if found is None or (found.x < anchor.x and not _continues(y, rows)):
                return
            if found.x == anchor.x and not (found.label[0].islower() and _continues(y, rows)):
                yield (last := found)
        elif last.key == "1" and step < 0:
            return
        elif found and (abs(found.x - anchor.x) <= _NUDGE or not (found.key and anchor.key)):
            if (
                found.key.isdigit()
                and last.key.isdigit()
                and (int(found.key) - int(last.key)) * step <= 0
            ):
                return
            yield (last := found)
        y += step


def _continues(y: int, rows: list[_Row]) -> bool:
    return y > 0 and rows[y - 1].runs_on_into(rows[y]) and bool(_letters(rows[y - 1].text))


def _labels(found: list[_Found], rows: list[_Row]) -> Iterator[str]:
    """A row under a choice is the rest of its label, or describes it. So may a second column."""
    ends = [*(each.y for each in found[1:]), len(rows)]
    has_descriptions = any(
        below.y > each.y + 1
        and _letters(rows[each.y + 1].text)
        and not _continues(each.y + 1, rows)
        for each, below in pairwise(found)
    )
    for each, end in zip(found, ends, strict=True):
        pieces = [_COLUMN_GAP.split(each.label)[0]]
        for y in range(each.y + 1, end):
            rest = rows[y].text.lstrip()
            is_in_its_column = len(rows[y].text) - len(rest) <= each.x + 1
            describes = has_descriptions and rest[:1].isupper()
            if not (_continues(y, rows) and _letters(rest) and is_in_its_column) or describes:
                break
            pieces.append(_COLUMN_GAP.split(rest)[0])
        yield " ".join(pieces)


def _place_of_the_cursor(form: DialogForm, found: list[_Found], rows: list[_Row]) -> int | None:
    places = (n for n, each in enumerate(found) if _has(form.cursor or "", rows[each.y].text))
    return next(places, None) if form.cursor else None


def _choice(
    key: str, label: str, place: int, cursor: int | None, form: DialogForm, parts: DialogText
) -> Choice:
    """With no key of its own it takes the arrows and Enter. A dialog opens on its first choice."""
    if hint := parts.hint and compile_pattern(parts.hint).search(label):
        label, key = label[: hint.start()], key or "".join(filter(None, hint.groups()))
    back, on = ("left", "right") if form.line else ("up", "down")
    distance = place - (cursor or 0)
    arrows = [*[back] * -distance, *[on] * distance, "enter"]
    selected = None if cursor is None else place == cursor
    return Choice(label.strip(), key.lower() or " ".join(arrows), selected)


def _question(lines: list[str], rows: list[_Row], parts: DialogText) -> str | None:
    while rows and not _letters(rows[-1].text):
        rows = rows[:-1]
    text = "\n".join(lines[: len(rows)])
    tops = list(compile_pattern(parts.top).finditer(text)) if parts.top else []
    paragraphs = ["".join(filter(None, top.groups())) for top in tops[-1:]] + [""]
    for y in range(text.count("\n", 0, tops[-1].end()) + 1 if tops else 0, len(rows)):
        words = _LEADING_SIGNS.sub("", rows[y].text.strip()) if _letters(rows[y].text) else ""
        if paragraphs[-1] and words and _continues(y, rows):
            paragraphs[-1] += f" {words}"
        else:
            paragraphs.append(words)
    paragraphs = [" ".join(paragraph.split()) for paragraph in paragraphs if paragraph]
    for pattern in map(compile_pattern, parts.question):
        if match := next(filter(None, map(pattern.search, reversed(paragraphs))), None):
            return match[1] if pattern.groups else match.string
    is_cut_off = not paragraphs or (not tops and paragraphs[0][0].islower())
    return None if is_cut_off else paragraphs[0]


def _letters(text: str) -> bool:
    return any(map(str.isalnum, text))
