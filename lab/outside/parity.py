"""The same bytes in a real tmux or xterm, stored as a linked run and compared state by state."""

from dataclasses import dataclass, replace
from itertools import chain, zip_longest

from ...audit.run import Run
from ...base.clock import now
from ...index.stores import Store
from ...projection.engines.disagreement import RowPair
from ...projection.positions import END
from ...store.events import Event, Mark
from ...store.formats.timed_events import numbered
from ...store.recording import ListRecording
from .terminals import replay_outside


@dataclass(frozen=True, slots=True)
class StateParity:
    state: str
    rows: list[RowPair]  # the projection's, then the terminal's
    history_rows: int
    outside_history_rows: int | None

    @property
    def same(self) -> bool:
        return not self.rows and self.outside_history_rows in (None, self.history_rows)


def compare_outside(run: Run, terminal: str, store: Store) -> tuple[Run, list[StateParity]]:
    recording = run.recording
    started = replace(
        recording.started,
        source="outside",
        started_at=now(),
        options=run.options,
        linked_run=recording.id,
        lab=None,
        provider=terminal,
        provider_version=None,
    )
    last = recording.event(recording.last_seq)
    events = chain(run.tracked(run.events(), f"{terminal} on"), [Event(0, last.micros, Mark(END))])
    replayed = numbered(started, replay_outside(terminal, started, events))
    (linked,) = store.add(ListRecording(replayed, f"{recording.label}-{terminal}"))
    parities: list[StateParity] = []
    for state in linked.states():
        assert state.observation
        pairs = zip_longest([row.text for row in state.view.screen], state.observation.parser_rows)
        rows = [RowPair(y, *pair) for y, pair in enumerate(pairs) if pair[0] != (pair[1] or "")]
        parities.append(
            StateParity(state.name, rows, state.view.history_rows, state.observation.history_rows)
        )
    return linked, parities
