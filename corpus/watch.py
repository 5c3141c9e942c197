"""Follows tmux panes, or a run that is being recorded, and tells of each change of activity."""

import shlex
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ..base.clock import now
from ..base.errors import PtyscopeError
from ..projection.playback import Playback
from ..projection.terminal import View
from .detect.activity import Dialog, Reason
from .detect.debouncer import Debouncer
from .detect.tmux_panes import Tmux, TmuxError, commands_under
from .tools import CorpusTools

ENDED = "ended"
_BETWEEN_LOOKS = 0.1
_BETWEEN_PROCESS_LISTS = 1.0


@dataclass(frozen=True, slots=True)
class Change:
    time: str
    id: str  # of the pane or the run
    name: str
    agent: str
    state: str  # an activity, or "ended"
    previous: str | None
    rule: str | None = None
    reason: Reason | None = None
    dialog: Dialog | None = None


class _Look(NamedTuple):
    id: str
    name: str
    agent: str
    text: str
    title: str


def watch_panes(
    targets: Sequence[str],
    socket: Path | None,
    agent: str | None,
    tools: CorpusTools,
    debounce: float,
    say: Callable[[str], None],
) -> Iterator[Change]:
    """Until the panes that were named have gone, or else the server."""
    tmux = Tmux(socket)
    tmux.panes()  # from here on, a server that does not answer has ended
    wanted = {tmux.id_of(target) for target in targets}
    return _changes(_looks_at_panes(tmux, wanted, agent, tools, say), tools, debounce)


def watch_run(
    run: Playback, views: Iterator[View], agent: str | None, tools: CorpusTools, debounce: float
) -> Iterator[Change]:
    """`views` gives its screen as it is now, for as long as it is being recorded."""
    started, label = run.recording.started, run.recording.label
    named = started.provider if (started.provider or "") in tools.book else None
    with suppress(ValueError):
        named = named or tools.book.agent_of(shlex.split(started.command or ""))
    if not (agent := agent or named):
        raise PtyscopeError(f"{label} does not say which agent it runs; give --agent")
    looks = ([_Look(run.id or "", label, agent, view.text, view.title)] for view in views)
    return _changes(looks, tools, debounce)


def _looks_at_panes(
    tmux: Tmux, wanted: set[str], agent: str | None, tools: CorpusTools, say: Callable[[str], None]
) -> Iterator[list[_Look]]:
    agents: dict[int, str | None] = {}  # by the pane's process
    listed_at = None
    with suppress(TmuxError):
        while panes := [pane for pane in tmux.panes() if pane.id in wanted or not wanted]:
            if listed_at is None or time.monotonic() - listed_at > _BETWEEN_PROCESS_LISTS:
                agents = {
                    pid: next(filter(None, map(tools.book.agent_of, commands)), None)
                    for pid, commands in commands_under([pane.pid for pane in panes]).items()
                }
                if listed_at is None and not (agent or any(agents.values())):
                    say(
                        "no pane runs a known agent yet; name one with --agent if it is hidden, as by ssh"
                    )
                listed_at = time.monotonic()
            looks: list[_Look] = []
            for pane in panes:
                found = agents.get(pane.pid)
                if chosen := (agent or found) if wanted else (found or agent):
                    with suppress(TmuxError):  # it has just been closed
                        looks.append(
                            _Look(pane.id, pane.place, chosen, tmux.screen(pane), pane.title)
                        )
            yield looks


def _changes(
    rounds: Iterator[list[_Look]], tools: CorpusTools, debounce: float
) -> Iterator[Change]:
    followed: dict[tuple[str, str], tuple[_Look, Debouncer]] = {}

    def ends(keys: set[tuple[str, str]]) -> Iterator[Change]:
        for key in sorted(keys):
            look, debouncer = followed.pop(key)
            previous = debouncer.told and debouncer.told.state
            yield Change(now(), look.id, look.name, look.agent, ENDED, previous)

    for looks in rounds:
        yield from ends(followed.keys() - {(look.id, look.agent) for look in looks})
        for look in looks:
            _, debouncer = followed.get((look.id, look.agent)) or (look, Debouncer(debounce))
            followed[look.id, look.agent] = look, debouncer
            found, told = tools.detect(look.agent, look.text, look.title), debouncer.told
            if debouncer.is_news(found, time.monotonic()):
                who, previous = (look.id, look.name, look.agent), told and told.state
                yield Change(
                    now(), *who, found.state, previous, found.rule, found.reason, found.dialog
                )
        time.sleep(_BETWEEN_LOOKS)
    yield from ends(set(followed))
