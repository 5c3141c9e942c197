"""input-delivered."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from ...base.keys import in_plain_spelling
from ...base.terminal_queries import without_replies
from ...base.wording import counted, quoted
from ...projection.replay import Cause
from ...projection.sides.alignment import SLACK
from ...store.events import Event, Input, InputGiven, ProcessEnded
from ...store.recording import Recording
from ..evidence import Evidence
from ..rule import Context, Rule
from ..verdict import Finding, Judgement

# What a sound host may send in place of what xterm.js does, in plain spelling.
_OTHER_SPELLINGS = {
    b"\x1b[H": (b"\x1b[1~",),
    b"\x1b[F": (b"\x1b[4~",),
    b"\x1b[Z": (b"\t",),
}
_A_NEW_LINE = (b"\x1b\r", b"\\\r", b"\n")  # which hosts make of Shift+Enter, for agents
_IN_CURSOR_MODE = re.compile(rb"\x1bO(?=[A-DHF])")
_LONGEST_QUOTE = 40


class _Fault(NamedTuple):
    kind: str
    given: InputGiven
    arrived: bytes


class InputDelivered(Rule):
    """A key, a text or a paste that the lab gave to the page did not reach the PTY, once and unchanged.

    A key may come in the spelling of the kitty keyboard protocol, and Shift+Enter as any of the sequences
    that agents take for a new line. What a host types by itself is no fault.
    """

    name = "input-delivered"
    party = "host"
    advice = (
        "Let keys reach the terminal while it has the focus, and listen to its onData once. Write all of a "
        "long paste to the PTY, as UTF-8."
    )

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.has_work = any(context.recording.of_kind(InputGiven.kind))
        self._outcomes = dict(_follow(context.recording)) if self.has_work else {}
        self._by_kind: dict[str, tuple[Finding, list[_Fault]]] = {}
        self._judged = 0

    def after(self, event: Event) -> None:
        self._judged += event.seq in self._outcomes
        if fault := self._outcomes.get(event.seq):
            if fault.kind in self._by_kind:
                self.repeat(self._by_kind[fault.kind][0])
            else:
                cause = Cause(event.seq, 0, "", event.micros)
                self._by_kind[fault.kind] = self.report(fault.kind, cause, "", []), []
            self._by_kind[fault.kind][1].append(fault)

    def finish(self) -> None:
        for found, faults in self._by_kind.values():
            what = ", ".join(dict.fromkeys(_name_of(fault.given) for fault in faults))
            how = _in_its_place(faults[0].given.data, faults[0].arrived)
            found.explanation = {
                "dropped": f"The PTY got nothing of what the page was given: {what}.",
                "repeated": f"The PTY got twice what the page was given once: {what}.",
                "changed": f"The host changed what the page was given: {what}. {how}",
            }[found.kind]

    def judge(self, seen: Evidence) -> Judgement:
        judged, self._judged = self._judged, 0
        if not judged:
            return Judgement.not_applicable("no page was given input since the state before")
        return Judgement.passed(f"the PTY got {counted(judged, 'key, text or paste')} as given")


def _follow(recording: Recording) -> Iterator[tuple[int, _Fault | None]]:
    """For each input that can be judged, by its seq. It may come late, but not out of turn."""
    given = [
        (e, e.payload)
        for e in recording.of_kind(InputGiven.kind)
        if isinstance(e.payload, InputGiven)
    ]
    typed = [
        (e.seq, e.payload) for e in recording.of_kind(Input.kind) if isinstance(e.payload, Input)
    ]
    typed = [(seq, keys) for seq, keys in typed if keys.source != "terminal"]
    pieces = [_plain(without_replies(keys.data)) for _, keys in typed]
    got, starts, seqs = b"".join(pieces), [0, *accumulate(map(len, pieces))], [s for s, _ in typed]
    ends = [*recording.of_kind(ProcessEnded.kind), recording.event(recording.last_seq)]
    place = 0
    for number, (event, each) in enumerate(given):
        following = given[number + 1][0].seq if given[number + 1 :] else recording.last_seq
        first, last = bisect_left(seqs, event.seq), bisect_left(seqs, following)
        place = max(place, starts[first])
        spelling = next((s for s in _spellings(each) if got.startswith(s, place)), None)
        arrived = got[place : starts[last]]
        if spelling and len(spelling) > len(arrived) and given[number + 1 :]:
            # It was late, unless those bytes begin the next key, as Escape begins an arrow.
            later = _spellings(given[number + 1][1])
            if got.startswith(later, place) and not got.startswith(later, place + len(spelling)):
                spelling = None
        if spelling:
            is_twice = arrived == 2 * spelling
            yield event.seq, _Fault("repeated", each, arrived) if is_twice else None
            place += len(spelling)
            continue
        place += len(arrived)
        is_too_late = any(0 <= end.micros - event.micros < SLACK for end in ends)
        if not (is_too_late or any(keys.withheld for _, keys in typed[first:last])):
            yield event.seq, _Fault("changed" if arrived else "dropped", each, arrived)


def _plain(keys: bytes) -> bytes:
    return _IN_CURSOR_MODE.sub(b"\x1b[", in_plain_spelling(keys))


def _spellings(given: InputGiven) -> tuple[bytes, ...]:
    data = _plain(given.data)
    breaks_the_line = data == b"\r" and "shift" in (given.key or "").lower()
    return data, *(_A_NEW_LINE if breaks_the_line else _OTHER_SPELLINGS.get(data, ()))


def _name_of(given: InputGiven) -> str:
    if given.how == "paste":
        return f"a paste of {counted(len(given.data), 'byte')}"
    return given.key or f"the text {_quoted(given.data)}"


def _in_its_place(due: bytes, arrived: bytes) -> str:
    same = next(
        (n for n, (a, b) in enumerate(zip(due, arrived, strict=False)) if a != b), len(arrived)
    )
    if same == len(arrived):
        return f"The PTY got only the first {counted(same, 'byte')}."
    return f"From byte {same} on, the PTY got {_quoted(arrived[same:])} for {_quoted(due[same:])}."


def _quoted(data: bytes) -> str:
    text = data.decode(errors="replace")
    return quoted(repr(text[:_LONGEST_QUOTE])[1:-1] + "…" * (len(text) > _LONGEST_QUOTE))
