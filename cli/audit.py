from typing import Annotated

import typer

from .options import ConfigFile, Marker, ReplayOptions
from .verdicts import VerdictOptions


def command(
    runs: Annotated[list[str], typer.Argument(metavar="RUN...", help="Ids, names or files.")],
    source: ReplayOptions,
    verdicts: VerdictOptions,
    marker: Marker = None,
    config: ConfigFile = None,
) -> None:
    """Name a run's rendering faults, and the byte behind each.

    It reads only the log, so it says the same anywhere. It exits with 1 if a check fails.

    \b
    Examples:
      ptyscope audit last
      ptyscope audit a.cast b.cast --marker 'ROW-\\d+' --junit audit.xml
    """
    from ..api.configuration import load_configuration

    configuration = load_configuration(config)
    for run in runs:
        verdicts.add(configuration.apply(source.load(run).audit(marker)))
    verdicts.conclude()
