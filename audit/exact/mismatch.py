"""What a comparison with a reference returns."""

from typing import NamedTuple

_MOST_SHOWN = 12  # rows


class Mismatch(NamedTuple):
    rule: str
    kind: str
    explanation: str
    lines: list[str]  # that are doubled, lost or garbled
    needles: list[str]  # letters by which the ledger finds those lines
    rows: list[int]  # that are wrong. The screen's first is 0, and history is above it
    shown: list[str]
    expected: list[str]


class Comparison(NamedTuple):
    mismatches: list[Mismatch]
    judged: dict[str, str]  # the rules that it had something to judge by, each with what it saw


NOTHING = Comparison([], {})


def excerpt(rows: list[str], wanted: list[int]) -> list[str]:
    """The wanted rows, each with its nearest neighbours that have text, and "⋮" for what is left out."""
    chosen = set(wanted)
    for index in wanted:
        for side in (range(index - 1, index - 4, -1), range(index + 1, index + 4)):
            chosen.update([n for n in side if 0 <= n < len(rows) and rows[n].strip()][:1])
    indexes = sorted(n for n in chosen if 0 <= n < len(rows))
    if len(indexes) > _MOST_SHOWN:
        indexes = indexes[: _MOST_SHOWN // 2] + indexes[-_MOST_SHOWN // 2 :]
    shown: list[str] = []
    for before, index in zip([None, *indexes], indexes, strict=False):
        if before is not None and any(row.strip() for row in rows[before + 1 : index]):
            shown.append("⋮")
        shown.append(rows[index])
    return shown
