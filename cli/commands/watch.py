from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ...base.errors import PtyscopeError
from ...base.wording import printable
from ..detection import DetectorOptions, answer_in_words, dialog_in_words
from ..options import StoreOptions
from ..output import talk, to_json

if TYPE_CHECKING:
    from collections.abc import Iterator

    from ...corpus.watch import Change


def command(
    store: StoreOptions,
    detection: DetectorOptions,
    run: Annotated[
        str | None, typer.Argument(metavar="[RUN]", help="A run that is being recorded.")
    ] = None,
    pane: Annotated[
        list[str] | None,
        typer.Option(metavar="TARGET", help="Such as %3 or work:1.0. [default: all]"),
    ] = None,
    socket: Annotated[
        Path | None, typer.Option(metavar="PATH", help="The socket of another tmux server.")
    ] = None,
    agent: Annotated[
        str | None, typer.Option(metavar="A", help="Where the program's name does not tell.")
    ] = None,
    debounce: Annotated[
        float, typer.Option(metavar="SECONDS", min=0, help="How long a state must last.")
    ] = 0.5,
    json: Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")] = False,
) -> None:
    """Print each change of an agent's state, in tmux or in a live recording.

    With no RUN it follows each pane of tmux that runs a known agent, new panes too.

    \b
    Examples:
      ptyscope watch
      ptyscope watch --pane work:1.0 --agent claude --json
      ptyscope watch last
    """
    from ...corpus.watch import watch_panes, watch_run

    if run and (pane or socket):
        raise PtyscopeError("give a RUN, or tmux's --pane and --socket, not both")
    tools = detection.tools(agent)
    if run is None:
        _print(watch_panes(pane or [], socket, agent, tools, debounce, talk), json)
        return
    with store.open() as opened:
        live = opened.run(run)
        _print(watch_run(live, live.live_views(), agent, tools, debounce), json)


def _print(changes: "Iterator[Change]", json: bool) -> None:
    for change in changes:
        if json:
            print(to_json(asdict(change)), flush=True)
            continue
        clock = datetime.fromisoformat(change.time).astimezone().strftime("%H:%M:%S")
        answer = answer_in_words(change.state, change.reason, change.rule)
        lines = dialog_in_words(change.dialog) if change.dialog else []
        head = f"{clock}  {printable(change.name)}  {change.agent}  {answer}"
        print(head, *lines, sep="\n          ", flush=True)
