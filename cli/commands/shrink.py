from typing import Annotated

import typer

from ...base.errors import PtyscopeError, RefusedError
from ...base.wording import counted
from ..options import MarkerOptions, OutputFile, ReplayOptions, RunName, Scrub
from ..output import talk, warn, write_bytes
from ..progress_bar import progress


def command(
    source: ReplayOptions,
    markers: MarkerOptions,
    run: RunName = "last",
    output: OutputFile = None,
    rule: Annotated[str | None, typer.Option(help="Keep a finding of this rule.")] = None,
    seq: Annotated[int | None, typer.Option(help="Keep the finding at this seq.")] = None,
    budget: Annotated[
        float, typer.Option(min=0, metavar="SECONDS", help="The time to spend.")
    ] = 45,
    scrub: Scrub = False,
) -> None:
    """Cut a recording down to a minimal asciicast with the same finding.

    By default that is the first error. It exits with 1 if it could cut nothing.

    \b
    Example:
      ptyscope shrink last --scrub -o minimal.cast
    """
    from ...audit.explain.scrub import scrubber
    from ...audit.explain.shrink import search
    from ...audit.exports import cast_format_of, export, format_for

    format = format_for(output, None)
    if format == "raw":
        raise PtyscopeError(f"{output}: raw output cannot hold a finding; name it .cast or .jsonl")
    whole, chosen = source.load(run), markers.chosen
    small, kept, minimal, has_cut = search.shrink(whole, rule, seq, chosen, budget, progress)
    if scrub:
        small = scrubber.scrub_the_shrunk(small, whole, kept, chosen, budget, warn)
    if format == "cast":
        format = cast_format_of(small)
    cast = b"".join(export(small, format, warn))
    write_bytes([cast], output)
    size = f"{counted(small.recording.last_seq - 1, 'event')}, {len(cast)} bytes"
    note = "" if minimal else "; a larger --budget may cut more"
    talk(f"kept {kept.rule} ({kept.place}) in {size}{note}")
    if not has_cut:
        raise RefusedError("nothing was cut: the finding needs all of this recording")
