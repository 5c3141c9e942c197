from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from ...api._backend.progress import silent
from ..options import ConfigFile, MarkerOptions, ReplayOptions
from ..output import progress
from ..verdicts import VerdictOptions

if TYPE_CHECKING:
    from ...audit.options import AuditOptions
    from ...audit.verdict import Audit


def command(
    runs: Annotated[list[str], typer.Argument(metavar="RUN...", help="Ids, names or files.")],
    source: ReplayOptions,
    markers: MarkerOptions,
    verdicts: VerdictOptions,
    config: ConfigFile = None,
    ignore: Annotated[
        list[str] | None, typer.Option(metavar="RULE", help="Do not run this rule. Repeatable.")
    ] = None,
    strict: Annotated[bool, typer.Option("--strict", help="Let warnings fail too.")] = False,
) -> None:
    """Name a run's rendering faults, and the byte behind each.

    It reads only the log, so it says the same anywhere. It exits with 1 if a check fails.

    \b
    Examples:
      ptyscope audit last
      ptyscope audit a.cast b.cast --marker 'ROW-\\d+' --junit audit.xml
      ptyscope audit last --strict --ignore flicker
    """
    from ...api._backend.auditing import audit_all
    from ...api._backend.configuration import load_configuration

    configuration = load_configuration(config)
    chosen = replace(markers.chosen, ignore=tuple(ignore or ()), strict=strict)
    for audit in audit_all(runs, partial(_audit, source, chosen, len(runs) == 1)):
        verdicts.add(configuration.apply(audit))
    verdicts.conclude()


def _audit(source: ReplayOptions, chosen: "AuditOptions", alone: bool, run: str) -> "Audit":
    from ...api.runs import judge

    return judge(source.load(run, progress if alone else silent), chosen)
