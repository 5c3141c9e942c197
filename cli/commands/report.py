from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ...base.errors import PtyscopeError
from ...base.file_names import is_packed, suffix_of
from ..options import ConfigFile, MarkerOptions, ReplayOptions, RunName
from ..output import talk, warn, write_bytes

if TYPE_CHECKING:
    from ...audit.reports.issue import Issue

_HOLDS_TEXT = "it holds the session's text, which --scrub swaps out"


def command(
    source: ReplayOptions,
    markers: MarkerOptions,
    run: RunName = "last",
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help='.html or .md; "-" is stdout.')
    ] = Path("report.html"),
    scrub: Annotated[
        bool | None,
        typer.Option(
            help="Swap all text for neutral text. [default: in an issue]", show_default=False
        ),
    ] = None,
    rule: Annotated[str | None, typer.Option(help="The issue is on a fault of this rule.")] = None,
    seq: Annotated[int | None, typer.Option(help="The issue is on the fault at this seq.")] = None,
    open_it: Annotated[bool, typer.Option("--open", help="Open it in your browser.")] = False,
    config: ConfigFile = None,
) -> None:
    """Write a run and its audit as one HTML file, or its gravest fault as an issue in Markdown.

    \b
    Examples:
      ptyscope report last --open
      ptyscope report last --scrub -o report.html
      ptyscope report last -o bug.md
    """
    import webbrowser

    from ...audit.configuration import load_configuration
    from ...audit.reports.html import report

    is_an_issue = suffix_of(output) in (".md", ".markdown") and not is_packed(output)
    if not is_an_issue and suffix_of(output) not in ("", ".html", ".htm"):
        raise PtyscopeError(
            f"{output}: a report is a page or an issue, so name it .html or .md; "
            "`ptyscope export` writes a recording"
        )
    to_stdout = str(output) == "-"
    if open_it and to_stdout:
        raise PtyscopeError("--open needs a file; leave out `-o -`")
    if open_it and is_an_issue:
        raise PtyscopeError("--open is for a page; an issue is text to paste")
    if not is_an_issue and (rule or seq is not None):
        raise PtyscopeError("--rule and --seq choose the fault of an issue; add `-o bug.md`")
    configuration, loaded = load_configuration(config), source.load(run)
    if is_an_issue:
        from ...audit.reports.issue import Issue, fault_to_report
        from ...audit.rules.table import check_the_names

        check_the_names([rule] if rule else [])
        audit = configuration.apply(loaded.judge(markers.chosen))
        found = fault_to_report(audit, rule, seq)
        _write(Issue(loaded, audit, found, output, markers.chosen, scrub), Path(run), scrub)
        return
    write_bytes([report(loaded, configuration, markers.chosen, bool(scrub))], output)
    talk(f"wrote {'the report' if to_stdout else output}{'' if scrub else f'; {_HOLDS_TEXT}'}")
    if open_it and not webbrowser.open(address := output.absolute().as_uri()):
        warn(f"found no browser to open it in; name one in BROWSER, or open {address}")


def _write(issue: "Issue", read: Path, scrub: bool | None) -> None:
    from ...base.files import write_private

    for file in issue.files:
        if read.exists() and file.exists() and file.samefile(read):
            raise PtyscopeError(
                f"{file} is read by this command, and would be lost; give another -o"
            )
    for file, content in issue.files.items():
        write_private(file, [content])
    beside = ", ".join(file.name for file in issue.files if file != issue.path)
    talk(f"wrote {issue.path}, and beside it {beside}")
    if issue.is_scrubbed and issue.recipe:
        talk(
            "the screen's text is scrubbed; the scenario and its command are not, so read them first"
        )
    elif issue.is_scrubbed:
        talk("its text is scrubbed" + "; --no-scrub keeps it" * (scrub is None))
    else:
        talk("all its text is from the lab's script" if scrub is None else _HOLDS_TEXT)
