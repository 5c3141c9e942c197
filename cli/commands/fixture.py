import re
import sys
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ...base.errors import PtyscopeError
from ...base.wording import printable
from ..detection import Agent, DetectorOptions, Source
from ..options import At, Json, ReplayOptions, add_command, new_app
from ..output import print_json, talk, warn

if TYPE_CHECKING:
    from ...corpus.fixtures.fixture_text import Capture, RedactedScreen

Redact = Annotated[
    list[str] | None,
    typer.Option(
        "--redact", metavar="OLD=NEW", help="Replace text, and keep every column in place."
    ),
]
KeepMoney = Annotated[bool, typer.Option("--keep-money", help="Leave dollar amounts as they are.")]


def make(
    source: Source,
    agent: Agent,
    runs: ReplayOptions,
    detection: DetectorOptions,
    at: At = None,
    redact: Redact = None,
    keep_money: KeepMoney = False,
    json: Json = False,
) -> None:
    """Print a screen as a redacted fixture.

    \b
    Example:
      ptyscope fixture make last --at mark-1 --agent claude --redact "$PWD=<WORKSPACE>"
    """
    tools = detection.tools(agent)
    redacted = tools.make(_capture(source, at, runs), agent, redact or [], keep_money)
    _summarize(redacted)
    if json:
        warnings = [concern._asdict() for concern in redacted.concerns]
        print_json(
            {
                "agent": agent,
                "text": redacted.text,
                "redactions": redacted.redactions,
                "warnings": warnings,
            }
        )
    else:
        sys.stdout.write(re.sub(r"[^\t\n]+", lambda text: printable(text[0]), redacted.text))


def add(
    source: Source,
    agent: Agent,
    corpus: Annotated[Path, typer.Option(metavar="DIR", help="The corpus's root.")],
    state: Annotated[str, typer.Option(help="The truth: working, blocked, idle or unknown.")],
    scenario: Annotated[str, typer.Option(metavar="NAME", help="Such as permission-narrow.")],
    runs: ReplayOptions,
    detection: DetectorOptions,
    at: At = None,
    redact: Redact = None,
    keep_money: KeepMoney = False,
    reason: Annotated[
        str | None, typer.Option(metavar="WHY", help='Such as permission, limit, or "none".')
    ] = None,
    describe: Annotated[
        list[str] | None, typer.Option(metavar="TEXT", help="Your own words on what was replaced.")
    ] = None,
    reviewed: Annotated[
        bool, typer.Option("--reviewed", help="Your word that it is real, and no longer private.")
    ] = False,
    issue: Annotated[
        str | None, typer.Option(metavar="ID|URL", help="Needed if the detector misreads it.")
    ] = None,
    cli_version: Annotated[str | None, typer.Option(help="Where the source lacks it.")] = None,
    captured_at: Annotated[
        str | None, typer.Option(metavar="TIME", help="Likewise; such as 2026-08-06T12:34:56Z.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Overwrite a fixture.")] = False,
    json: Json = False,
) -> None:
    """Make a fixture, and file it in a corpus with its metadata.

    For a capture's JSON or the output of `tmux capture-pane`, give the terminal's --size too. With
    --reason the fixture also states its dialog, as the detector reads it now.

    \b
    Example:
      ptyscope fixture add last --at mark-1 --agent claude --corpus screens \\
        --state blocked --scenario permission --cli-version 2.1.358 --reviewed
    """
    from ...corpus.fixtures.additions import FixtureLabel, admit
    from ...corpus.fixtures.layout import activity

    tools = detection.tools(agent)
    label = FixtureLabel(
        agent, activity(state), scenario, reviewed, issue, tuple(describe or ()), force
    )
    if reason is not None:
        label = replace(label, states_a_reason=True, reason=None if reason == "none" else reason)
    capture = _capture(source, at, runs)
    if cli_version and capture.version not in (None, cli_version):
        raise PtyscopeError(f"the run is of version {capture.version}, not {cli_version}")
    capture = replace(
        capture,
        version=capture.version or cli_version,
        captured_at=capture.captured_at or captured_at,
    )
    admit(capture, label)
    redacted = tools.make(capture, agent, redact or [], keep_money, corpus)
    _summarize(redacted)
    path = tools.add(corpus, capture, redacted, label).path
    if json:
        print_json({"path": str(path)})
    else:
        print(path)


def promote(
    paths: Annotated[
        list[Path], typer.Argument(metavar="FIXTURE...", help="Quarantined .txt files.")
    ],
    detection: DetectorOptions,
    json: Json = False,
) -> None:
    """Move fixtures out of quarantine, once the detector reads them correctly.

    \b
    Example:
      ptyscope fixture promote screens/claude/2.1.358/known-misdetection/blocked/idle/12-trust.txt
    """
    tools = detection.tools()
    _print_moves((tools.promote(path) for path in paths), json)


def quarantine(
    paths: Annotated[list[Path], typer.Argument(metavar="FIXTURE...", help="Their .txt files.")],
    issue: Annotated[str, typer.Option(metavar="ID|URL", help="Where the misreading is tracked.")],
    detection: DetectorOptions,
    json: Json = False,
) -> None:
    """Move fixtures that the detector misreads into quarantine.

    \b
    Example:
      ptyscope fixture quarantine screens/claude/2.1.358/blocked/trust.txt --issue 12
    """
    tools = detection.tools()
    _print_moves((tools.quarantine(path, issue) for path in paths), json)


def _print_moves(targets: Iterable[Path], json: bool) -> None:
    if json:
        print_json({"paths": [str(target) for target in targets]})
        return
    for target in targets:
        print(target)


def _capture(source: str, at: str | None, runs: ReplayOptions) -> "Capture":
    from ...corpus.fixtures.captures import load_capture

    size = runs.source.size
    capture = load_capture(source, at, runs.load, bool(size))
    return (
        replace(capture, columns=size[0], rows=size[1]) if size and not capture.columns else capture
    )


def _summarize(redacted: "RedactedScreen") -> None:
    for line in redacted.summary:
        talk(line)
    for number in redacted.unmatched:
        warn(f"replacement {number} matched nothing")
    for what in dict.fromkeys(concern.what for concern in redacted.concerns):
        lines = [str(concern.line) for concern in redacted.concerns if concern.what == what]
        noun = "line" if len(lines) == 1 else "lines"
        warn(f"what looks like {what} is left on {noun} {', '.join(lines)}")


app = new_app("Turn a recorded screen into a detector's test case.")
for function in (make, add, promote, quarantine):
    add_command(app, function.__name__, function)
