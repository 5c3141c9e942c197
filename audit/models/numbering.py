"""What the user's markers show at a state: lines that stand twice, never came, or came out of turn."""

from collections import Counter, defaultdict
from itertools import pairwise, takewhile

from ...base.wording import counted, quoted
from ...projection.ledger.records import Copy, Paint
from ...projection.replay import Cause
from ..rule import Context
from ..verdict import Severity
from .faults import DUPLICATED, LOST, OUT_OF_ORDER, Fault, Faults
from .marker_tally import MarkerTally, Sighting
from .markers import Markers, split_number


class Numbering:
    def __init__(self, context: Context) -> None:
        self._replay, self._markers = context.replay, context.shared(Markers)
        self._tally, self._faults = context.shared(MarkerTally), context.shared(Faults)
        self._ledger = context.ledger
        self._printed_by: dict[str, Cause] = {}
        self._blamed: set[str] = set()  # the markers that a fault names already
        self._numbers: dict[str, set[int]] = defaultdict(set)  # all that ever stood, by family
        self._reported: set[tuple[str, str, str]] = set()
        self._faults_read = 0
        if self._markers.given:
            context.ledger.on_paint.append(self._note_where_markers_were_printed)

    def _note_where_markers_were_printed(self, paint: Paint) -> None:
        """By the printed lines, since in the bytes a marker may touch a sequence or be cut in two."""
        for marker in self._markers.find_all(copy.text for copy in paint.printed):
            self._printed_by[marker] = paint.find(marker)

    def look(self, in_order: bool) -> None:
        """After the tally has counted. On the alternate screen, markers may be out of view."""
        known = self._faults.confirmed[self._faults_read :] + self._faults.waiting
        self._faults_read = len(self._faults.confirmed)
        for marker in self._markers.find_all(copy.text for fault in known for copy in fault.copies):
            self._blamed.add(marker)
            if split := split_number(marker):
                self._numbers[split[0]].add(split[1])
        self._find_copies()
        if in_order:
            for family, standing in self._by_family().items():
                self._numbers[family].update(standing)
                self._find_gaps(standing, self._numbers[family])
                self._find_disorder(standing)

    def _find_copies(self) -> None:
        """A given marker is printed once, so any other copy is a fault, whatever made it."""
        tally = self._tally
        doubled = {
            each.marker: each.copy
            for each in tally.recent
            if tally.lines[each.with_its_lead] > 1 and each.marker not in self._blamed
        }
        if doubled:
            self._blamed.update(doubled)
            text = "The output printed {lines} again, and the old copy is still there."
            new = [*doubled.values()]
            fault = self._fault(DUPLICATED, "unexplained", "error", next(iter(doubled)), new, text)
            fault.stale, fault.again = self._older_copies(doubled), new
            self._faults.add_confirmed(fault)

    def _older_copies(self, doubled: dict[str, Copy]) -> list[Copy]:
        wanted, older = dict(doubled), list[Copy]()
        for copy in takewhile(lambda _: wanted, self._ledger.upwards()):
            if found := [
                m for m in self._markers.find(copy.text) if wanted.get(m, copy) is not copy
            ]:
                older.append(copy)
                for marker in found:
                    wanted.pop(marker, None)
        return older[::-1]

    def _by_family(self) -> dict[str, dict[int, Sighting]]:
        families: dict[str, dict[int, Sighting]] = defaultdict(dict)
        tally = self._tally
        on_a_line = Counter(each.copy for each in tally.recent)
        for each in filter(None, (tally.last_before_recent, *tally.recent)):
            is_alone = on_a_line[each.copy] <= 1 and tally.copies[each.marker] == 1
            if is_alone and (split := split_number(each.marker)):
                families[split[0]][split[1]] = each
        return families

    def _find_gaps(self, standing: dict[int, Sighting], seen: set[int]) -> None:
        steps = Counter(after - before for before, after in pairwise(sorted(standing)))
        if not steps or steps.most_common(1)[0][0] != 1:
            return  # these markers do not count one by one
        for before, after in pairwise(sorted(standing)):
            if seen.isdisjoint((before + 1, after - 1)):
                missing = counted(after - before - 1, "line")
                first, second = standing[before], standing[after]
                span = f"from {quoted(first.marker)} to {quoted(second.marker)}"
                text = f"With {missing} missing, the markers go {span}."
                self._add_once(LOST, "gap", first, second, text)

    def _find_disorder(self, standing: dict[int, Sighting]) -> None:
        backwards = [(before, after) for before, after in pairwise(standing) if after < before]
        if 2 * len(backwards) > len(standing):
            return  # a list that counts down
        for before, after in backwards:
            first, second = standing[before], standing[after]
            self._add_once(
                OUT_OF_ORDER,
                "order",
                first,
                second,
                f"{quoted(second.marker)} stands below {quoted(first.marker)}.",
            )

    def _add_once(self, rule: str, kind: str, above: Sighting, below: Sighting, text: str) -> None:
        if (kind, above.marker, below.marker) not in self._reported:
            self._reported.add((kind, above.marker, below.marker))
            copies = [above.copy, below.copy]
            self._faults.add_confirmed(
                self._fault(rule, kind, "warning", below.marker, copies, text)
            )

    def _fault(
        self, rule: str, kind: str, severity: Severity, marker: str, copies: list[Copy], text: str
    ) -> Fault:
        replay = self._replay
        cause = self._printed_by.get(marker) or Cause(replay.drawn_seq, 0, "", replay.drawn_micros)
        return Fault(rule, kind, severity, cause, copies, text, replay.drawn_seq, party="unknown")
