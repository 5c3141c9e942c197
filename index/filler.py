"""Follows a replay, and writes its states, lines and checkpoints to the derived tables."""

import json
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from ..base.errors import StoreError
from ..projection.checkpoints import Checkpoint, Checkpointer
from ..projection.replay import Replay
from ..projection.shown_lines import LineCollector, RenderedLine
from ..projection.states import State, StateCollector
from ..store.derived import steps
from ..store.derived.cache import Cache
from ..store.events import Event, ProcessEnded, ProcessStarted
from ..store.sqlite import schema
from ..store.sqlite.database import LOCK_TIMEOUT
from ..store.sqlite.stored_recording import StoredRecording
from . import checkpoints
from .staleness import stamp


class ProjectionFiller:
    def __init__(self, run: StoredRecording, replay: Replay, may_give_up: bool = False) -> None:
        """If it `may_give_up`, a store that is busy or full leaves the tables stale, and is no error."""
        self._run, self._replay, self._derived = run, replay, Cache(run)
        self._may_give_up, self._has_given_up = may_give_up, False
        self._timeout = 1 if may_give_up else LOCK_TIMEOUT
        self._states: list[dict[str, Any]] = []
        self._lines: list[RenderedLine] = []
        self._characters, self._digests, self._digests_from = 0, set[int](), replay.seq + 1
        self._attempt(lambda: self._derived.drop("projection", replay.seq or -1, self._timeout))
        self._line_collector = LineCollector(replay, self._note_line)
        collector_at(replay, run, self._note_state)

    def along(self, events: Iterable[Event]) -> Iterator[Event]:
        return Checkpointer(self._replay, self._keep).along(events)

    def finish(self) -> None:
        """After the replay has finished."""
        self._write(
            lambda: (self._add_the_digests(), stamp(self._run, "projection", self._run.last_seq))
        )

    def _note_line(self, line: RenderedLine) -> None:
        self._lines.append(line)
        self._write_if_enough(len(line.text))

    def _note_state(self, state: State) -> None:
        details = json.dumps(state.details(), ensure_ascii=False)
        row = {"seq": state.seq, "micros": state.micros, "name": state.name}
        self._states.append(row | {"text": state.view.text, "details": details})
        self._write_if_enough(len(self._states[-1]["text"]))

    def _write_if_enough(self, characters: int) -> None:
        self._characters += characters
        if (
            len(self._lines) >= steps.ROWS_AT_A_TIME
            or self._characters >= steps.CHARACTERS_AT_A_TIME
        ):
            self._write()

    def _keep(self, checkpoint: Checkpoint) -> None:
        self._line_collector.begin_afresh()  # a later pass may go on from here
        self._write(self._add_the_digests)
        self._attempt(lambda: checkpoints.keep(self._run, checkpoint, self._timeout))

    def _add_the_digests(self) -> None:
        self._derived.add_line_digests(self._digests_from, self._digests)
        self._digests, self._digests_from = set[int](), self._replay.seq + 1

    def _write(self, and_then: Callable[[], object] = lambda: None) -> None:
        def write() -> None:
            with self._derived.writing(self._timeout):
                self._derived.add(schema.cache_states, self._states)
                self._digests |= self._derived.add_lines([line._asdict() for line in self._lines])
                and_then()

        self._attempt(write)
        self._states, self._lines, self._characters = [], [], 0

    def _attempt(self, write: Callable[[], None]) -> None:
        try:
            if not self._has_given_up:
                write()
        except StoreError:
            if not self._may_give_up:
                raise
            self._has_given_up = True


def collector_at(
    resumed: Replay, run: StoredRecording, found: Callable[[State], None], in_full: bool = False
) -> StateCollector:
    collector = StateCollector(resumed, run.started.lab, found, in_full)
    for event in run.of_kind(ProcessStarted.kind, ProcessEnded.kind):
        if event.seq <= resumed.seq:
            collector.after(event)
    resumed.follow(collector)
    return collector
