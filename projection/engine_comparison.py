"""Is it the program, or the terminal? Replays a run on other engines and with other options."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from ..base.errors import PtyscopeError
from ..store.events import TerminalOptions
from .engines.disagreement import Disagreement, first_disagreement
from .engines.engine import MissingEngineError
from .engines.table import ENGINES, Setup
from .playback import Playback


@dataclass(frozen=True, slots=True)
class Comparison:
    first: str
    second: str
    disagreement: Disagreement | None = None
    problem: str | None = None  # why the second could not be tried


def compare_engines(
    run: Playback, engines: Sequence[str], changes: dict[str, Any], xterm: Path | None
) -> Iterator[Comparison]:
    """The first setup against each of the others. With nothing chosen, against all there are."""
    recorded = run.options
    names = list(dict.fromkeys(engines or (["xterm"] if xterm else [])))
    chosen = bool(names or changes)
    if len(names) < 2 and not changes:
        names = ["builtin", *(name for name in names or ENGINES if name != "builtin")]
    setups = [Setup(name, recorded, xterm) for name in names or ["builtin"]]
    if changes:
        setups = setups[:1] + [replace(s, options=replace(recorded, **changes)) for s in setups]
    if not chosen or len(setups) == 1:
        others = (
            {"unicode": "11" if recorded.unicode == "6" else "6"},
            {"reflow_cursor_line": not recorded.reflow_cursor_line},
            {"scroll_on_erase": not recorded.scroll_on_erase},
        )
        setups += [Setup("builtin", replace(recorded, **other)) for other in others]
    for setup in setups[1:]:
        labels = _label(setups[0], recorded), _label(setup, recorded)
        events = run.tracked(run.events(), f"{labels[1]} on")
        try:
            yield Comparison(*labels, first_disagreement(run.recording, (setups[0], setup), events))
        except PtyscopeError as error:
            if chosen or (setup.engine != "xterm" and not isinstance(error, MissingEngineError)):
                raise
            yield Comparison(*labels, problem=str(error))


def _label(setup: Setup, recorded: TerminalOptions) -> str:
    flags = [setup.engine]
    for name, value in asdict(setup.options).items():
        flag = name.replace("_", "-")
        if value != getattr(recorded, name):
            switch = f"--{flag}" if value else f"--no-{flag}"
            flags.append(switch if isinstance(value, bool) else f"--{flag} {value}")
    return " ".join(flags)
