"""Cuts a recording down to a minimal one with the same finding: by events, then by sequences."""

from collections.abc import Callable, Iterator
from itertools import groupby
from typing import NamedTuple

from ...projection.identity import key_of
from ...projection.sequences import SequenceReader
from ...store.base.errors import RefusedError
from ...store.events import Input, Output, Payload, Reset, Resize, RunStarted, TerminalOptions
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
        self._original = "".join(map(key_of, target.lines))
        self._best = list(_atoms(recording))
        if not self._holds(self._best):
            raise RefusedError(
                f"{target.rule} is not found in what a cast can hold; "
                "if it rests on the lab's marker, give that with --marker"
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
        self._best = atoms if better else self._best
        return better

    def _holds(self, atoms: list[_Atom]) -> bool:
        return any(map(self._is_the_same, audit(self._build(atoms), chosen=self._chosen).findings))

    def _is_the_same(self, found: Finding) -> bool:
        """With one of the same lines, or cutting could make a new fault of the same kind."""
        target = self._target
        if (found.rule, found.kind, found.severity) != (target.rule, target.kind, target.severity):
            return False
        if found.rule not in ("rows-lost", "rows-duplicated", "history-wiped"):
            return True
        return any(
            len(key := key_of(line)) >= min(len(self._original), 6) and key in self._original
            for line in found.lines
        )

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


def _atoms(recording: Recording) -> Iterator[_Atom]:
    reader = SequenceReader()
    for event in recording.events():
        payload = event.payload
        if isinstance(payload, Output):
            yield from (_Atom(event.seq, event.micros, p.text) for p in reader.read(payload.data))
        elif isinstance(payload, Reset):
            yield _Atom(event.seq, event.micros, "\x1bc")
        elif isinstance(payload, Resize) or (isinstance(payload, Input) and not payload.withheld):
            yield _Atom(event.seq, event.micros, payload)
