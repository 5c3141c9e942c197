import os
import sys
from typing import Annotated

import typer

from ...base.wording import printable
from ..options import ReplayOptions, RunName
from ..output import talk


def command(
    source: ReplayOptions,
    run: RunName = "last",
    at: Annotated[str, typer.Option("--at", "--from", metavar="POS", help="Start here.")] = "0",
    speed: Annotated[float, typer.Option(min=0.001, help="2 is twice as fast.")] = 1,
    idle_limit: Annotated[
        float, typer.Option(min=0, metavar="SECONDS", help="Cut longer pauses to this.")
    ] = 2,
    paused: Annotated[bool, typer.Option("--paused", help="Wait for a key first.")] = False,
) -> None:
    """Play a run in this terminal.

    Space pauses, "." steps on, "," steps back, "]" goes to the next mark, "+" and "-" change the
    speed, and "q" quits. The last screen stays.

    \b
    Example:
      ptyscope replay last --from narrow --speed 0.25
    """
    loaded = source.load(run)
    if sys.stdout.isatty() and os.name == "posix":
        from ...recorder.player import play

        screen = play(loaded, at, speed, idle_limit, paused)
    else:
        if sys.stdout.isatty():
            talk("on Windows this is only the last screen; `ptyscope report --open` plays the run")
        else:
            talk("stdout is not a terminal, so this is only the last screen")
        screen = loaded.screen(history=False)
    print("\n".join(printable(row.text) for row in screen.screen).rstrip("\n"))
