"""Holds the rows to the words that the scripted model has sent.

- A word that stands twice is doubled, at any state: a later repaint may hide that.
- A word is missing only if its block is closed and nothing says that it was folded away. An open
  block may be clipped or held back, and come later.
- On the alternate screen, one stretch of each message is in view. Only a hole inside it counts.
- A table's header may repeat, since a narrow table becomes a list of records.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby, pairwise

from ...base.wording import counted, quoted
from ...projection.terminal import View
from ...store.events import DocumentSent
from ..models.faults import DUPLICATED, GARBLED, LOST, OUT_OF_ORDER
from .mismatch import NOTHING, Comparison, Mismatch, excerpt
from .sent_words import SentWord, lines_of, sent_words
from .shown_words import ShownWord, shown_words

_SAYS_IT_FOLDS = re.compile(r"…|\.\.\.|(?i:\bhidden\b|\bmore\b|truncated|expand)|\+\d+ lines?")
_ROWS_AT_AN_EDGE = 2  # of the alternate screen's text, which a label or the edge itself may cut
_NARROWEST_FOR_INDENTS = 30  # columns; with fewer, an indent may have been wrapped away
_LONGEST_SHOWN = 90  # characters of a line of the document
# A joiner, a variation selector, a skin tone or a flag.
_LETTERS = re.compile(r"[a-z]{4,}")


def compare_with_the_document(sent: DocumentSent, view: View, history_is_full: bool) -> Comparison:
    words = sent_words(sent.messages)
    page = _Page(sent, words, view, history_is_full)
    if not (page.shown or (page.is_whole and any(word.is_due for word in words))):
        return NOTHING
    found = [*page.doubled(), *page.missing(), *page.glued(), *page.unindented()]
    if not any(mismatch.rule == DUPLICATED for mismatch in found):
        found += page.out_of_order()
    saw = f"{len(page.places)} of the document's {counted(len(words), 'word')} stand"
    judged = {
        DUPLICATED: f"{saw}, each once",
        LOST: f"{saw}, and none that is due is missing",
        GARBLED: f"{saw}, whole and apart",
        OUT_OF_ORDER: f"{saw}, in order",
    }
    return Comparison(found, judged)


class _Page:
    def __init__(
        self, sent: DocumentSent, words: list[SentWord], view: View, history_is_full: bool
    ) -> None:
        self._sent, self._words, self._view = sent, words, view
        self._source, self._by_text = lines_of(sent.messages), {word.text: word for word in words}
        self._rows = [row.text for row in (*view.history, *view.screen)]
        self._is_inline = view.buffer == "normal"
        self.is_whole = self._is_inline and not history_is_full  # all that was printed is there
        self.shown = shown_words(self._rows, self._by_text)
        self.places: dict[str, list[ShownWord]] = defaultdict(list)
        for word in self.shown:
            self.places[word.text].append(word)

    def doubled(self) -> Iterator[Mismatch]:
        twice = [
            word
            for word in self._words
            if word.block != "header" and len(self.places.get(word.text, ())) > 1
        ]
        if twice:
            rows = sorted({place.row for word in twice for place in self.places[word.text]})
            stand = "stands" if len(twice) == 1 else "stand"
            words = counted(len(twice), "word")
            explanation = f"{words} that the model sent once {stand} twice{_such_as(twice)}"
            yield self._mismatch(DUPLICATED, "doubled", explanation, twice, rows)

    def missing(self) -> Iterator[Mismatch]:
        if self._sent.may_be_covered and not self._is_inline:
            return
        lost: list[SentWord] = []
        cut: list[SentWord] = []
        rows_of: dict[bool, set[int]] = {True: set(), False: set()}
        for hole, between in self._holes():
            if not any(_SAYS_IT_FOLDS.search(self._rows[y]) for y in between):
                remains = _LETTERS.findall(" ".join(self._rows[y] for y in between))
                for word in (word for word in hole if word.is_due):
                    is_cut = any(_is_most_of(rest, word.text) for rest in remains)
                    (cut if is_cut else lost).append(word)
                    rows_of[is_cut].update((between[0], between[-1]))
        if lost:
            are = "is" if len(lost) == 1 else "are"
            explanation = (
                f"{counted(len(lost), 'word')} that the model sent {are} missing{_such_as(lost)}"
            )
            yield self._mismatch(LOST, "missing", explanation, lost, sorted(rows_of[False]))
        if cut:
            explanation = f"Letters are gone from {counted(len(cut), 'word')}{_such_as(cut)}"
            yield self._mismatch(GARBLED, "cut", explanation, cut, sorted(rows_of[True]))

    def glued(self) -> Iterator[Mismatch]:
        pairs = [
            (one, other)
            for one, other in pairwise(self.shown)
            if one.is_whole
            and (other.row, other.x) == (one.row, one.x + len(one.text))
            and self._by_text[other.text].follows_a_space
            and other.text.isascii()
            and one.text.isascii()
        ]
        if pairs:
            (one, other), rows = pairs[0], sorted({one.row for one, _ in pairs})
            explanation = (
                f"The space or tab between two words is gone: {quoted(one.text + other.text)}."
            )
            words = [self._by_text[other.text] for _, other in pairs]
            yield self._mismatch(GARBLED, "glued", explanation, words, rows)

    def unindented(self) -> Iterator[Mismatch]:
        firsts = (w for w in self._words if w.indent is not None and w.text in self.places)
        flat: list[SentWord] = []
        for above, word in pairwise(firsts):
            one, other = self.places[above.text][-1], self.places[word.text][-1]
            is_deeper = word.line == above.line + 1 and (word.indent or 0) > (above.indent or 0)
            if is_deeper and other.row == one.row + 1 and other.x == one.x:
                flat += above, word
        if flat and self._view.columns >= _NARROWEST_FOR_INDENTS:
            rows = sorted({self.places[word.text][-1].row for word in flat})
            explanation = "A line of code has lost its indentation."
            yield self._mismatch(GARBLED, "unindented", explanation, flat, rows)

    def out_of_order(self) -> Iterator[Mismatch]:
        ordered = [
            place
            for place in self.shown
            if place.is_whole and self._by_text[place.text].block != "header"
        ]
        for one, other in pairwise(ordered):
            first, second = self._by_text[other.text], self._by_text[one.text]
            if first.rank < second.rank:
                explanation = (
                    f"The model sent {quoted(first.text)} before the word that stands above it."
                )
                rows = sorted({one.row, other.row})
                yield self._mismatch(OUT_OF_ORDER, "reordered", explanation, [first, second], rows)
                return

    def _holes(self) -> Iterator[tuple[list[SentWord], range]]:
        """Each stretch of absent words that should be in view, with the rows between its neighbours."""
        runs = [list(run) for _, run in groupby(self._words, lambda w: w.text in self.places)]
        for before, run, after in zip([[], *runs], runs, [*runs[1:], []], strict=False):
            if run[0].text in self.places:
                continue
            top = self.places[before[-1].text][0].row if before else 0
            bottom = self.places[after[0].text][-1].row if after else len(self._rows) - 1
            between = range(min(top, bottom), max(top, bottom) + 1)
            if self._is_inline:
                # The end of a message that is still coming may be on its way to the screen.
                is_over = self._sent.messages[run[-1].message].status == "finished"
                if (before or self.is_whole) and (after or is_over):
                    yield run, between
            elif before and after and self._is_inside_the_view(before[-1], after[0], between):
                yield run, between

    def _is_inside_the_view(self, before: SentWord, after: SentWord, between: range) -> bool:
        rows = sorted({word.row for word in self.shown})
        inner = rows[_ROWS_AT_AN_EDGE - 1 : -_ROWS_AT_AN_EDGE]
        ranks = [self._by_text[word.text].rank for word in self.shown]
        cuts_a_table_row = before.rank == min(ranks) or after.rank == max(ranks)
        is_clear_of_the_edges = between[0] in inner and between[-1] in inner
        return before.message == after.message and is_clear_of_the_edges and not cuts_a_table_row

    def _mismatch(
        self, rule: str, kind: str, explanation: str, words: list[SentWord], rows: list[int]
    ) -> Mismatch:
        lines = sorted({word.line for word in words})
        top, shown = len(self._view.history), excerpt(self._rows, rows)
        return Mismatch(
            rule,
            kind,
            explanation,
            lines=[self._source[n].expandtabs(4) for n in lines],
            needles=[word.text for word in words],
            rows=[y - top for y in rows],
            shown=shown,
            expected=[_clipped(line, words) for line in excerpt(self._source, lines)],
        )


def _is_most_of(remains: str, word: str) -> bool:
    is_an_end = word.startswith(remains) or word.endswith(remains)
    return is_an_end or any(remains == word[:n] + word[n + 1 :] for n in range(len(word)))


def _clipped(line: str, words: list[SentWord]) -> str:
    """A paragraph is one line, and only the part around the fault is of interest."""
    line = line.expandtabs(4)
    at = next((line.find(word.text) for word in words if word.text in line), 0)
    start = max(min(at - _LONGEST_SHOWN // 3, len(line) - _LONGEST_SHOWN), 0)
    end = start + _LONGEST_SHOWN
    return "…" * (start > 0) + line[start:end] + "…" * (end < len(line))


def _such_as(words: list[SentWord]) -> str:
    return f"{', such as' if words[1:] else ':'} {quoted(words[0].text)}."
