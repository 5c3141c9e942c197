"""POS: a mark's name, a seq, a time such as 12.5s, or end."""

import re

from ..base.errors import PtyscopeError
from ..store.events import LATEST_MICROS, Mark
from ..store.recording import Recording

END = "end"
_UNITS = {"ms": 1e3, "s": 1e6, "m": 6e7}


def marks(recording: Recording) -> list[tuple[str, int]]:
    events = recording.of_kind(Mark.kind)
    return [(e.payload.name, e.seq) for e in events if isinstance(e.payload, Mark)]


def resolve(recording: Recording, position: str | int | None) -> int:
    """The seq of the last event that a position includes. Of marks with one name, the last.

    None is the end of the run, even where a mark is named "end".
    """
    if position is None:
        return recording.last_seq
    text = str(position)
    if re.fullmatch("[0-9]{1,18}", text) and int(text) <= recording.last_seq:
        return int(text)
    named = dict(marks(recording))
    if text in named:
        return named[text]
    plan = recording.started.lab
    if plan and text in plan.states:
        reached = f'its last state is "{list(named)[-1]}"' if named else "it has no state"
        raise PtyscopeError(f'{recording.label} never reached its state "{text}"; {reached}')
    if text == END:
        return recording.last_seq
    if time := re.fullmatch(r"([0-9]+\.?[0-9]*|\.[0-9]+)(ms|s|m)", text):
        return recording.seq_at(round(min(float(time[1]) * _UNITS[time[2]], LATEST_MICROS)))
    choices = f"a mark ({', '.join(list(named)[:40])}), " if named else ""
    raise PtyscopeError(
        f'{recording.label} has no position "{text}"; '
        f"give {choices}a seq up to {recording.last_seq}, a time such as 12.5s, or end"
    )
