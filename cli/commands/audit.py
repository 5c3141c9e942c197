from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from ...base.errors import ReplayError
from ...base.progress import silent
from ..options import ConfigFile, Ignore, MarkerOptions, ReplayOptions, Strict, with_wildcards
from ..output import complain
from ..progress_bar import out_of_the_way, progress
from ..verdicts import VerdictOptions

if TYPE_CHECKING:
    from ...audit.options import AuditOptions
    from ...audit.verdict import Audit


def command(
    source: ReplayOptions,
    markers: MarkerOptions,
    verdicts: VerdictOptions,
    runs: Annotated[
        list[str] | None,
        typer.Argument(metavar="[RUN]...", help="Ids, names or files. [default: last]"),
    ] = None,
    config: ConfigFile = None,
    ignore: Ignore = None,
    strict: Strict = False,
) -> None:
    """Name a run's rendering faults, and the byte behind each.

    It goes only by the log, so it says the same anywhere. It exits with 1 if a check fails.

    \b
    Examples:
      ptyscope audit last
      ptyscope audit a.cast b.cast --marker 'ROW-\\d+' --junit audit.xml
      ptyscope audit last --strict --ignore flicker
    """
    from ...audit.configuration import load_configuration
    from ...base.processes import map_on_all_cores

    runs, configuration = with_wildcards(runs or ["last"]), load_configuration(config)
    chosen = replace(markers.chosen, ignore=tuple(ignore or ()), strict=strict)
    failed = False
    job = partial(_audit, source, chosen, len(runs) == 1)
    results = map(job, runs) if "-" in runs else map_on_all_cores(job, runs)  # stdin is ours alone
    for result in progress(results, len(runs), "auditing") if runs[1:] else results:
        with out_of_the_way():
            if isinstance(result, str):
                failed = True
                complain(result)
            else:
                verdicts.add(configuration.apply(result))
    verdicts.conclude(with_an_error=failed)


def _audit(source: ReplayOptions, chosen: "AuditOptions", alone: bool, run: str) -> "Audit | str":
    """Among several, a run that cannot be replayed gives its error, and the others go on."""

    loaded = source.load(run, progress if alone else silent)
    try:
        return loaded.judge(chosen)
    except ReplayError as error:
        if alone:
            raise
        return f"{loaded.recording.label}: {error}"
