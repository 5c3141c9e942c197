import sys
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from ...base.errors import PtyscopeError
from ...base.wording import printable
from ..detection import (
    AGENT,
    SOURCE,
    STATE_COLORS,
    DetectorOptions,
    answer_in_words,
    dialog_in_words,
)
from ..options import At, Json, ReplayOptions
from ..output import paint, print_json, print_table, to_json

if TYPE_CHECKING:
    from ...corpus.detect.timeline import Period


def command(
    runs: ReplayOptions,
    detection: DetectorOptions,
    source: Annotated[str | None, SOURCE] = None,
    agent: Annotated[str | None, AGENT] = None,
    at: At = None,
    title: Annotated[
        str | None, typer.Option(metavar="TEXT", help="The window's title, as more evidence.")
    ] = None,
    timeline: Annotated[
        bool, typer.Option("--timeline", help="Over a whole run, beside what it reports itself.")
    ] = False,
    stream: Annotated[
        bool, typer.Option("--stream", help="Answer each line of JSON on stdin, at once.")
    ] = False,
    json: Json = False,
) -> None:
    """Say whether an agent is working, blocked or idle, and why, from its screen.

    With --stream, each line is an object with "id", "agent", "text" and perhaps "title". Its
    answer has "id", "state", "rule", "reason" and "dialog", or "id" and "error".

    \b
    Examples:
      ptyscope detect last --agent claude --at 12.5s
      ptyscope detect last --agent codex --timeline
      tmux capture-pane -pJ | ptyscope detect - --agent pi
      ptyscope detect --stream < screens.jsonl
    """
    from ...corpus.detect.answers import as_json
    from ...corpus.fixtures.captures import load_capture
    from ...corpus.stream import answers

    tools = detection.tools(agent)
    if stream:
        if source not in (None, "-") or at or timeline or title:
            raise PtyscopeError(
                "--stream reads stdin, and takes no SOURCE, --at, --title or --timeline"
            )
        for answer in answers(sys.stdin.buffer, tools, agent):
            print(to_json(answer), flush=True)
        return
    if agent is None:
        raise PtyscopeError("give --agent, or --stream; see `ptyscope detect --help`")
    source = source or "last"
    if timeline:
        _print_timeline(agent, tools.timeline(agent, runs.load(source)), json)
        return
    capture = load_capture(source, at, runs.load, bool(runs.source.size))
    found = tools.detect(agent, capture.text, title)
    if json:
        rows = [{"line": line, "text": text} for line, text in found.rows]
        print_json({"agent": agent, **as_json(found), "rows": rows})
        return
    print(answer_in_words(found.state, found.reason, found.rule or "no rule matched"))
    for line, text in found.rows:
        print(paint(f"{line:>4} │", "dim"), printable(text))
    if found.dialog:
        print("", *dialog_in_words(found.dialog), sep="\n")


def _print_timeline(agent: str, periods: list["Period"], json: bool) -> None:
    disagreements = [period for period in periods if period.disagrees]
    if json:
        lists = {"timeline": periods, "disagreements": disagreements}
        listed = {
            k: [asdict(p) | {"display": p.display} for p in found] for k, found in lists.items()
        }
        print_json({"agent": agent, **listed})
        return
    print_table(
        ("seconds", "seq", "screen", "reason", "rule", "reported", "by"),
        [
            (f"{p.seconds:.2f}", p.seq, p.display, p.reason, p.rule, p.reported, p.reported_by)
            for p in periods
        ],
        STATE_COLORS,
    )
    if disagreements:
        print("\nDisagreements, each a candidate fixture:")
    for p in disagreements:
        seen = f"the screen reads {p.state} for {p.until - p.seconds:.1f} s"
        print(f"  --at {p.last_seq}: {seen}, and {p.reported_by} says {p.reported}")
