import sys
from pathlib import Path
from typing import Annotated

import typer

from ...base.errors import PtyscopeError
from ...base.wording import printable
from ...projection.engines.table import BUILTIN, ENGINES
from ..options import At, Json, ReplayOptions, RunName, XtermFolder, one_of
from ..output import to_json, uses_color, write_bytes


def command(
    source: ReplayOptions,
    run: RunName = "last",
    at: At = None,
    history: Annotated[bool, typer.Option("--history", help="With the rows above it.")] = False,
    color: Annotated[
        bool | None,
        typer.Option(help="Colours, or in JSON each row's spans. [default: on a terminal]"),
    ] = None,
    engine: Annotated[str | None, one_of(ENGINES, f"The emulator. [default: {BUILTIN}]")] = None,
    xterm: XtermFolder = None,
    svg: Annotated[bool, typer.Option("--svg", help="Print it as an SVG picture.")] = False,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Write a picture: .png or .svg."),
    ] = None,
    side: Annotated[
        str,
        one_of(["pty", "renderer"], "Of a two-sided run: what was written, or what was delivered."),
    ] = "pty",
    json: Json = False,
) -> None:
    """Print the screen at any position of a run.

    \b
    Examples:
      ptyscope show last
      ptyscope show last --at narrow --history
      ptyscope show session.cast --at 12.5s --json
      ptyscope show last -o screen.png
    """
    from ...audit.run import Run
    from ...projection.render.ansi import colored
    from ...projection.sides.translation import renderers_side

    picture = output.suffix.lower() if output else ".svg" if svg else None
    if picture not in (None, ".png", ".svg") or (svg and picture == ".png") or (output and json):
        raise PtyscopeError(
            "-o writes a picture, whose name ends in .png or .svg; for text or JSON, use >"
        )
    loaded = source.load(run)
    if side == "renderer":
        loaded = Run(renderers_side(loaded.recording)).with_options(**source.changes)
    styles = uses_color(sys.stdout) and not json if color is None else color
    styles = styles or bool(picture)
    screen = loaded.screen(
        at, history or json, styles, engine or ("xterm" if xterm else BUILTIN), xterm
    )
    if picture == ".png":
        from ...projection.render.png import to_png

        write_bytes([to_png(screen)], output)
        return
    if picture:
        from ...projection.render.svg import to_svg

        write_bytes([to_svg(screen).encode()], output)
        return
    if json:
        state = loaded.state_at(screen.seq)
        details = state.details() if state else {}
        print(to_json(details | screen.to_json()))
        return
    rows = [*screen.history, *screen.screen]
    print("\n".join(colored(row.spans) if row.spans else printable(row.text) for row in rows))
