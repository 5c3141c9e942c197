from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ...base.errors import PtyscopeError
from ...base.wording import counted, printable
from ..detection import DetectorOptions
from ..hunts import seconds_of
from ..options import Json, StoreOptions, end_cleanly_on_signals, require_posix
from ..output import paint, print_json, talk, write_bytes
from ..progress_bar import progress

if TYPE_CHECKING:
    from ...lab.canary import Report

_COLORS = {"PASS": "green", "FAIL": "red", "NOT TRIED": "yellow"}


def command(
    store: StoreOptions,
    detection: DetectorOptions,
    provider: Annotated[
        str | None,
        typer.Option(metavar="A,B@TAG", help="[default: claude,codex,gemini,opencode,pi]"),
    ] = None,
    time: Annotated[str, typer.Option(metavar="90s|5m", help="For the hunt in each.")] = "60s",
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="DIR", help="For all it has seen. [default: beside the store]"
        ),
    ] = None,
    json: Json = False,
) -> None:
    """Try the newest release of each CLI, and report what is new since the last run.

    It captures the corpus, runs the detector on it, and hunts for rendering faults. It exits with 1
    if there is a new misreading or fault, and with 2 if a CLI could not be tried.

    \b
    Examples:
      ptyscope canary
      ptyscope canary --provider claude@next,codex --detector myapp.agents:detect
    """
    require_posix("the canary")
    from ...lab.canary import MAIN_AGENTS, Canary

    folder = output or store.path.with_name("canary")
    if folder.exists() and not folder.is_dir():
        raise PtyscopeError(f"{folder} is a file; -o names a folder")
    tools, configuration = detection.tools(), detection.configuration
    canary = Canary(folder, store.path, tools, configuration, seconds_of(time), talk, progress)
    end_cleanly_on_signals()
    reports: list[Report] = []
    for report in canary.reports(provider.split(",") if provider else MAIN_AGENTS):
        reports.append(report)
        summary = "\n\n".join(part for each in reports for part in _in_markdown(each, folder))
        write_bytes([summary.encode() + b"\n"], folder / "summary.md")
        if not json:
            _print(report)
    if json:
        print_json({"providers": [_as_json(report) for report in reports]})
    verdicts = set(map(_verdict, reports))
    raise typer.Exit(1 if "FAIL" in verdicts else 2 if "NOT TRIED" in verdicts else 0)


def _verdict(report: "Report") -> str:
    return "FAIL" if report.fails else "NOT TRIED" if report.error else "PASS"


def _gist(report: "Report") -> str:
    was = f", after {report.previous}" if report.previous not in (None, report.version) else ""
    done = f"{counted(report.screens, 'screen')} and {counted(report.trials, 'trial')}"
    return f"{report.version or 'no release'}{was}: {done}; {len(report.new)} new, {report.known} known"


def _print(report: "Report") -> None:
    verdict = _verdict(report)
    print(paint(verdict, _COLORS[verdict]), paint(report.provider, "bold"), f"({_gist(report)})")
    if report.error:
        print(f"  {printable(report.error)}")
    for problem in report.new:
        print(f"  {paint(problem.kind, 'bold')} {problem.subject}: {printable(problem.words)}")
        for path in problem.files:
            print(f"    {printable(path)}")
    print(flush=True)


def _in_markdown(report: "Report", folder: Path) -> list[str]:
    from ...audit.reports.markdown import code, prose

    parts = [f"## {_verdict(report)}: {code(report.provider)}", f"{prose(_gist(report))}."]
    items = [
        f"- **{problem.kind}** {code(problem.subject)}: {prose(problem.words)}"
        + "".join(f"\n  - {code(path.relative_to(folder).as_posix())}" for path in problem.files)
        for problem in report.new
    ]
    return [*parts, *filter(None, (prose(report.error or ""), "\n".join(items)))]


def _as_json(report: "Report") -> dict[str, Any]:
    new = [asdict(problem) | {"files": list(map(str, problem.files))} for problem in report.new]
    return asdict(report) | {"verdict": _verdict(report), "new": new}
