"""What the numbers of the user's markers show at a state: lines that never came, or out of turn."""

from collections import Counter, defaultdict
from itertools import pairwise

from ...projection.replay import Cause, Follower, Replay
from ...store.base.wording import counted
from ...store.events import Event, Output
from ..verdict import Finding, finding
from .markers import Markers, split_number

OUT_OF_ORDER = "rows-out-of-order"


class Numbering(Follower):
    def __init__(self, replay: Replay, markers: Markers) -> None:
        self._replay, self._markers = replay, markers
        self.findings: list[Finding] = []
        self._printed_by: dict[str, Cause] = {}
        self._reported: set[tuple[str, str, str]] = set()

    def after(self, event: Event) -> None:
        if self._markers.given and isinstance(event.payload, Output):
            text = event.payload.data.decode(errors="replace")
            for marker in self._markers.find(text):
                offset = max(event.payload.data.find(marker.encode()), 0)
                self._printed_by[marker] = Cause(event.seq, offset, marker, event.micros)

    def cause_of(self, marker: str) -> Cause:
        """Where a marker was last printed. One that came in pieces goes by the last output."""
        drawn = Cause(self._replay.drawn_seq, 0, "", self._replay.drawn_micros)
        return self._printed_by.get(marker, drawn)

    def look_at(self, lines: list[str], accounted_for: set[str]) -> None:
        families: dict[str, dict[int, tuple[str, str]]] = defaultdict(dict)
        for text in lines:
            found = self._markers.find(text)
            if len(found) == 1 and (split := split_number(found[0])):
                families[split[0]].setdefault(split[1], (found[0], text))
        known = set(filter(None, map(split_number, accounted_for)))
        for family, standing in families.items():
            self._find_gaps(standing, {number for name, number in known if name == family})
            self._find_disorder(standing)

    def _find_gaps(self, standing: dict[int, tuple[str, str]], known: set[int]) -> None:
        steps = Counter(after - before for before, after in pairwise(sorted(standing)))
        if not steps or steps.most_common(1)[0][0] != 1:
            return  # these markers do not count one by one
        for before, after in pairwise(sorted(standing)):
            missing = after - before - 1 - sum(before < number < after for number in known)
            if missing:
                first, second = standing[before][0], standing[after][0]
                what = f"The markers go from {first} to {second}, with {counted(missing, 'line')} missing."
                self._report("rows-lost", "gap", standing[before], standing[after], what)

    def _find_disorder(self, standing: dict[int, tuple[str, str]]) -> None:
        backwards = [(before, after) for before, after in pairwise(standing) if after < before]
        if 2 * len(backwards) > len(standing):
            return  # a list that counts down
        for before, after in backwards:
            what = f"{standing[after][0]} stands below {standing[before][0]}."
            self._report(OUT_OF_ORDER, "order", standing[before], standing[after], what)

    def _report(
        self, rule: str, kind: str, above: tuple[str, str], below: tuple[str, str], what: str
    ) -> None:
        if (kind, above[0], below[0]) not in self._reported:
            self._reported.add((kind, above[0], below[0]))
            cause, shown = self.cause_of(below[0]), self._replay.seq
            lines = [above[1], below[1]]
            self.findings.append(
                finding(rule, kind, cause, lines, what, "warning", shown_seq=shown)
            )
