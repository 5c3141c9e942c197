"""What a rule is. `rules/table.py` lists them, and docs/extending.md says how to add one."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, TypeVar

from ..projection.ledger.ledger import Ledger
from ..projection.replay import Cause, Follower, Replay
from ..projection.sequences import spell
from ..projection.sides.translation import is_two_sided
from ..store.events import Input, LabPlan, Observation
from ..store.recording import Recording
from .evidence import Evidence
from .options import AuditOptions
from .verdict import Finding, Judgement, Party, Severity

Model = TypeVar("Model")


class Context:
    """The run that is being audited. Rules read it, and never write to it."""

    def __init__(self, recording: Recording, replay: Replay, chosen: AuditOptions) -> None:
        self.recording, self.replay, self.chosen = recording, replay, chosen
        self.plan: LabPlan | None = recording.started.lab
        self.keys_recorded = any(recording.of_kind(Input.kind))
        self.untimed = recording.event(recording.last_seq).micros == 0  # as raw output is
        self.two_sided = is_two_sided(recording)
        self.has_a_renderer = self.two_sided or any(recording.of_kind(Observation.kind))
        self.ledger = Ledger(replay)
        replay.follow(self.ledger)
        self._models: dict[object, Any] = {}

    def shared(self, model: Callable[["Context"], Model]) -> Model:
        """The one instance of a model that several rules ask. It follows the replay before them."""
        if model not in self._models:
            self._models[model] = instance = model(self)
            if isinstance(instance, Follower):
                self.replay.follow(instance)
        return self._models[model]


class Rule(Follower, ABC):
    """Follows the replay, reports findings, and gives a judgement at each state.

    A subclass's docstring is its page in the manual. An error that it reports fails the next state,
    and a warning warns there, whatever `judge` says.
    """

    name: ClassVar[str]
    advice: ClassVar[str] = ""  # how such a fault is fixed
    party: ClassVar[Party] = "program"  # who is at fault, unless a finding says otherwise

    def __init__(self, context: Context) -> None:
        self.context, self.replay, self.ledger = context, context.replay, context.ledger
        self.findings: list[Finding] = []
        self.repeated: list[Finding] = []  # since the state before

    @abstractmethod
    def judge(self, seen: Evidence) -> Judgement:
        """Called at each mark, and at the end. A rule passes only what it has looked at."""

    def report(
        self,
        kind: str,
        cause: Cause,
        explanation: str,
        lines: list[str],
        severity: Severity = "error",
        shown_seq: int = 0,
        **details: Any,
    ) -> Finding:
        """`kind` tells this cause from the rule's others. `details` are more fields of `Finding`."""
        party = self.party
        # A probe's log holds what the renderer got, which the host may have changed.
        if party == "program" and self.context.recording.started.source == "probe":
            party = "unknown"
        details = {"party": party, "advice": self.advice} | details
        found = Finding(
            rule=self.name,
            severity=severity,
            kind=kind,
            lines=lines,
            seq=cause.seq,
            offset=cause.offset,
            sequence=spell(cause.piece) if cause.piece else kind,
            explanation=explanation,
            shown_seq=max(shown_seq, cause.seq),
            **details,
        )
        self.findings.append(found)
        return found

    def blame_the_host(self, seen: Evidence, reason: str, lines: Sequence[str] = ()) -> Judgement:
        """Fail a state for what only a host can get wrong. The first such failure is a finding."""
        if earlier := next((found for found in self.findings if found.kind == "state"), None):
            earlier.repeats += 1
        else:
            state = seen.state
            cause = Cause(state.seq, 0, "", state.micros)
            self.report("state", cause, f"{reason[0].upper()}{reason[1:]}.", [*lines], party="host")
        return Judgement.failed(reason)

    def repeat(self, found: Finding) -> None:
        """The cause of a finding has occurred again. That counts against the next state too."""
        found.repeats += 1
        if not self.repeated or self.repeated[-1] is not found:
            self.repeated.append(found)
