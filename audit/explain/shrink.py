"""Cuts a recording down to a minimal one with the same finding: by events, then by sequences."""

from collections.abc import Callable, Iterator
from itertools import groupby
from typing import NamedTuple

from ...projection.identity import key_of, outline_of
from ...projection.sequences import SequenceReader
from ...store.base.errors import RefusedError
from ...store.events import (
    Input,
    Mark,
    Output,
    Payload,
    ProcessEnded,
    Reset,
    Resize,
    RunStarted,
    TerminalOptions,
)
from ...store.formats.timeline import numbered
from ...store.recording import ListRecording, Recording
from ..auditor import audit
from ..options import AuditOptions
from ..verdict import Finding

_LEAD_IN = 100_000


class _Atom(NamedTuple):
    event: int
    micros: int
    content: str | Payload  # a text or a sequence of output, or another event whole


class Shrinker:
    """The best so far is always a valid result."""

    def __init__(
        self, recording: Recording, options: TerminalOptions, target: Finding, chosen: AuditOptions
    ) -> None:
        self._target, self._chosen = target, chosen
        self._started = RunStarted(
            recording.started.columns, recording.started.rows, options=options
        )
        self._lines = {_identity(line) for line in target.lines}
        self._best = list(_atoms(recording))
        if not self._holds(self._best):
            raise RefusedError(
                f"{target.rule} is not found in what a cast can hold; "
                "if it rests on the lab's marker, give that with --marker"
            )
        self._needs_a_resize = target.resize_seq is not None and not self._holds_unresized(
            self._best
        )

    @property
    def result(self) -> Recording:
        return self._build(self._best)

    def trials(self) -> Iterator[None]:
        """Yields after each trial, so that the caller can stop at any time."""
        for extra in (0, 1, 50):  # most of what follows a fault has no part in it
            self._try([atom for atom in self._best if atom.event <= self._target.shown_seq + extra])
            yield
        yield from self._reduce(
            lambda atoms: [list(g) for _, g in groupby(atoms, lambda a: a.event)]
        )
        size = -1
        while size != len(self._best):
            size = len(self._best)
            yield from self._reduce(lambda atoms: [[atom] for atom in atoms])

    def _reduce(self, group: Callable[[list[_Atom]], list[list[_Atom]]]) -> Iterator[None]:
        """Drop ever smaller runs of units, keeping each cut that keeps the finding."""
        units = group(self._best)
        size = len(units)
        while size > 1:
            size, start = (size + 1) // 2, 0
            while start < len(units):
                rest = units[:start] + units[start + size :]
                if self._try([atom for unit in rest for atom in unit]):
                    units = rest
                else:
                    start += size
                yield

    def _try(self, atoms: list[_Atom]) -> bool:
        better = 0 < len(atoms) < len(self._best) and self._holds(atoms)
        if better and self._needs_a_resize:
            better = not self._holds_unresized(atoms)
        self._best = atoms if better else self._best
        return better

    def _holds(self, atoms: list[_Atom]) -> bool:
        return any(map(self._is_the_same, audit(self._build(atoms), chosen=self._chosen).findings))

    def _holds_unresized(self, atoms: list[_Atom]) -> bool:
        """If the fault is there with no resize too, then the resize is not its cause."""
        unresized = self._build([atom for atom in atoms if not isinstance(atom.content, Resize)])
        findings = audit(unresized, chosen=self._chosen).findings
        return any(found.rule == self._target.rule for found in findings)

    def _is_the_same(self, found: Finding) -> bool:
        """By the same mechanism, to one of the same lines. Or cutting could make a new fault."""
        if _mechanism(found) != _mechanism(self._target):
            return False
        names_lines = found.rule.startswith(("rows-", "history-")) and self._lines
        return not names_lines or any(_identity(line) in self._lines for line in found.lines)

    def _build(self, atoms: list[_Atom]) -> Recording:
        timed: list[tuple[int, Payload]] = []
        began = max(atoms[0].micros - _LEAD_IN, 0) if atoms else 0
        for _, group in groupby(atoms, lambda atom: atom.event):
            first, *rest = group
            payload = first.content
            if isinstance(payload, str):
                payload = Output("".join(str(atom.content) for atom in (first, *rest)).encode())
            timed.append((first.micros - began, payload))
        return ListRecording(numbered(self._started, timed), "shrunk")


def _mechanism(found: Finding) -> tuple[object, ...]:
    sequence = "text" if found.sequence.startswith("text") else found.sequence
    return found.rule, found.kind, found.severity, sequence, found.resize_seq is not None


def _identity(line: str) -> str:
    return key_of(line) or outline_of(line)


def _atoms(recording: Recording) -> Iterator[_Atom]:
    reader = SequenceReader()
    for event in recording.events():
        payload = event.payload
        if isinstance(payload, Output):
            yield from (_Atom(event.seq, event.micros, p.text) for p in reader.read(payload.data))
        elif isinstance(payload, Reset):
            yield _Atom(event.seq, event.micros, "\x1bc")
        elif isinstance(payload, Resize | Mark | ProcessEnded) or (
            isinstance(payload, Input) and not payload.withheld
        ):
            yield _Atom(event.seq, event.micros, payload)
