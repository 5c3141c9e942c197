"""Cuts a recording down to a minimal one with the same finding.

First it takes a window that ends just after the fault, and widens that until the fault is in it. Then
it drops events, and then single sequences.
"""

import time
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from ....base.errors import RefusedError
from ....projection.identity import key_of, outline_of
from ....projection.sequences import SequenceReader
from ....store.events import (
    Event,
    Foreground,
    Input,
    Mark,
    OptionsChanged,
    Origin,
    Output,
    Payload,
    ProcessEnded,
    ProcessStarted,
    Reset,
    Resize,
    RunStarted,
    TerminalOptions,
)
from ....store.formats.timed_events import numbered
from ....store.recording import ListRecording, Recording
from ...auditor import audit
from ...options import AuditOptions
from ...origin import with_notes
from ...verdict import Finding

_LEAD_IN = 100_000
_LONG_RUN, _FIRST_WINDOW = 2000, 32  # in events
_AFTER_THE_FAULT = (0, 1, 50)  # events; most of what follows a fault has no part in it


class OutOfTimeError(Exception):
    pass


class NotInACastError(RefusedError):
    pass


class _Atom(NamedTuple):
    event: int
    micros: int
    content: str | Payload  # some output, or another event whole


class Shrinker:
    """The best so far is always a valid result."""

    def __init__(
        self,
        recording: Recording,
        options: TerminalOptions,
        target: Finding,
        known: Iterable[Finding],
        chosen: AuditOptions,
        deadline: float,
    ) -> None:
        """`known` are the run's findings. A result may have no other kind of fault than those."""
        self._recording, self._options = recording, recording.started.as_replayed_with(options)
        self._target, self._deadline = target, deadline
        self._chosen = chosen
        self._known = {(f.rule, severity) for f in known for severity in (f.severity, "warning")}
        self._made_up: set[tuple[str, str]] = set()  # the other kinds that the best so far has
        self._tried: set[int] = set()  # dropping any one of several like atoms comes to the same
        self._started = self._header_at(0)
        self._lines = {_identity(line) for line in target.lines}
        self._best: list[_Atom] = []
        self._needs_a_resize = self._needs_a_whole_copy = False
        self.has_cut = False

    @property
    def result(self) -> Recording:
        """What cutting could not get rid of is left unjudged by whoever audits it."""
        return with_notes(self._build(self._best), {rule: "pass" for rule, _ in self._made_up})

    def trials(self) -> Iterator[None]:
        """Yields after each trial. Raises `OutOfTimeError` at the deadline, within a trial too."""
        yield from self._find_a_window()
        for extra in _AFTER_THE_FAULT:
            self._try([atom for atom in self._best if atom.event <= self._target.shown_seq + extra])
            yield
        yield from self._reduce(self._best)
        self._best = [piece for atom in self._best for piece in _split(atom)]
        yield from self._reduce(self._best)
        size = -1
        while size != len(self._best):  # one cut may have made way for another
            size = len(self._best)
            yield from self._reduce(self._best, largest=2)

    def _find_a_window(self) -> Iterator[None]:
        recording, target = self._recording, self._target
        whole = (0, recording.last_seq)
        for first, last in [*self._windows(), whole]:
            self._started = self._header_at(first)
            atoms = list(_atoms(self._in_time(recording.events(first, last))))
            findings = self._findings(atoms)
            if same := list(filter(self._is_the_same, findings)):
                after_a_resize = target.resize_seq is not None
                self._needs_a_resize = after_a_resize and not self._holds_unresized(atoms)
                if (
                    (first, last) == whole
                    or self._needs_a_resize
                    or not after_a_resize
                    or not first
                ):
                    self._best, self.has_cut = atoms, (first, last) != whole
                    self._made_up = self._unknown_among(findings)
                    self._needs_a_whole_copy = any(map(_has_a_whole_copy, same))
                    return
            yield
        raise NotInACastError(
            f"{target.rule} is not found in what a cast can hold; "
            "share `ptyscope export --format events` instead"
        )

    def _windows(self) -> Iterator[tuple[int, int]]:
        if self._recording.last_seq > _LONG_RUN:
            cause, size = self._target.resize_seq or self._target.seq, _FIRST_WINDOW
            last = self._target.shown_seq + _AFTER_THE_FAULT[-1]
            while size < cause:
                yield cause - size, last
                size *= 4
            if last < self._recording.last_seq:
                yield 0, last

    def _header_at(self, seq: int) -> RunStarted:
        resizes = [
            event.payload for event in self._recording.of_kind(Resize.kind) if event.seq < seq
        ]
        size = (
            resizes[-1] if resizes and isinstance(resizes[-1], Resize) else self._recording.started
        )
        origin = Origin(self._chosen.marker) if self._chosen.marker else None
        between = self._recording.started.between
        return RunStarted(
            size.columns, size.rows, options=self._options, origin=origin, between=between
        )

    def _in_time(self, events: Iterable[Event]) -> Iterator[Event]:
        for event in events:
            if time.monotonic() >= self._deadline:
                raise OutOfTimeError
            yield event

    def _findings(self, atoms: list[_Atom]) -> list[Finding]:
        return audit(self._build(atoms), chosen=self._chosen, track=self._in_time).findings

    def _reduce(self, atoms: list[_Atom], largest: int | None = None) -> Iterator[None]:
        """Drop ever smaller runs of atoms, keeping each cut that keeps the finding."""
        size = min(len(atoms), 2 * (largest or len(atoms)))
        while size > 1:
            size, start = (size + 1) // 2, 0
            while start < len(atoms):
                rest = atoms[:start] + atoms[start + size :]
                if self._try(rest):
                    atoms = rest
                else:
                    start += size
                yield

    def _try(self, atoms: list[_Atom]) -> bool:
        identity = hash(tuple((atom.event, str(atom.content)) for atom in atoms))
        if identity in self._tried:
            return False
        self._tried.add(identity)
        findings = self._findings(atoms) if 0 < len(atoms) < len(self._best) else []
        made_up = self._unknown_among(findings)
        better = any(map(self._is_the_same, findings)) and made_up <= self._made_up
        if better and self._needs_a_resize:
            better = not self._holds_unresized(atoms)
        if better:
            self._best, self._made_up, self.has_cut = atoms, made_up, True
        return better

    def _unknown_among(self, findings: list[Finding]) -> set[tuple[str, str]]:
        others = (found for found in findings if found.rule != self._target.rule)
        return {(found.rule, found.severity) for found in others} - self._known

    def _holds_unresized(self, atoms: list[_Atom]) -> bool:
        """If the fault is there with no resize too, then the resize is not its cause."""
        unresized = [atom for atom in atoms if not isinstance(atom.content, Resize)]
        return any(found.rule == self._target.rule for found in self._findings(unresized))

    def _is_the_same(self, found: Finding) -> bool:
        """By the same mechanism, to one of the same lines. Or cutting could make a new fault."""
        if _mechanism(found) != _mechanism(self._target):
            return False
        if self._needs_a_whole_copy and not _has_a_whole_copy(found):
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


