from dataclasses import asdict
from typing import Annotated

import typer

from ...store.base.errors import RefusedError
from ...store.base.wording import printable
from ..options import Json, ReplayOptions, RunName
from ..output import print_json, print_table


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
    from ...api._backend.causes import blame

    life = blame(source.load(run), text)
    if json:
        print_json({"text": text, "life": [asdict(happening) for happening in life]})
    if not life:
        raise RefusedError(f"{run} never showed that text; `ptyscope search` looks in all runs")
    if not json:
        print(printable(life[0].line), end="\n\n")
        print_table(
            ("seq", "byte", "seconds", "copy", "what", "copies", "by"),
            (
                (
                    *(h.seq, h.offset, f"{h.seconds:.3f}", h.copy),
                    h.what + f" ({h.repeats} times)" * (h.repeats > 1),
                    h.copies,
                    h.sequence + f" ({h.meaning})" * (h.meaning not in ("", "print text")),
                )
                for h in life
            ),
        )
