"""What a report leads with: each finding, and each failing check that no finding explains."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from ...projection.sequences import SequenceReader, meaning, spell, take_apart
from ...store.events import Output, RendererOutput, RendererResize, Resize
from ...store.recording import Recording
from ..rules.table import RULES
from ..verdict import OUTCOMES, Audit, Check, Finding
from .pictures import Picture

MOST_LINES = 200
_PIECES_BEFORE, _PIECES_AFTER = 3, 4


@dataclass(slots=True)
class Problem:
    address: str
    rule: str
    is_an_error: bool
    accepted: bool
    states: list[int]  # where its check says so, by their place among all states
    finding: Finding | None = None
    check: Check | None = None  # the first, if it has no finding
    pictures: list[Picture] = field(default_factory=list[Picture])

    @property
    def rank(self) -> tuple[bool, bool, int]:
        """Errors first, and what is accepted last."""
        first = self.finding or self.check
        return self.accepted, not self.is_an_error, first.seq if first else 0


def problems_of(audit: Audit, checks: list[list[Check]]) -> list[Problem]:
    seqs = [each[0].seq for each in checks]
    problems: list[Problem] = []
    explained_from: dict[tuple[str, str], int] = {}
    for number, found in enumerate(audit.findings, start=1):
        state = min(bisect_left(seqs, found.seq), len(seqs) - 1)
        for outcome in OUTCOMES[: OUTCOMES.index(found.outcome) + 1]:
            explained_from.setdefault((found.rule, outcome), state)
        is_an_error = found.severity == "error"
        problems.append(
            Problem(f"finding={number}", found.rule, is_an_error, found.accepted, [state], found)
        )
    unexplained: dict[tuple[str, str], Problem] = {}
    for state, check in ((state, check) for state, each in enumerate(checks) for check in each):
        key = check.rule, check.outcome
        if check.outcome in ("fail", "warn") and state < explained_from.get(key, len(checks)):
            address = f"check={check.rule}&outcome={check.outcome}"
            new = Problem(
                address, check.rule, check.outcome == "fail", check.accepted, [], check=check
            )
            unexplained.setdefault(key, new).states.append(state)
    return sorted([*problems, *unexplained.values()], key=lambda problem: problem.rank)


def advice_on(rule: str) -> str:
    return next((each.advice for each in RULES if each.name == rule), "")


def advice_for(found: Finding) -> str:
    """A rule's advice is on repainting. It is of no use where the model's words were printed wrongly."""
    return "" if found.proof == "document" and found.resize_seq is None else found.advice


def summary_of(rule: str) -> str:
    """The first sentence of its page in the manual."""
    pages = (each.__doc__ or "" for each in RULES if each.name == rule)
    return next(pages, "").partition("\n")[0]


def decoded(recording: Recording, found: Finding, scrubbed: bool) -> Iterator[dict[str, Any]]:
    """The guilty byte among its neighbours, or the event that is to blame.

    No byte is guilty of what a host does to it. There the place is only where the fault begins.
    """
    payload = recording.event(found.seq).payload
    if isinstance(payload, Resize | RendererResize):
        what = "the PTY" if isinstance(payload, Resize) else "the renderer"
        sequence = f"resize to {payload.columns}x{payload.rows}"
        yield {"offset": None, "sequence": sequence, "meaning": f"of {what}", "guilty": True}
    if not isinstance(payload, Output | RendererOutput):
        return
    pieces = SequenceReader().read(payload.data)
    at = max((n for n, piece in enumerate(pieces) if piece.offset <= found.offset), default=0)
    for piece in pieces[max(at - _PIECES_BEFORE, 0) : at + _PIECES_AFTER + 1]:
        sequence = spell(piece.text)
        if scrubbed and not (
            piece.is_token and take_apart(piece.text).name and sequence[:3] in ("CSI", "ESC")
        ):
            is_a_control = piece.is_token and take_apart(piece.text).kind == "control"
            sequence = sequence if is_a_control else f"{sequence.split()[0]} …"
        listed = {"offset": piece.offset, "sequence": sequence, "meaning": meaning(piece.text)}
        yield listed | {"begins" if found.proof == "sides" else "guilty": piece is pieces[at]}