def _has_a_whole_copy(found: Finding) -> bool:
    """The audit knows a doubled line by a part of it. The reader of a result must see it twice."""
    again = "".join(
        key_of(place.text) for occurrence in found.occurrences for place in occurrence.again
    )
    return any(key in again for key in map(key_of, found.lines) if key)


def _identity(line: str) -> str:
    return key_of(line) or outline_of(line)


def _split(atom: _Atom) -> list[_Atom]:
    if not isinstance(atom.content, str):
        return [atom]
    return [atom._replace(content=p.text) for p in SequenceReader().read(atom.content.encode())]


def _atoms(events: Iterable[Event]) -> Iterator[_Atom]:
    """One for each event. A sequence that a read has cut goes to the event in which it ends."""
    reader = SequenceReader()
    for event in events:
        payload = event.payload
        if isinstance(payload, Output):
            if text := "".join(piece.text for piece in reader.read(payload.data)):
                yield _Atom(event.seq, event.micros, text)
        elif isinstance(payload, Input):
            yield _Atom(event.seq, event.micros, payload.without_text())
        elif isinstance(payload, ProcessStarted):
            yield _Atom(event.seq, event.micros, ProcessStarted())
        elif isinstance(
            payload, Resize | Reset | OptionsChanged | Mark | ProcessEnded | Foreground
        ):
            yield _Atom(event.seq, event.micros, payload)
