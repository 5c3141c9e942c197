"""What an audit says: a check for each rule at each state, and a finding for each fault."""

import json
import zlib
from collections.abc import Iterable
from typing import Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field, computed_field

Outcome = Literal["pass", "fail", "warn", "not-applicable"]
Severity = Literal["error", "warning"]
Party = Literal["program", "host", "unknown"]
# What shows that a fault is one: a reference, a line that --marker names, or the bytes themselves.
Proof = Literal["scenario", "document", "redraw", "twin", "sides", "marker", "mechanism"]
REFERENCES = {
    "document": "What the model sent",
    "redraw": "What a redraw shows",
    "twin": "What a roomy terminal shows",
}
# From the least grave to the most.
OUTCOMES: tuple[Outcome, ...] = ("not-applicable", "pass", "warn", "fail")


class Judgement(NamedTuple):
    """What a rule saw at one state."""

    outcome: Outcome
    reason: str
    skipped: tuple[str, ...] = ()  # what it did not judge since the state before, and why

    @classmethod
    def passed(cls, reason: str) -> "Judgement":
        return cls("pass", reason)

    @classmethod
    def failed(cls, reason: str) -> "Judgement":
        return cls("fail", reason)

    @classmethod
    def warned(cls, reason: str) -> "Judgement":
        return cls("warn", reason)

    @classmethod
    def not_applicable(cls, reason: str) -> "Judgement":
        return cls("not-applicable", reason)


class _Model(BaseModel):
    model_config = ConfigDict(defer_build=True)


class Check(_Model):
    rule: str
    state: str
    seq: int
    outcome: Outcome
    reason: str
    skipped: list[str] = []  # what the rule did not judge since the state before, and why
    accepted: bool = False

    @property
    def full_reason(self) -> str:
        return f"accepted: {self.reason}" if self.accepted else self.reason


class Place(NamedTuple):
    """Where a line stood, by the ledger's numbers for rows."""

    row: int
    height: int
    text: str


class Occurrence(NamedTuple):
    """One time that the cause of a finding occurred, as a report needs it."""

    seq: int
    shown_seq: int
    lines: list[Place]  # the lost, stale or garbled ones
    again: list[Place]  # the new copies of stale lines
    gone_at: tuple[int, int] | None  # the seq and the byte at which a paint that lost lines began
    offset: int
    sequence: str
    explanation: str


_OF_AN_OCCURRENCE = ("seq", "shown_seq", "offset", "sequence", "explanation")


class Finding(_Model):
    rule: str
    severity: Severity
    kind: str  # of cause, within the rule
    lines: list[str]
    seq: int
    offset: int
    sequence: str
    explanation: str
    proof: Proof | None = None  # every error has one
    shown: list[str] = []  # with a reference: what stands,
    expected: list[str] = []  # and what should stand there
    rows: list[
        int
    ] = []  # that are wrong at `shown_seq`. The screen's first is 0, and history is above
    party: Party = "unknown"
    advice: str = ""
    state: str = ""  # the first that follows the cause
    resize_seq: int | None = None
    shown_seq: int  # where the fault can be seen
    markers: list[str] = []
    markers_guessed: bool = False
    repeats: int = 1
    accepted: bool = False
    occurrences: list[Occurrence] = Field(default=[], exclude=True, repr=False)  # the first few

    @property
    def outcome(self) -> Outcome:
        return "fail" if self.severity == "error" else "warn"

    @property
    def place(self) -> str:
        return f"seq {self.seq}, byte {self.offset}: {self.sequence}"

    def at(self, occurrence: Occurrence) -> "Finding":
        """As if it had happened only that once."""
        own = {name: getattr(occurrence, name) for name in _OF_AN_OCCURRENCE}
        return self.model_copy(update=own | {"lines": [place.text for place in occurrence.lines]})


class Sign(NamedTuple):
    """Of a finding. Most are written up only at the next state."""

    rule: str
    severity: Severity
    seq: int


class MarkerCount(_Model):
    """The numbered marker lines in the active buffer at one state."""

    state: str
    seq: int
    size: str
    buffer: str
    distinct: int
    duplicated: int
    copies: int


class Audit(_Model):
    run: str
    name: str | None
    provider: str | None
    provider_version: str | None
    mode: str | None
    marker: str | None
    counts: list[MarkerCount]
    checks: list[Check]
    findings: list[Finding]
    strict: bool = False  # warnings fail too

    def pack(self) -> bytes:
        """All of it, with the occurrences that its JSON leaves out."""
        whole = self.model_dump(exclude={"passed", "judged"})
        for fields, found in zip(whole["findings"], self.findings, strict=True):
            fields["occurrences"] = found.occurrences
        return zlib.compress(json.dumps(whole).encode())

    @classmethod
    def unpack(cls, packed: bytes) -> "Audit | None":
        """None if it is damaged."""
        try:
            return cls.model_validate(json.loads(zlib.decompress(packed)))
        except (zlib.error, ValueError, TypeError):
            return None

    def fails(self, check: Check) -> bool:
        grave = check.outcome == "fail" or (self.strict and check.outcome == "warn")
        return grave and not check.accepted

    @computed_field
    @property
    def passed(self) -> bool:
        return not any(map(self.fails, self.checks))

    @computed_field
    @property
    def judged(self) -> bool:
        """False if no rule applied anywhere, and so a pass says nothing."""
        return any(check.outcome != "not-applicable" for check in self.checks)


def gravest(findings: Iterable[Finding]) -> Finding:
    """The first error, or else the first warning."""
    return max(findings, key=lambda found: OUTCOMES.index(found.outcome))
