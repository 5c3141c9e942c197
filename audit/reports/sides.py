"""The picture of a host's fault: the PTY's lines beside the renderer's, with what differs marked."""

from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher

from ...projection.terminal import Terminal
from .locations import Line, lines_of, squeezed
from .panel import Panel

_HISTORY_COMPARED = 5000
_SHORTEST_PIECE = 4  # of a line; a dropped read may begin or end within one


def compare(pty: Terminal, real: Terminal, named: Sequence[str], left: Panel, right: Panel) -> None:
    """Differences in lines other than the `named` ones belong to another finding, or to a lag."""
    sent, shown = lines_of(pty, _HISTORY_COMPARED), lines_of(real, _HISTORY_COMPARED)
    matcher = SequenceMatcher(None, _texts(sent), _texts(shown), autojunk=False)
    changes = [change[1:] for change in matcher.get_opcodes() if change[0] != "equal"]
    wanted = set(map(squeezed, named))
    own = [(a, b, c, d) for a, b, c, d in changes if _holds_any(sent[a:b] + shown[c:d], wanted)]
    in_the_pty, in_the_renderer = Counter(_texts(sent)), Counter(_texts(shown))
    for a, b, c, d in own or changes:
        for line in sent[a:b]:
            is_elsewhere = in_the_renderer[line.text] >= in_the_pty[line.text]
            left.mark(line.rows, "moved" if is_elsewhere else "differs" if c < d else "lost")
        if c == d and any(left.roles[line.rows.start] == "lost" for line in sent[a:b]):
            # As the findings count them: each text once, and none that is only a border.
            lacking = {line.text for line in sent[a:b] if left.roles[line.rows.start] == "lost"}
            count = sum(any(map(str.isalnum, text)) for text in lacking)
            right.gaps[shown[c - 1].rows.stop if c else -real.history_rows] = count
            for panel, lines in (
                (left, sent[a - 1 : a] + sent[b : b + 1]),
                (right, shown[max(c - 1, 0) : c + 1]),
            ):
                panel.mark((y for line in lines for y in line.rows), "neighbour")
        for line in shown[c:d]:
            if not in_the_pty[line.text]:
                right.mark(line.rows, "differs")
            elif in_the_renderer[line.text] <= in_the_pty[line.text]:
                right.mark(line.rows, "moved")
    added = {line.text for _, _, c, d in own or changes for line in shown[c:d]}
    _mark_copies(
        {text for text in added if in_the_renderer[text] > in_the_pty[text] > 0},
        sent,
        shown,
        left,
        right,
    )
    left.frame(pty)
    right.frame(real)


def _mark_copies(
    doubled: set[str], sent: list[Line], shown: list[Line], left: Panel, right: Panel
) -> None:
    due = Counter(line.text for line in sent if line.text in doubled)
    left.mark((y for line in sent if line.text in doubled for y in line.rows), "old")
    for line in shown:
        if line.text in doubled:
            right.mark(line.rows, "old" if due[line.text] > 0 else "new")
            due[line.text] -= 1


def _texts(lines: list[Line]) -> list[str]:
    return [line.text for line in lines]


def _holds_any(lines: list[Line], wanted: set[str]) -> bool:
    whole = "".join(_texts(lines))
    return any(len(text) >= _SHORTEST_PIECE and text in whole for text in wanted)
