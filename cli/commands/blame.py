from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from ...base.errors import RefusedError
from ...base.wording import printable
from ..options import Json, ReplayOptions, RunName
from ..output import print_json, print_table

if TYPE_CHECKING:
    from ...audit.explain.blame import Happening


def command(
    run: RunName,
    text: Annotated[str, typer.Argument(help="A part of the line; it may be wrapped on screen.")],
    source: ReplayOptions,
    json: Json = False,
) -> None:
    """Tell a line's life, with the byte behind each turn.

    \b
    Example:
      ptyscope blame last SCROLL-015
    """

    from ...index.blame import blame

    life = blame(source.load(run), text)
    if json:
        print_json({"text": text, "life": [asdict(happening) for happening in life]})
    if not life:
        raise RefusedError(f"{run} never showed that text; `ptyscope search` looks in all runs")
    if not json:
        print(printable(life[0].line), end="\n\n")
        header = ("seq", "byte", "seconds", "copy", "what", "copies", "by")
        print_table(header, map(_row, life))


def _row(happening: "Happening") -> tuple[object, ...]:
    what, by = happening.what, happening.sequence
    if happening.repeats > 1:
        what += f" ({happening.repeats} times)"
    if happening.meaning not in ("", "print text"):
        by += f" ({happening.meaning})"
    seconds = f"{happening.seconds:.3f}"
    return happening.seq, happening.offset, seconds, happening.copy, what, happening.copies, by
