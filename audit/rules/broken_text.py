"""broken-text: U+FFFD where a character was split."""

import re

from ...base.control_sequences import CSI
from ...projection.replay import Cause
from ...store.events import Event, Output
from ..evidence import Evidence
from ..rule import Context, Rule
from ..verdict import Finding, Judgement

_REPLACEMENT = "\ufffd".encode()
_SEQUENCES = rf"[\r\n]*(?:{CSI}[\r\n]*)+".encode()
_CUT_SHORT = rb"(?:[\xc2-\xdf]|[\xe0-\xef][\x80-\xbf]?|[\xf0-\xf4][\x80-\xbf]{0,2})"
_SPLIT_BY_A_SEQUENCE = re.compile(rb"(?=[\xc2-\xf4])" + _CUT_SHORT + _SEQUENCES + rb"[\x80-\xbf]")
_HALVES = re.compile(_REPLACEMENT + b"(?=(" + _SEQUENCES + b")?" + _REPLACEMENT + b")")
_WHY = {
    "split-by-a-sequence": "the program wrote a control sequence between its bytes",
    "decoded-in-halves": "each half of its bytes was decoded on its own, before it reached the log",
}


class BrokenText(Rule):
    """U+FFFD shows where a character was split (a warning).

    Either a control sequence was written between its bytes, or each half was decoded on its own. Any other
    U+FFFD may be meant, and binary output is not text that was split.
    """

    name = "broken-text"
    party = "unknown"
    advice = (
        "Decode output as one stream, not chunk by chunk, and write a character's bytes together."
    )

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._by_kind: dict[str, Finding] = {}
        self._last: tuple[Event, bytes] | None = None

    def judge(self, seen: Evidence) -> Judgement:
        if not seen.has_text:
            return Judgement.not_applicable("the terminal holds no text")
        return Judgement.passed("none since the state before")

    def after(self, event: Event) -> None:
        if not isinstance(event.payload, Output) or not (data := event.payload.data):
            return
        last, self._last = self._last, (event, data)
        if not self.replay.terminal.met_a_replacement:
            return
        tail = last[1][-32:] if last else b""
        joined = tail + data
        if _REPLACEMENT in joined:
            kind, pattern = "decoded-in-halves", _HALVES
        elif 0 < joined.decode(errors="replace").count("\ufffd") < max(len(joined) // 8, 8):
            kind, pattern = "split-by-a-sequence", _SPLIT_BY_A_SEQUENCE
        else:
            return
        match = next((m for m in pattern.finditer(joined) if _is_new_and_split(m, len(tail))), None)
        if match and kind in self._by_kind:
            self.repeat(self._by_kind[kind])
        elif match:
            offset = match.start() - len(tail)
            where, offset = (
                (last[0], offset + len(last[1])) if last and offset < 0 else (event, offset)
            )
            lines = [
                line for line in self.replay.terminal.view(history=False).lines if "\ufffd" in line
            ]
            explanation = f"A character was split and shows as U+FFFD: {_WHY[kind]}."
            cause = Cause(where.seq, offset, "\ufffd", where.micros)
            self._by_kind[kind] = self.report(
                kind, cause, explanation, lines[:5], "warning", event.seq
            )


def _is_new_and_split(match: re.Match[bytes], read_begins: int) -> bool:
    """A file may hold two U+FFFD in a row. Halves have a sequence, or the end of a read, between them."""
    if match.re is not _HALVES:
        return match.end() > read_begins
    between = match[1] or b""
    return match.end() + len(between) >= read_begins if between else match.end() == read_begins
